name: Work and review
note: One cycle. The review begins only when every task is done, and may send some of them back.

interface:
  inputs: {spec: in.spec, ledger: in.ledger, earlier: in.earlier, reworks: in.reworks}
  outputs: {ledger: ledger.value, next: next.value, review: review.review, overridden: review.overridden, reworks: review.reworks}

cells:
  - id: in
    kind: input
    outputs:
      spec: json
      ledger: json
      earlier: {type: json, default: null}
      reworks: {type: json, default: 0}

  - id: work
    kind: repeat
    manifest: work.morphogen.yaml
    with: {spec: in.spec, ledger: in.ledger}
    maxRounds: 1000
    carry: {ledger: ledger}
    until: {output: next, when: "value in ['review', 'abort']"}

  - id: review
    kind: organism
    manifest: review.morphogen.yaml
    with:
      spec: in.spec
      ledger: {from: work.ledger, when: "value.tasks.all(each, each.status == 'done')"}
      earlier: in.earlier
      reworks: in.reworks

  - {id: ledger, kind: fn, fn: coalesce.v1, with: {a: review.ledger, b: work.ledger}}
  - {id: next, kind: fn, fn: coalesce.v1, with: {a: review.next, b: {value: abort}}}
