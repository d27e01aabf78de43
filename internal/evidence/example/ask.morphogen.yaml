name: Ask a model
interface:
  inputs: {message: tenant.message}
  outputs: {urgency: ask.out}
cells:
  - {id: tenant, kind: input, outputs: {message: text}}
  - id: ask
    kind: classifier
    with: {message: tenant.message}
    prompt: A tenant wrote this. Must someone come today, or can it wait?
    output: {kind: choice, labels: [emergency, routine]}
