name: Keywords
interface:
  inputs: {message: tenant.message}
  outputs: {urgency: match.out}
cells:
  - {id: tenant, kind: input, outputs: {message: text}}
  - id: match
    kind: expr
    with: {message: tenant.message}
    expr: "message.matches('(?i)smell of gas|flood|sparks|fire') ? 'emergency' : 'routine'"
    output: {kind: choice, labels: [emergency, routine]}
