name: Work
note: One pass over the tasks that are not done. Safe failures get another pass, and the others wait for a person.

interface:
  inputs: {spec: in.spec, ledger: in.ledger}
  outputs: {ledger: ledger.out, next: next.value}

cells:
  - {id: in, kind: input, outputs: {spec: json, ledger: json}}

  - id: graph
    kind: fn
    fn: compile-tasks.v1
    with:
      tasks: {from: in.ledger, select: "value.tasks.filter(each, each.status != 'done').map(each, each.task)"}

  - {id: args, kind: expr, with: {spec: in.spec, ledger: in.ledger}, expr: "{'spec': spec, 'ledger': ledger}"}

  - id: tasks
    kind: spawn
    modules: {task: task.morphogen.yaml, merge: merge.morphogen.yaml}
    with: {manifest: graph.value, args: args.out}

  - id: triage
    kind: expr
    with:
      ledger: {from: tasks.data, select: value.ledger}
      most: {from: in.spec, select: value.attempts}
    expr: |
      cel.bind(stuck, ledger.tasks.filter(each, each.status == 'failed' && (!each.failures.last().value().safe || each.spent >= most)), {
        'next': ledger.tasks.all(each, each.status == 'done') ? 'review' : size(stuck) > 0 ? 'ask' : 'retry',
        'stuck': stuck,
        'wanted': stuck.map(each, each.wanted).flatten().distinct(),
        'reason': stuck.map(each, cel.bind(last, each.failures.last().value(),
          '%s: %s%s: %s'.format([each.task.id, last.kind, last.safe ? ', after %s attempts'.format([each.spent]) : '', last.evidence[0]])
        )).join('\n')
      })

  - id: recovery
    kind: gate
    prompt: |
      The work cannot go on by itself. Mend the cause or give advice in the note, and choose retry. Choose widen to
      approve the wanted files as well.
    with:
      reason: {from: triage.out, when: value.next == 'ask', select: value.reason}
      stuck: {from: triage.out, select: value.stuck}
      wanted: {from: triage.out, select: value.wanted}
    output: {kind: choice, labels: [retry, widen, abort]}
    budget: {maxContextBytes: 16777216}

  - id: ledger
    kind: expr
    inputs:
      ledger: json
      triage: json
      decision: {type: json, optional: true}
      note: {type: text, default: ""}
    with:
      ledger: {from: tasks.data, select: value.ledger}
      triage: triage.out
      decision: recovery.out
      note: recovery.note
    expr: |
      decision == null || decision == 'abort' ? ledger : {
        'head': ledger.head,
        'scope': (ledger.scope + (decision == 'widen' ? triage.wanted : [])).distinct(),
        'tasks': ledger.tasks.map(each, each.status != 'failed' ? each : each.transformMap(key, old, {
          'spent': 0, 'guidance': each.guidance + (note == '' ? [] : ['The owner says: ' + note])
        }[?key].orValue(old)))
      }

  - {id: next, kind: fn, fn: coalesce.v1, with: {a: recovery.out, b: {from: triage.out, select: value.next}}}
