name: Approve a refund
note: A small refund goes through at once, and a large one waits for a person, whose remark is kept with the decision.

interface:
  inputs: {claim: claim.details}
  outputs: {decision: decision.value}

cells:
  - id: claim
    kind: input
    outputs:
      details:
        type: json
        schema:
          type: object
          required: [order, amount, reason]
          properties:
            order: {type: string}
            amount: {type: number, exclusiveMinimum: 0}
            reason: {type: string}

  - id: automatic
    kind: expr
    with:
      claim: {from: claim.details, when: value.amount <= 50}
    expr: "{'order': claim.order, 'refund': claim.amount, 'remark': 'Within the automatic limit.'}"

  # A model never answers a gate. If nobody does, the run ends as waiting.
  - id: approve
    kind: gate
    with:
      claim: {from: claim.details, when: value.amount > 50}
    prompt: This claim is over the automatic limit. Refund it?
    output: {kind: choice, labels: [refund, decline]}

  - id: reviewed
    kind: expr
    with: {claim: claim.details, verdict: approve.out, remark: approve.note}
    expr: "{'order': claim.order, 'refund': verdict == 'refund' ? claim.amount : 0, 'remark': remark}"

  - id: decision
    kind: fn
    fn: coalesce.v1
    with: {a: automatic.out, b: reviewed.out}
