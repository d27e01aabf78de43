package model_test

import (
	"slices"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// BenchmarkThousandItems would ideally take a second: ten waves of 100 ms. Each
// run has a new server, and so pays for its connections.
func BenchmarkThousandItems(b *testing.B) {
	const items = 1000
	o := load(b, `
budgets: {maxAgentCalls: 1000, maxSteps: 10000, maxWork: 100000000}
interface: {inputs: {tickets: source.tickets}, outputs: {labels: all.label}}
cells:
  - {id: source, kind: input, outputs: {tickets: json}}
  - id: all
    kind: each
    over: ticket
    maxItems: 1000
    with: {ticket: source.tickets}
    manifest:
      interface: {inputs: {ticket: source.ticket}, outputs: {label: sort.out}}
      cells:
        - {id: source, kind: input, outputs: {ticket: json}}
        - id: sort
          kind: classifier
          prompt: Sort this ticket.
          inputs: {ticket: json}
          with: {ticket: source.ticket}
          output: {kind: choice, labels: [bug, idea]}`)
	args := value.Object().With("tickets", value.Texts(slices.Repeat([]string{"Export hangs at 99%."}, items)))
	for _, w := range []wire{openAIPlain, openAIStreamed, anthropicStreamed} {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				r := w.replying(b, modeltest.Reply{Text: `{"answer": "bug"}`, Delay: 100 * time.Millisecond})
				r.host.Model, r.host.Concurrency = r.client().Execute, 100
				if run, err := morphogen.Run(b.Context(), o, args, r.host); err != nil || run.Outputs.Get("labels").Len() != items {
					b.Fatalf("not every item got its label: %v", err)
				}
			}
		})
	}
}
