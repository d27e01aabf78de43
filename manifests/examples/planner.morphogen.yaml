name: Plan, then compute
note: A model that sees one row of a table writes a manifest, which is checked and then run over all the rows.

interface:
  inputs: {question: task.question, rows: task.rows}
  outputs: {answer: answer.out, plan: execute.digest}

cells:
  - id: task
    kind: input
    outputs:
      question: text
      rows: {type: json, schema: {type: array, minItems: 1}}

  - id: plan
    kind: agent
    with:
      question: task.question
      sample: {from: task.rows, select: "value[0]"}
    prompt: |
      Write a manifest that answers the question from a list of rows like the sample.
      Use this form, with an expression in CEL, which also has sum(list):
      {"interface": {"inputs": {"rows": "table.rows"}, "outputs": {"answer": "compute.out"}},
       "cells": [{"id": "table", "kind": "input", "outputs": {"rows": "json"}},
                 {"id": "compute", "kind": "expr", "with": {"rows": "table.rows"}, "expr": "size(rows)"}]}
    output: {kind: json, schema: {type: object, required: [interface, cells]}}

  # With no allow list, the plan may use no tool, slot or transport. It reads no
  # file, and it spends this run's budgets.
  - id: execute
    kind: spawn
    with:
      manifest: plan.out
      args: {from: task.rows, select: "{'rows': value}"}

  # If the plan has no output named answer, this fails the run.
  - id: answer
    kind: expr
    with: {outputs: execute.data}
    expr: outputs.answer
