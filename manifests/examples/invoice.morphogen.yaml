name: Extract an invoice
note: A model reads an invoice into a schema, and a person corrects the result only if its lines do not add up to its total.

interface:
  inputs: {scan: scan.text}
  outputs: {invoice: invoice.value}

cells:
  - id: scan
    kind: input
    outputs: {text: text}

  - id: extract
    kind: agent
    with: {text: scan.text}
    prompt: Extract the invoice from this scanned text.
    # An answer that breaks the schema is asked for again, with what was wrong.
    retry: {attempts: 3}
    output: &invoice
      kind: json
      schema:
        type: object
        required: [number, due, lines, total]
        additionalProperties: false
        properties:
          number: {type: string}
          due: {type: string, format: date}
          lines:
            type: array
            minItems: 1
            items:
              type: object
              required: [item, amount]
              properties:
                item: {type: string}
                amount: {type: number}
          total: {type: number}

  - id: correct
    kind: gate
    with:
      text: scan.text
      extracted:
        from: extract.out
        when: round(sum(value.lines.map(l, l.amount)), 2) != value.total
    prompt: The lines do not add up to the total. Correct the invoice.
    prefill: extracted # the person edits this input instead of starting from nothing
    output: *invoice # and is held to the same schema

  # The correction if there is one, and otherwise what the model read.
  - id: invoice
    kind: fn
    fn: coalesce.v1
    with: {a: correct.out, b: extract.out}
