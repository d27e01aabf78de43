# Which messages to a landlord are emergencies? Four designs, on the same cases.
# The answers are scripted. To ask models, write model:PROVIDER/ID in place of scripted:FILE.
cases: cases.csv
systems:
  - id: keywords
    manifest: keywords.morphogen.yaml
  - id: small
    manifest: ask.morphogen.yaml
    executors: {small: "scripted:small.responses.yaml"}
  - id: large
    manifest: ask.morphogen.yaml
    executors: {large: "scripted:large.responses.yaml"}
  - id: keywords-first
    manifest: keywords-first.morphogen.yaml
    executors: {large: "scripted:large.responses.yaml"}
