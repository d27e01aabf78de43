name: Team
key: organism:chat-team
note: Workers take one task each, side by side, and a lead then brings their results together.

interface:
  inputs:
    {briefing: in.briefing, conversation: in.conversation, message: in.message, files: in.files, review: in.review, assignments: in.assignments}
  outputs: {reply: lead.out}

cells:
  - id: in
    kind: input
    outputs:
      briefing: {type: json, default: {}}
      conversation: {type: json, default: []}
      message: text
      files: {type: json, default: []}
      review: {type: json, optional: true}
      assignments: json

  - id: workers
    kind: each
    over: assignment
    maxItems: $workers
    onError: continue
    with: {assignment: in.assignments, briefing: in.briefing, message: in.message, review: in.review}
    manifest:
      name: Worker
      interface:
        inputs: {assignment: in.assignment, briefing: in.briefing, message: in.message, review: in.review}
        outputs: {report: agent.out}
      cells:
        - {id: in, kind: input, outputs: {assignment: json, briefing: json, message: text, review: {type: json, optional: true}}}
        - id: agent
          kind: agent
          system: $system
          prompt: |
            You are one of a team that works on the user's `message`. Do the task in `assignment` and no more, since others
            are changing the same files. If it has `instructions`, they say who you are: follow them. If there is a `review`,
            it judges the team's last try: mend what falls to you. Then report what you did and found, for the team's lead.
          inputs: {assignment: json, briefing: json, message: text, review: {type: json, optional: true}, tree: text}
          with: {assignment: in.assignment, briefing: in.briefing, message: in.message, review: in.review, tree: {value: .}}
          view: {inputs: [assignment, briefing, message, review]}
          tools: $workerTools
          bind: $bind
          onBadCall: retry
          retry: {attempts: 3}
          budget: {maxTurns: 200}
          output: text

  - id: reports
    kind: expr
    with: {assignments: in.assignments, results: workers.results}
    expr: |
      results.map(each, each.status == 'committed' ?
        {'task': assignments[each.index].task, 'report': each.outputs.report} :
        {'task': assignments[each.index].task, 'failure': each.failure.message})

  - id: lead
    kind: agent
    system: $system
    prompt: |
      You lead a team that has worked on the user's `message`. `reports` has each worker's task, with its report or why it
      failed. Make their work fit together, do what `message` still needs, and answer the user in Markdown. Say plainly
      what failed. `conversation` is what came before, oldest first.
    inputs:
      briefing: json
      conversation: json
      message: text
      files: {type: file, many: true, optional: true}
      reports: json
      tree: text
    with:
      briefing: in.briefing
      conversation: in.conversation
      message: in.message
      files: {from: in.files, select: value}
      reports: reports.out
      tree: {value: .}
    view: {inputs: [briefing, conversation, message, files, reports]}
    tools: $tools
    bind: $bind
    onBadCall: retry
    retry: {attempts: 3}
    budget: {maxTurns: 200}
    output: text

budgets: $budgets
