name: Keywords, and then a model
interface:
  inputs: {message: tenant.message}
  outputs: {urgency: urgency.value}
cells:
  - {id: tenant, kind: input, outputs: {message: text}}
  - {id: keywords, kind: organism, manifest: keywords.morphogen.yaml, with: {message: tenant.message}}
  - id: second-look
    kind: classifier
    with:
      message: tenant.message
      keywords: {from: keywords.urgency, guard: {equals: routine}}
    view: {inputs: [message]}
    prompt: A tenant wrote this. Must someone come today, or can it wait?
    output: {kind: choice, labels: [emergency, routine]}
  - id: urgency
    kind: fn
    fn: coalesce.v1
    with: {a: second-look.out, b: keywords.urgency}
