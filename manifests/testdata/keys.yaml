# Sound manifests. In each, the object that has the key PROBE is given one more
# key after another, and the loader and the schema must agree on which they know.

manifest: {PROBE, cells: []}
budgets: {cells: [], budgets: {PROBE}}
interface: {cells: [], interface: {PROBE}}

input cell: {cells: [{PROBE, id: a, kind: input, outputs: {}}]}
const cell: {cells: [{PROBE, id: a, kind: const, outputs: {}}]}
fn cell: {cells: [{PROBE, id: a, kind: fn, fn: echo.v1}]}
expr cell: {cells: [{PROBE, <<: &expr {id: a, kind: expr, expr: "1"}}]}
tool cell: {cells: [{PROBE, <<: &tool {id: a, kind: tool, tool: ping}}]}
agent cell: {cells: [{PROBE, <<: &agent {id: a, kind: agent, prompt: Say., output: text}}]}
classifier cell:
  cells: [{PROBE, <<: &classifier {id: a, kind: classifier, prompt: Pick., output: {kind: choice, labels: [x]}}}]
gate cell: {cells: [{PROBE, id: a, kind: gate, prompt: Say., output: text}]}
organism cell:
  cells:
    - PROBE:
      <<: &organism
        id: a
        kind: organism
        manifest:
          interface: {inputs: {x: s.x}, outputs: {x: s.x}}
          cells: [&source {id: s, kind: input, outputs: {x: choice}}]
repeat cell: {cells: [{PROBE, <<: *organism, kind: repeat, maxRounds: 2}]}
each cell: {cells: [{PROBE, <<: *organism, kind: each, over: x, maxItems: 2}]}
store cell: {cells: [{PROBE, id: a, kind: store}]}
load cell: {cells: [{PROBE, id: a, kind: load}]}
slot cell: {cells: [{PROBE, id: a, kind: slot, name: n, mode: read}]}
spawn cell: {cells: [{PROBE, id: a, kind: spawn}]}

argument port: {cells: [{id: a, kind: input, outputs: {x: {PROBE, type: json}}}]}
const port: {cells: [{id: a, kind: const, outputs: {x: {PROBE, type: json, value: 1}}}]}
input port: {cells: [{<<: *expr, inputs: {x: {PROBE, type: json}}}]}
expr output: {cells: [{<<: *expr, output: {PROBE, type: json}}]}
model output: {cells: [{<<: *agent, output: {PROBE, kind: json}}]}

view: {cells: [{<<: *agent, view: {PROBE}}]}
viewed cell: {cells: [*source, {<<: *agent, after: [s], view: {cells: [{PROBE, cell: s}]}}]}
route: {cells: [{<<: *agent, route: {PROBE}}]}
retry: {cells: [{<<: *agent, retry: {PROBE, attempts: 2}}]}
params: {cells: [{<<: *agent, params: {PROBE}}]}
check: {cells: [{<<: *agent, check: {PROBE, when: "true"}}]}
shadow: {cells: [{<<: *classifier, shadow: {PROBE, take: x}}]}
model budget: {cells: [{<<: *agent, budget: {PROBE}}]}
tool budget: {cells: [{<<: *tool, budget: {PROBE}}]}
inner budget: {cells: [{<<: *organism, budget: {PROBE}}]}
until: {cells: [{<<: *organism, kind: repeat, maxRounds: 2, until: {PROBE, output: x, equals: y}}]}
allow: {cells: [{id: a, kind: spawn, allow: {PROBE}}]}

edge: {cells: [*source, &sink {id: a, kind: store}], edges: [{PROBE, from: s.x, to: a.data}]}
end: {cells: [*source, *sink], edges: [{from: {PROBE, cell: s, port: x}, to: a.data}]}
guard: {cells: [*source, *sink], edges: [{from: s.x, to: a.data, guard: {PROBE, equals: y}}]}
source: {cells: [*source, {<<: *sink, with: {data: {PROBE, from: s.x}}}]}
