# Mistakes that both the schema and the loader must refuse.

manifests:
  no cells: {name: Empty}
  cells by id: {cells: {a: {kind: store}}}
  another contract: {contract: morphogen.organism.v2, cells: []}
  a key without its prefix: {key: triage, cells: []}
  null for a key that is left out: {cells: [], edges: null}
  no steps: {cells: [], budgets: {maxSteps: 0}}
  a budget as text: {cells: [], budgets: {maxAgentCalls: "10"}}
  a debt: {cells: [], budgets: {maxCostUsd: -1}}
  half a token: {cells: [], budgets: {maxTokens: 0.5}}
  an edge without a consumer: {cells: [&source {id: s, kind: input, outputs: {x: choice}}], edges: [{from: s.x}]}
  an interface without a port: {cells: [*source], interface: {inputs: {x: s}}}

# Each of the cells below stands in a manifest after this one.
source: *source

cells:
  no id: {kind: store}
  an id in capitals: {id: Save, kind: store}
  an unknown kind: {id: a, kind: llm}
  a key of another kind: {id: a, kind: fn, fn: echo.v1, prompt: Say.}
  no prompt: {id: a, kind: agent, output: text}
  a file as an answer: {id: a, kind: agent, prompt: Say., output: file}
  too hot: {id: a, kind: agent, prompt: Say., output: text, params: {temperature: 2.5}}
  an unknown effort: {id: a, kind: agent, prompt: Say., output: text, params: {reasoningEffort: some}}
  feedback without a test: {id: a, kind: agent, prompt: Say., output: text, check: {feedback: Again.}}
  an unknown type: {id: a, kind: input, outputs: {x: string}}
  a port name with a space: {id: a, kind: input, outputs: {my port: text}}
  many on an output: {id: a, kind: input, outputs: {x: {type: text, many: true}}}
  labels on text: {id: a, kind: input, outputs: {x: {type: text, labels: [y]}}}
  a schema on text: {id: a, kind: input, outputs: {x: {type: text, schema: {}}}}
  a const without a value: {id: a, kind: const, outputs: {x: text}}
  both type and kind: {id: a, kind: expr, expr: "1", output: {type: json, kind: json}}

  a classifier of text: {id: a, kind: classifier, prompt: Pick., output: text}
  a choice without labels: {id: a, kind: agent, prompt: Pick., output: {kind: choice}}
  a repeated label: {id: a, kind: classifier, prompt: Pick., output: {kind: choice, labels: [y, y]}}
  labels that are not text: {id: a, kind: gate, prompt: Pick., output: {kind: choice, labels: [true, false]}}
  onMiss on text: {id: a, kind: agent, prompt: Say., output: {kind: text, onMiss: y}}
  a ref for an answer: {id: a, kind: agent, prompt: Say., output: ref}
  one attempt: {id: a, kind: agent, prompt: Say., output: text, retry: {attempts: 1}}
  a graph of no cells: {id: a, kind: agent, prompt: Say., output: text, view: {graph: true}}
  a gate with tools: {id: a, kind: gate, prompt: Say., output: text, tools: [echo.v1]}

  a bare literal: {id: a, kind: store, with: {data: 3}}
  a source without a port: {id: a, kind: store, with: {data: s}}
  a source and a literal: {id: a, kind: store, with: {data: {from: s.x, value: 1}}}
  a guarded literal: {id: a, kind: store, with: {data: {value: 1, when: "true"}}}
  a guard as text: {id: a, kind: store, with: {data: {from: s.x, guard: y}}}
  a guard with two tests: {id: a, kind: store, with: {data: {from: s.x, guard: {equals: y, when: "true"}}}}
  two guards: {id: a, kind: store, with: {data: {from: s.x, guard: {equals: y}, when: "true"}}}
  a guarded fail edge: {id: a, kind: store, with: {data: {from: s.x, on: fail, when: "true"}}}
  on error: {id: a, kind: store, with: {data: {from: s.x, on: error}}}
  after as text: {id: a, kind: store, after: s}

  a child without an interface: {id: a, kind: organism, manifest: {cells: []}}
  a mistake in a child: {id: a, kind: organism, manifest: {interface: {}, cells: [{id: b}]}}
  a loop without a bound: {id: a, kind: repeat, manifest: &child {interface: {outputs: {x: s.x}}, cells: [*source]}}
  too many rounds: {id: a, kind: repeat, manifest: *child, maxRounds: 1001}
  until without a test: {id: a, kind: repeat, manifest: *child, maxRounds: 2, until: {output: x}}
  a default on a write: {id: a, kind: slot, name: n, mode: write, default: 0}
