name: Compaction
key: organism:chat-compaction
note: A summary takes the place of a conversation that has grown too long.

interface:
  inputs: {conversation: in.conversation}
  outputs: {reply: summary.out}

cells:
  - {id: in, kind: input, outputs: {conversation: json}}

  - id: summary
    kind: agent
    prompt: |
      Summarise `conversation`, between a user and a coding agent, for that agent to go on from: it will see nothing else
      of it. Keep what the user wants and has ruled out, what was decided and why, the files that were changed, and what
      is still to do. Keep names, paths and commands exact. Use at most 600 words.
    with: {conversation: in.conversation}
    retry: {attempts: 2}
    output: text

budgets: $budgets
