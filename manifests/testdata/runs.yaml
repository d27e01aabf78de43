# Runs whose receipts have the parts that no example's has. The responses are
# scripted, and shows lists what must be in the receipt's text.

a gate waits:
  manifest: {cells: [{id: a, kind: gate, prompt: Say., output: text}]}
  responses: {}
  shows: ['"outcome":"waiting"']

a failure cancels a gate:
  manifest:
    cells:
      - {id: a, kind: gate, prompt: Say., output: text}
      - {id: b, kind: tool, tool: ping}
  responses: {}
  shows: ['"status":"cancelled"', '"sent":true', '"error":']

budgets refuse calls:
  manifest:
    budgets: {maxAgentCalls: 1}
    cells:
      - id: inner
        kind: organism
        budget: {maxAgentCalls: 0}
        manifest:
          interface: {outputs: {out: a.out}}
          cells: [&ask {id: a, kind: agent, prompt: Say., output: text}]
      - {<<: *ask, with: {why: {from: inner.out, on: fail}}, retry: {attempts: 2}}
  responses: {a: 1}
  shows: ['"budget":"inner"', '"spent":0', '"spent":1']

tokens run out:
  manifest:
    budgets: {maxTokens: 200}
    cells:
      - {<<: *ask, system: Be brief., params: {temperature: 0}}
      - {<<: *ask, id: b, after: [a]}
  responses: {a: one}
  shows: ['"system":', '"params":', '"unknown":true', '"limit":"maxTokens"', '"tokens":']

a tool log drops turns:
  manifest:
    cells: [{<<: *ask, tools: [inc.v1], budget: {maxContextBytes: 200}}]
  responses: {a: [&call {tool: inc.v1, inputs: {value: 1}}, *call, *call, done]}
  shows: ['"droppedTurns":']

a cut leaves an answer unused:
  manifest:
    budgets: {maxWork: 1400}
    cells:
      - {<<: *ask, id: first}
      - {<<: *ask, id: next, with: {text: first.out}}
      - {<<: *ask, id: later, with: {text: next.out}}
      - {id: aside, kind: slot, name: n, mode: read, default: 0}
  responses: {first: one, next: two}
  shows: ['"unused":true']

a large value is stored and loaded:
  manifest:
    cells:
      - {id: make, kind: expr, expr: lists.range(2000)}
      - {id: save, kind: store, with: {data: make.out}}
      - id: fetch
        kind: organism
        with: {ref: save.ref}
        manifest:
          interface: {inputs: {ref: given.ref}, outputs: {data: get.data}}
          cells:
            - {id: given, kind: input, outputs: {ref: ref}}
            - {id: get, kind: load, with: {ref: given.ref}}
      - {<<: *ask, with: {data: fetch.data}}
  responses: {a: Many numbers.}
  shows: ['"kind":"has"', '"outputDigest":', '"outputDigests":', '"requestDigest":']

a classifier runs in shadow:
  manifest:
    cells: [{id: a, kind: classifier, prompt: Pick., output: {kind: choice, labels: [x, y]}, shadow: {take: x}}]
  responses: {a: y}
  shows: ['"shadowOut":"y"']
