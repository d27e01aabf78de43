name: Draft and critique
note: A writer drafts an announcement and a critic sends it back, until the critic accepts it or three rounds are up.

interface:
  inputs: {brief: request.brief}
  outputs: {text: loop.draft, stopped: loop.stopped}

cells:
  - id: request
    kind: input
    outputs: {brief: text}

  - id: loop
    kind: repeat
    with: {brief: request.brief}
    maxRounds: 3
    # These outputs of one round are inputs of the next.
    carry: {draft: previous, review: review}
    until: {output: review, when: value.accepted}
    # If the calls run out, the loop keeps its last whole round, and stopped says "budget".
    budget: {maxAgentCalls: 6}
    manifest:
      interface:
        inputs: {brief: round.brief, previous: round.previous, review: round.review}
        outputs: {draft: write.out, review: critique.out}
      cells:
        - id: round
          kind: input
          outputs:
            brief: text
            previous: {type: text, optional: true}
            review: {type: json, optional: true}

        - id: write
          kind: agent
          inputs:
            brief: text
            previous: {type: text, optional: true} # the first round has none
            objections: {type: json, optional: true}
          with:
            brief: round.brief
            previous: round.previous
            objections: {from: round.review, select: value.objections}
          prompt: Write the announcement in two sentences. If there is a previous draft, meet the objections to it.
          output: text

        - id: critique
          kind: agent
          with: {brief: round.brief, draft: write.out}
          prompt: Accept the draft only if it gives every fact in the brief and tells the reader what to do.
          output:
            kind: json
            schema:
              type: object
              required: [objections, accepted]
              properties: # a model sees these in this order, so its reasons come before its verdict
                objections: {type: array, items: {type: string}}
                accepted: {type: boolean}
