name: Goal loop
key: organism:chat-goal
note: A coder and a reviewer take turns, until the reviewer says PASS or the rounds are used up.

interface:
  inputs: {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, assignments: in.assignments}
  outputs: {reply: goal.reply, review: goal.review}

cells:
  - id: in
    kind: input
    outputs:
      briefing: {type: json, default: {}}
      conversation: {type: json, default: []}
      message: text
      files: {type: json, default: []}
      assignments: {type: json, default: []}

  - id: goal
    kind: repeat
    maxRounds: $rounds
    carry: {review: last}
    until: {output: review, field: verdict, equals: PASS}
    with: {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, assignments: in.assignments}
    manifest:
      name: Round
      interface:
        inputs:
          {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, assignments: in.assignments, last: in.last}
        outputs: {reply: coder.reply, review: reviewer.review}
      cells:
        - id: in
          kind: input
          outputs: {briefing: json, conversation: json, message: text, files: json, assignments: json, last: {type: json, optional: true}}
        - id: coder
          kind: organism
          manifest: $coder
          with: {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, review: in.last, $assignments}
        - id: reviewer
          kind: organism
          manifest: review.morphogen.yaml
          with: {briefing: in.briefing, conversation: in.conversation, message: in.message, claim: coder.reply}

budgets: $budgets
