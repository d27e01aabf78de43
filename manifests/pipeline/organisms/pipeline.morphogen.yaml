key: organism:pipeline
name: Coding pipeline
note: From an idea to a release on a branch, through spark, plan, work, review and ship.

budgets:
  maxAgentCalls: 3000 # each turn of an agent is one
  maxTokens: 30000000
  maxSteps: 200000
  maxWork: 100000000000
  maxContextBytes: 262144 # also the window of a long conversation
  maxOutputBytes: 262144
  maxDepth: 8

interface:
  inputs: {idea: start.idea, project: start.project}
  outputs:
    outcome: outcome.out
    prd: spark.prd
    plan: plan.plan
    ledger: build.ledger
    review: build.review
    release: ship.release

cells:
  - id: start
    kind: input
    outputs:
      idea: text
      project:
        type: json
        schema: {type: object, required: [base, branch], properties: {base: {type: string}, branch: {type: string}}}

  - id: recovery
    kind: const
    note: How far the pipeline goes by itself before it asks a person.
    outputs:
      attempts: {type: json, value: 6} # at one task
      reworks: {type: json, value: 3} # times that a review may send work back

  - id: spark
    kind: repeat
    manifest: spark.morphogen.yaml
    with: {idea: start.idea, project: start.project}
    maxRounds: 100
    carry: {prd: previous, notes: notes}
    until: {output: decision, when: value != 'revise'}

  - id: plan
    kind: repeat
    manifest: plan.morphogen.yaml
    with:
      approved: {from: spark.decision, when: value == 'approve'}
      prd: spark.prd
      project: start.project
      remark: spark.note
    maxRounds: 100
    carry: {plan: previous, notes: notes}
    until: {output: decision, when: value != 'revise'}

  - id: spec
    kind: expr
    note: All that was approved, and the bounds of recovery.
    with:
      approved: {from: plan.decision, when: value == 'approve'}
      prd: spark.prd
      plan: plan.plan
      remark: plan.note
      project: start.project
      attempts: recovery.attempts
      reworks: recovery.reworks
    expr: |
      {
        'brief': {'prd': prd, 'design': plan.transformMap(key, part, key != 'tasks', part), 'remark': remark},
        'checks': plan.checks, 'base': project.base, 'branch': project.branch,
        'attempts': attempts, 'reworks': reworks,
        'untouched': {
          'status': 'todo', 'attempts': 0, 'spent': 0, 'rework': false, 'guidance': [], 'failures': [],
          'summary': '', 'commit': '', 'changes': [], 'patch': '', 'checks': [], 'wanted': [], 'task': null
        }
      }

  - id: ledger
    kind: expr
    with: {spec: spec.out, plan: plan.plan, scope: plan.scope}
    expr: |
      {
        'head': spec.base, 'scope': scope,
        'tasks': plan.tasks.map(task, spec.untouched.transformMap(key, old, key == 'task' ? task : old))
      }

  - id: build
    kind: repeat
    manifest: build.morphogen.yaml
    with: {spec: spec.out, ledger: ledger.out}
    maxRounds: 100
    carry: {ledger: ledger, review: earlier, reworks: reworks}
    until: {output: next, when: value != 'work'}

  - id: ship
    kind: repeat
    manifest: ship.morphogen.yaml
    with:
      passed: {from: build.next, when: value == 'ship'}
      spec: spec.out
      ledger: build.ledger
      review: build.review
      overridden: build.overridden
    maxRounds: 100
    carry: {release: previous, notes: notes}
    until: {output: decision, when: value != 'revise'}

  - id: outcome
    kind: expr
    inputs:
      project: json
      planned: {type: json, optional: true}
      built: {type: json, optional: true}
      review: {type: json, optional: true}
      release: {type: json, optional: true}
      shipped: {type: json, optional: true}
    with:
      project: start.project
      planned: plan.decision
      built: build.next
      review: build.review
      release: ship.release
      shipped: ship.shipped
    expr: |
      shipped != null
        ? {'status': 'SHIPPED', 'reason': '', 'branch': project.branch, 'version': release.version, 'commit': shipped}
        : {
            'status': 'ABORTED', 'branch': project.branch, 'version': '', 'commit': '',
            'reason':
              planned == null ? 'the PRD was not approved' :
              built == null ? 'the work spec was not approved' :
              review == null ? 'the work was not finished' :
              release == null ? 'the work did not pass its review' :
              size(release.blockers) > 0 ? 'the release was blocked: ' + release.blockers[0] : 'the release was not approved'
          }
