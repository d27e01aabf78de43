name: Merge
note: A task is done only when it has merged, and the checks pass on the result.

interface:
  inputs: {spec: in.spec, ledger: in.ledger, result: in.result}
  outputs: {ledger: ledger.out}

cells:
  - {id: in, kind: input, outputs: {spec: json, ledger: json, result: json}}

  - id: unmet
    kind: expr
    with: {ledger: in.ledger, task: {from: in.result, select: value.task}}
    expr: ledger.tasks.filter(each, each.task.id in task.dependsOn && each.status != 'done').map(each, each.task.id)

  - {id: ready, kind: expr, with: {unmet: {from: unmet.out, when: size(value) == 0}, accepted: {from: in.result, when: value.status == 'accepted'}}, expr: accepted}

  - id: checkout
    kind: tool
    tool: pipeline.checkout
    with:
      commit: {from: in.ledger, select: value.head}
      pick: {from: ready.out, select: value.commit}
    after: [ready]

  - id: checks
    kind: tool
    tool: pipeline.check
    with:
      tree: checkout.tree
      commands: {from: in.spec, select: value.checks}

  - id: passed
    kind: expr
    with: {passed: {from: checks.passed, when: value}, commit: checkout.commit}
    expr: commit
    output: text

  - id: branch
    kind: tool
    tool: pipeline.branch
    with:
      name: {from: in.spec, select: value.branch}
      commit: passed.out

  - id: result
    kind: expr
    inputs:
      progress: json
      unmet: json
      conflict: &maybe {type: json, optional: true}
      checks: *maybe
      merged: *maybe
    with: {progress: in.result, unmet: unmet.out, conflict: checkout.conflict, checks: checks.results, merged: branch.commit}
    expr: |
      cel.bind(failure,
        size(unmet) > 0 ? ['DEPENDENCY_BLOCKED', 'it waits for ' + unmet.join(', ')] :
        conflict != null ? ['MERGE_CONFLICT', 'it conflicts with the tasks that were merged before it', conflict] :
        merged == null && checks != null ? cel.bind(last, checks.last().value(),
          ['VERIFICATION_FAILED', 'after the merge, the check `%s` failed: %s'.format([last.command, last.status]), last.output]) : null,
      cel.bind(update, {
        'status': merged != null ? 'done' : size(unmet) > 0 ? 'blocked' : 'failed',
        'patch': merged != null ? '' : progress.patch,
        'checks': checks != null ? checks : progress.checks,
        'failures': progress.failures + (failure == null ? [] : [
          {'attempt': progress.attempts, 'kind': failure[0], 'evidence': failure.slice(1, size(failure)), 'safe': true}
        ])
      }, progress.transformMap(key, old, update[?key].orValue(old))))

  - id: ledger
    kind: expr
    inputs: {ledger: json, result: json, merged: {type: json, optional: true}}
    with: {ledger: in.ledger, result: result.out, merged: branch.commit}
    expr: |
      {
        'head': merged != null ? merged : ledger.head, 'scope': ledger.scope,
        'tasks': ledger.tasks.map(each, each.task.id == result.task.id ? result : each)
      }

  - {id: discard, kind: tool, tool: pipeline.discard, with: {tree: checkout.tree}, after: [result]}
