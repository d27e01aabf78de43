package morphs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Simulate offers an event such as turn.done to a morph's triggers, which really
// fire and cool. values fill their holes, and a match is tried on each of them.
func (r *Runtime) Simulate(ctx context.Context, id, event string, values map[string]string) (*Report, error) {
	if !bus.Kind(event).IsTrigger() {
		var known []string
		for _, kind := range bus.Triggers() {
			known = append(known, string(kind))
		}
		return nil, fmt.Errorf("there is no event %q; %s", event, cmp.Or(document.Suggest(event, known), `"morphogen morph guide" lists them`))
	}
	return r.reportOn(ctx, id, func(e *errand) error {
		e.report.Simulated = event
		signal, err := r.simulated(e.morph, bus.Kind(event), values)
		if err != nil {
			return misuse{err}
		}
		return e.signal(ctx, signal)
	})
}

// simulated fills in what was not given, so that the morph's first trigger of the kind would fire.
func (r *Runtime) simulated(m *Morph, kind bus.Kind, given map[string]string) (viewtree.Event, error) {
	signal := viewtree.Event{Type: viewtree.Signal, Name: string(kind), Values: value.Object()}
	if kind == bus.Clock {
		signal.Values = clockValues(r.Catalog.now())
	}
	if kind.Subject() == "pulse" && len(m.File.Pulses) > 0 {
		signal.Values = signal.Values.With("pulse", value.Text(m.File.Pulses[0].ID))
	}
	for _, t := range slices.Backward(m.File.Triggers) {
		switch {
		case t.On != string(kind):
		case t.Pulse != "":
			signal.Values = signal.Values.With("pulse", value.Text(t.Pulse))
		case kind == bus.Clock:
			signal.Values = signal.Values.With("at", value.Text(t.At))
		case kind == bus.Idle:
			signal.Values = signal.Values.With("minutes", value.Int(t.After))
		}
	}
	for name, text := range given {
		v := value.Text(r.Secrets.Blank(text))
		if err := v.Check(); err != nil {
			return signal, fmt.Errorf("%s: %w", name, err)
		}
		if name == "minutes" {
			v = Scalar(text)
		}
		signal.Values = signal.Values.With(name, v)
	}
	if subject, known := signal.Values.Get(kind.Subject()).Text(); known {
		signal.Subjects = []string{subject}
	}
	if percent, isNumber := Scalar(given["pct"]).Int(); isNumber && kind == bus.ContextChanged {
		signal.Subjects = bus.Event{Kind: kind, Facts: bus.Facts{Percent: int(percent)}}.Subjects()
	}
	return signal, nil
}
