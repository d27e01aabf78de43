name: Task
note: Attempts at one task, once the tasks that it needs have been accepted.

interface:
  inputs: {id: in.id, spec: in.spec, ledger: in.ledger, needs: in.needs}
  outputs: {result: result.out}

cells:
  - {id: in, kind: input, outputs: {id: text, spec: json, ledger: json, needs: json}}

  - id: progress
    kind: expr
    with: {id: in.id, ledger: in.ledger}
    expr: ledger.tasks.filter(each, each.task.id == id)[0]

  - id: setting
    kind: expr
    with: {progress: progress.out, ledger: in.ledger, needs: in.needs}
    expr: |
      {
        'ready': needs.all(each, each.status == 'accepted'),
        'head': ledger.head, 'merge': needs.map(each, each.commit), 'scope': ledger.scope,
        'before': (ledger.tasks.filter(each, each.status == 'done' && each.task.id in progress.task.dependsOn) + needs)
          .map(each, {'id': each.task.id, 'summary': each.summary})
      }

  - id: attempts
    kind: repeat
    manifest: attempt.morphogen.yaml
    with:
      spec: in.spec
      setting: {from: setting.out, when: value.ready}
      progress: progress.out
    maxRounds: 3
    carry: {result: progress}
    until: {output: again, when: "!value"}

  - id: result
    kind: expr
    note: A task that is blocked gets its evidence where it would be merged.
    inputs: {progress: json, attempted: {type: json, optional: true}}
    with: {progress: progress.out, attempted: attempts.result}
    expr: "attempted != null ? attempted : progress.transformMap(key, old, key == 'status' ? 'blocked' : old)"
