name: research
budgets: {maxAgentCalls: 1000000, maxSteps: 1000000, maxWork: 10000000000}
cells:
  - {id: topics, kind: input, outputs: {list: json}}
  - {id: plan, kind: agent, prompt: Plan., output: text}
  - id: search
    kind: each
    over: topic
    maxItems: 100000
    onError: continue
    after: [plan]
    with: {topic: topics.list}
    manifest:
      interface: {inputs: {topic: in.topic}, outputs: {note: read.out}}
      cells:
        - {id: in, kind: input, outputs: {topic: json}}
        - {id: read, kind: agent, with: {topic: in.topic}, prompt: Read., output: text}
  - id: polish
    kind: repeat
    maxRounds: 3
    after: [search]
    manifest:
      interface: {outputs: {text: critique.out}}
      cells:
        - {id: draft, kind: agent, prompt: Draft., output: text}
        - {id: critique, kind: agent, with: {draft: draft.out}, prompt: Critique., output: text}
  - {id: never, kind: expr, with: {text: {from: plan.out, when: "false"}}, inputs: {text: text}, expr: text}
  - {id: budget, kind: gate, after: [plan], prompt: Go on?, output: {kind: choice, labels: [approve, reject]}}
  - {id: length, kind: expr, with: {text: polish.text}, inputs: {text: text}, expr: size(text)}
