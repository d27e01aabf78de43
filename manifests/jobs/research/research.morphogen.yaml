name: Research with a critic
note: Answers a question from a folder of notes, revises the answer until a critic accepts it or the money runs out, and gives the best draft.
budgets: {maxAgentCalls: 60, maxWork: 5000000}
interface:
  inputs: {question: ask.question}
  outputs: {answer: result.out, stopped: loop.stopped}
cells:
  - {id: ask, kind: input, outputs: {question: text}}
  - id: loop
    kind: repeat
    maxRounds: 5
    budget: {maxCostUsd: 0.50} # when this is spent, the last whole round stands
    with: {question: ask.question}
    carry: {best: best}
    until: {output: best, when: value.score >= 9}
    manifest:
      interface: {inputs: {question: round.question, best: round.best}, outputs: {best: keep.out}}
      cells:
        - id: round
          kind: input
          outputs: {question: text, best: {type: json, default: {draft: "", objections: [], score: 0}}}
        - id: write
          kind: agent
          with: {question: round.question, best: round.best}
          system: You answer from the notes alone, and name the file behind each claim.
          prompt: Look through the notes in "." and answer the question. If best holds a draft, meet the objections to it.
          tools: [notes.list_directory, notes.read_text_file]
          params: {maxOutputTokens: 2000}
          output: text
          check: {when: "value.contains('.md')", feedback: Name the file that each claim comes from.}
          retry: {attempts: 2}
        - id: critique
          kind: agent
          with: {question: round.question, draft: write.out}
          prompt: List what the draft leaves unanswered or unsupported, and then score it. 9 means that you would send it on.
          params: {maxOutputTokens: 1000}
          output:
            kind: json
            schema:
              type: object
              required: [objections, score]
              properties: {objections: {type: array, items: {type: string}}, score: {type: integer, minimum: 1, maximum: 10}}
        - id: keep # a revision can be worse than what it revised
          kind: expr
          with: {best: round.best, draft: write.out, review: critique.out}
          expr: "review.score < best.score ? best : {'draft': draft, 'objections': review.objections, 'score': review.score}"
  - {id: result, kind: expr, expr: best.draft, output: text, with: {best: loop.best}}
