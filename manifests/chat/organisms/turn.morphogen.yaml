name: Turn
key: organism:chat-turn
note: One message to the coding agent, and all that the agent does about it.

interface:
  inputs: {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, review: in.review}
  outputs: {reply: agent.out}

cells:
  - id: in
    kind: input
    outputs:
      briefing: {type: json, default: {}}
      conversation: {type: json, default: []}
      message: text
      files: {type: json, default: []}
      review: {type: json, optional: true}

  - id: agent
    kind: agent
    system: $system
    prompt: |
      `message` is what the user says now: act on it, and answer in Markdown. `conversation` is what came before, oldest
      first. If there is a `review`, it judges your last try at `message`, which is still in the files: mend what it finds.
    inputs:
      briefing: json
      conversation: json
      message: text
      files: {type: file, many: true, optional: true}
      review: {type: json, optional: true}
      tree: text
    with:
      briefing: in.briefing
      conversation: in.conversation
      message: in.message
      files: {from: in.files, select: value}
      review: in.review
      tree: {value: .}
    view: {inputs: [briefing, conversation, message, files, review]}
    tools: $tools
    bind: $bind
    onBadCall: retry
    retry: {attempts: 3}
    budget: {maxTurns: 200}
    output: text

budgets: $budgets
