package compile_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

var replays = verify.NewBatch(cells.Builtins())

// A host runs a morph in memory, with scripted answers from the world, and verifies every receipt.
type host struct {
	testing.TB
	program *compile.Program
	store   scheduler.Memory

	now     time.Time
	draws   int
	reading viewtree.Reading // for the fetch and lookup tools
	refusal string           // the error of a call or a write-back
	verdict string           // of a gate

	tree    *viewtree.Tree
	receipt *receipt.Receipt
	wrote   bool          // the last run wrote a slot
	sent    []value.Value // what it sent to the world
}

func newHost(tb testing.TB, source string) *host {
	tb.Helper()
	h := &host{TB: tb, now: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC), verdict: "approve"}
	h.load(source)
	return h
}

func (h *host) load(source string) {
	h.Helper()
	f, err := morph.Parse("test.json", []byte(source))
	if err != nil {
		h.Fatal(err)
	}
	if f, _ = f.WithVars(nil); len(f.Dropped) > 0 {
		h.Fatal(f.Dropped.Err())
	}
	if h.program, err = compile.Compile(f.ID, f); err != nil {
		h.Fatal(err)
	}
}

func (h *host) world() scheduler.Host {
	answer := func(f func(value.Value) (value.Value, error)) scheduler.Executor {
		return func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			output, err := f(r.Data)
			return scheduler.Answer{Output: output}, err
		}
	}
	send := func(output value.Value) scheduler.Executor {
		return answer(func(in value.Value) (value.Value, error) {
			if h.sent = append(h.sent, in); h.refusal != "" {
				return value.Value{}, errors.New(h.refusal)
			}
			return output, nil
		})
	}
	return scheduler.Host{
		Store: &h.store, Concurrency: 1,
		Gate: answer(func(value.Value) (value.Value, error) { return value.Text(h.verdict), nil }),
		Tools: map[string]scheduler.Executor{
			compile.ToolClock: answer(func(value.Value) (value.Value, error) { return compile.Clock(h.now), nil }),
			compile.ToolShuffle: answer(func(value.Value) (value.Value, error) {
				h.draws++
				return compile.Shuffle(), nil
			}),
			compile.ToolFetch: answer(func(value.Value) (value.Value, error) { return value.From(h.reading) }),
			compile.ToolShow: answer(func(in value.Value) (_ value.Value, err error) {
				h.tree, err = viewtree.Read(in.Get("tree"))
				return value.Object(), err
			}),
			compile.ToolCall:      send(value.MustParse(`{"status":200}`)),
			compile.ToolLookup:    send(value.Object().With("body", h.reading.Body)),
			compile.ToolWriteBack: send(value.Object()),
		},
	}
}

func (h *host) run(o *organism.Organism, args value.Value) *receipt.Receipt {
	h.Helper()
	r, err := scheduler.Run(h.Context(), o, args, h.world())
	if err != nil {
		h.Fatal(err)
	}
	h.receipt = r
	h.wrote = slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool { return e.Kind == receipt.KindSlotWrite })
	if _, timed := h.TB.(*testing.B); timed {
		return r
	}
	stored, err := receipt.Parse("receipt", r.Bytes())
	if err != nil {
		h.Fatal(err)
	}
	if result, _, err := replays.Observe(stored, verify.Observer{}); err != nil || !result.OK {
		h.Fatalf("the receipt does not verify: %v %+v", err, result)
	}
	return r
}

func (h *host) try(event viewtree.Event) *receipt.Receipt {
	h.Helper()
	args, err := compile.EventArgs(event)
	if err != nil {
		h.Fatal(err)
	}
	return h.run(h.program.Events, args)
}

func (h *host) send(event viewtree.Event) {
	h.Helper()
	h.outcome(h.try(event))
}

func (h *host) outcome(r *receipt.Receipt) viewtree.Outcome {
	h.Helper()
	outcome, err := viewtree.ReadOutcome(r.Outputs)
	if err != nil || r.Outcome != receipt.Complete {
		h.Fatalf("the run is %s: %v %+v", r.Outcome, err, r.Failure)
	}
	return outcome
}

func (h *host) fetched(pulse string, body value.Value) viewtree.Event {
	h.reading = viewtree.Reading{Status: "ok", Body: h.program.Trim(pulse, body)}
	return viewtree.Event{Type: viewtree.Fetched, Name: pulse}
}
