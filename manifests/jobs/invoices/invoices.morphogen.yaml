name: Invoices to a spreadsheet
note: Reads each invoice in a folder, asks a person about doubtful ones, and writes one row for every file.
budgets: {maxAgentCalls: 500, maxSteps: 2000, maxWork: 5000000}
interface:
  inputs: {folder: job.folder, csv: job.csv}
  outputs: {csv: save.path}
cells:
  - id: job
    kind: input
    outputs: {folder: {type: text, default: inbox}, csv: {type: text, default: out/invoices.csv}}
  - {id: list, kind: tool, tool: fs.list, with: {path: job.folder}}
  - id: all
    kind: each
    over: path
    maxItems: 200
    onError: continue # an unreadable file costs its own row, not the run
    with: {path: list.paths}
    manifest:
      interface: {inputs: {path: item.path}, outputs: {fields: final.out}}
      cells:
        - {id: item, kind: input, outputs: {path: text}}
        - {id: read, kind: tool, tool: fs.read, with: {path: item.path}}
        - id: extract
          kind: agent
          inputs: {invoice: file}
          with: {invoice: read.file}
          prompt: Copy the fields of this invoice as printed. In doubt, say what is unclear; otherwise leave it empty.
          retry: {attempts: 2}
          output: &fields
            kind: json
            schema:
              type: object
              required: [vendor, number, date, net, tax, total, doubt]
              additionalProperties: false
              properties:
                {vendor: {type: string}, number: {type: string}, date: {type: string, format: date},
                 net: {type: number}, tax: {type: number}, total: {type: number}, doubt: {type: string}}
        - id: review
          kind: gate
          prefill: fields
          with:
            path: item.path
            fields: {from: extract.out, when: "value.doubt != '' || round(value.net + value.tax, 2) != value.total"}
          prompt: The model had a doubt, or the amounts do not add up. Correct the fields.
          output: *fields
        - id: final
          kind: expr
          inputs: {found: json, corrected: {type: json, optional: true}}
          with: {found: extract.out, corrected: review.out}
          expr: "corrected == null ? {'by': 'model', 'is': found} : {'by': 'person', 'is': corrected}"
  - id: rows
    kind: expr
    inputs: {paths: json, results: json}
    with: {paths: list.paths, results: all.results}
    expr: |
      results.map(r, r.status == 'failed'
        ? {'file': paths[r.index], 'status': 'not read: ' + r.failure.message}
        : cel.bind(f, r.outputs.fields.is, {'file': paths[r.index], 'status': 'by ' + r.outputs.fields.by,
            'vendor': f.vendor, 'number': f.number, 'date': f.date, 'net': f.net, 'tax': f.tax, 'total': f.total}))
  - id: table
    kind: fn
    fn: print-csv.v1
    with: {rows: rows.out, columns: {value: [file, vendor, number, date, net, tax, total, status]}}
  - id: any-read # if none was, the fault is not the invoices', and the last CSV should stay
    kind: fn
    fn: assert.v1
    with: {value: {from: rows.out, select: "value.exists(r, has(r.total)) ? 'some' : value[0].status"}, expect: {value: some}}
  - {id: save, kind: tool, tool: fs.write, after: [any-read], with: {path: job.csv, text: table.value}}
