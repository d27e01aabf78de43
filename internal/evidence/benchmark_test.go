package evidence

import (
	"context"
	"strconv"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// scripted runs trials in memory, and gives every call the same answer.
type scripted struct{ replayer }

func (*scripted) Run(ctx context.Context, t Trial) (*receipt.Receipt, error) {
	args, err := t.Entrant.Organism.ArgsByName(t.Args)
	if err != nil {
		return nil, err
	}
	return scheduler.Run(ctx, t.Entrant.Organism, args, scheduler.Host{Model: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return scheduler.Answer{Output: value.Text("routine")}, nil
	}})
}

func BenchmarkTenThousandCases(b *testing.B) {
	doc, err := document.Read("example/ask.morphogen.yaml")
	if err != nil {
		b.Fatal(err)
	}
	o, err := organism.Loader{}.Load(doc)
	if err != nil {
		b.Fatal(err)
	}
	plan := &Plan{Kind: Bench, Entrants: []*Entrant{newEntrant("ask", o, new(Team))}}
	for i := range 10_000 {
		id := strconv.Itoa(i)
		plan.Cases = append(plan.Cases, Case{ID: id, Args: value.Object().With("message", value.Text(id)), Expect: value.MustParse(`{"urgency":"routine"}`)})
	}
	conduct := func(b *testing.B) []byte {
		r, err := Conduct(b.Context(), plan, new(scripted), 8)
		if err != nil || r.Scores[0].Passed != len(plan.Cases) {
			b.Fatal("not every case passed: ", err)
		}
		return r.Bytes()
	}
	b.Run("conduct", func(b *testing.B) {
		for b.Loop() {
			conduct(b)
		}
	})
	b.Run("verify", func(b *testing.B) {
		for text := conduct(b); b.Loop(); {
			r, err := Parse("report", text)
			if err == nil {
				err = r.Verify(b.Context())
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
