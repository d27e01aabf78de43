package morphs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// This file works a morph for a command or an agent. Each method returns when all
// that follows has happened, with a report of it, which may stand beside an error.
// A morph that is not live is rehearsed: see [Report.Rehearsed].

// reporting does an errand, and compares the morph's screens before and after it.
func (r *Runtime) reporting(ctx context.Context, m *Morph, do func(*errand) error) (*Report, error) {
	s := r.session(m)
	defer s.lendHelper(ctx, m)()
	e := &errand{Runtime: r, morph: m, report: &Report{Morph: m.ID, Rehearsed: !m.IsLive()}}
	// A timer that ran out while no process was there ends now, and not behind the errand's back.
	if err := e.deliver(ctx, input{event: viewtree.Event{Type: viewtree.Tick}}); err != nil {
		return nil, err
	}
	before, err := s.current(ctx, m)
	if err != nil {
		return nil, err
	}
	failed := do(e)
	if e.report.Screen, err = r.view(ctx, e.morph); err != nil {
		return nil, errors.Join(failed, err)
	}
	e.report.compare(before.Tree, e.report.Screen.Tree)
	return e.report, failed
}

func (r *Runtime) reportOn(ctx context.Context, id string, do func(*errand) error) (*Report, error) {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return nil, err
	}
	return r.reporting(ctx, m, do)
}

// Refresh fetches a morph's pulses now.
func (r *Runtime) Refresh(ctx context.Context, id string) (*Report, error) {
	return r.reportOn(ctx, id, func(e *errand) error { return e.fetchAll(ctx) })
}

// CatchUp is [Runtime.Refresh] for the pulses that no host keeps up to date.
func (r *Runtime) CatchUp(ctx context.Context, id string) (*Report, error) {
	return r.reportOn(ctx, id, func(e *errand) error { return e.catchUp(ctx, !e.morph.IsLive() || !e.isHosted()) })
}

// catchUp fetches all pulses, or those that have never had rows.
func (e *errand) catchUp(ctx context.Context, all bool) error {
	screen, err := e.session(e.morph).current(ctx, e.morph)
	if err != nil {
		return err
	}
	return e.fetch(ctx, slices.DeleteFunc(slices.Clone(screen.sources), func(source viewtree.Source) bool {
		return !all && slices.ContainsFunc(screen.Tree.Pulses, func(p viewtree.Pulse) bool { return p.ID == source.Pulse && (p.Status == "ok" || p.Count > 0) })
	}))
}

// Press works a control as a click would. target is the name of an intent, the label
// of a control, the text of a row, or "ROW › ACTION". with holds what else the event
// needs, such as a field's Value or the Column to move a row to.
//
// No person has clicked, so the app is only offered a prompt that the control would
// send, and a call waits for [Runtime.Confirm] as it would on screen.
func (r *Runtime) Press(ctx context.Context, id, target string, with viewtree.Event) (*Report, error) {
	if _, err := r.reportOn(ctx, id, func(e *errand) error { return e.catchUp(ctx, false) }); err != nil {
		return nil, err
	}
	return r.reportOn(ctx, id, func(e *errand) error {
		screen, err := e.session(e.morph).current(ctx, e.morph)
		if err != nil {
			return err
		}
		event, err := find(screen.Tree, target)
		if err != nil {
			return err
		}
		if event, err = merged(screen.Tree, event, with); err != nil {
			return err
		}
		if e.morph.IsLive() {
			if _, err := r.admit(e.morph, event); err != nil {
				return err
			}
		}
		return e.deliver(ctx, input{event: event})
	})
}

func merged(tree *viewtree.Tree, found, with viewtree.Event) (viewtree.Event, error) {
	return found, nil
}

// SetState gives keys of a morph's state their values. values is an object.
func (r *Runtime) SetState(ctx context.Context, id string, values value.Value) (*Report, error) {
	return r.reportOn(ctx, id, func(e *errand) error {
		return e.deliver(ctx, input{event: viewtree.Event{Type: viewtree.Change, Value: value.Object().With("set", values)}})
	})
}

// Simulate offers an event such as turn.done to a morph's triggers, which really
// fire and cool. values fill their holes, and a match is tried on each of them.
func (r *Runtime) Simulate(ctx context.Context, id, event string, values map[string]string) (*Report, error) {
	if !bus.Kind(event).IsTrigger() {
		var known []string
		for _, kind := range bus.Triggers() {
			known = append(known, string(kind))
		}
		return nil, fmt.Errorf("there is no event %q; %s", event, document.Suggest(event, known))
	}
	return r.reportOn(ctx, id, func(e *errand) error {
		e.report.Simulated = event
		signal, err := r.simulated(e.morph, bus.Kind(event), values)
		if err != nil {
			return err
		}
		return e.signal(ctx, signal)
	})
}

// subjectOf names the value that a trigger's match is tried on.
func subjectOf(kind bus.Kind) string {
	family, _, _ := strings.Cut(string(kind), ".")
	return map[string]string{
		"file": "path", "files": "path", "tool": "tool", "review": "verdict", "goal": "verdict", "plan": "action",
		"model": "model", "agent": "title", "context": "pct", "run": "desk", "pulse": "pulse", "timer": "timer",
	}[family]
}

// simulated fills in what was not given, so that the morph's first trigger of the kind would fire.
func (r *Runtime) simulated(m *Morph, kind bus.Kind, given map[string]string) (viewtree.Event, error) {
	signal := viewtree.Event{Type: viewtree.Signal, Name: string(kind), Values: value.Object()}
	if kind == bus.Clock {
		signal.Values = clockValues(r.Catalog.now())
	}
	if subjectOf(kind) == "pulse" && len(m.File.Pulses) > 0 {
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
		if number := Scalar(text); name == "minutes" {
			v = number
		}
		signal.Values = signal.Values.With(name, v)
	}
	if subject, known := signal.Values.Get(subjectOf(kind)).Text(); known {
		signal.Subjects = []string{subject}
	}
	if percent, isNumber := Scalar(given["pct"]).Int(); isNumber && kind == bus.ContextChanged {
		signal.Subjects = bus.Event{Kind: kind, Facts: bus.Facts{Percent: int(percent)}}.Subjects()
	}
	return signal, nil
}

// Scalar reads what a person has typed for a value: a number or a boolean if it is
// spelt as JSON would, text in quotes as that text, and all else as it is.
func Scalar(typed string) value.Value {
	v, err := value.Parse([]byte(typed))
	switch kind := v.Kind(); {
	case err != nil:
	case kind == value.KindText, (kind == value.KindNumber || kind == value.KindBool) && v.String() == typed:
		return v
	}
	return value.Text(typed)
}

// Moment is one thing that a morph heard or did.
type Moment struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`
	Run  string    `json:"run,omitzero"` // if it is a stored event
}

func (m Moment) String() string {
	return strings.TrimSpace(m.At.Local().Format("15:04:05.000") + "  " + m.What + "  " + m.Run)
}

// Watch keeps a morph going until ctx ends, and calls heard, one call at a time,
// with each event on the bus that it can hear, each of its stored events from any
// process, and what it asks of the app.
func (r *Runtime) Watch(ctx context.Context, id string, heard func(Moment)) error {
	m, err := r.live(id)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	tell := func(moment Moment) {
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() == nil {
			heard(moment)
		}
	}
	defer tell(Moment{}) // waits for a call that has begun
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	defer r.Subscribe(func(u Update) {
		for _, effect := range u.Effects {
			if u.Morph.ID == id {
				tell(Moment{At: r.Catalog.now(), What: Describe(effect)})
			}
		}
	})()
	if r.Bus != nil {
		defer r.Bus.Subscribe(func(event bus.Event) {
			if event.Kind.IsTrigger() && (event.Morph == "" || event.Morph == id) {
				facts, _ := value.From(event.Facts)
				tell(Moment{At: r.Catalog.now(), What: strings.TrimSuffix(string(event.Kind)+" "+facts.String(), " {}")})
			}
		})()
	}
	last, err := r.session(m).lastEvent(ctx)
	if !r.running.Load() {
		running.Go(func() { r.run(ctx, id) })
	}
	for seen := last.ID; err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lookEvery / 4):
		}
		var events []store.Run
		events, err = r.Events(context.WithoutCancel(ctx), id, store.MaxEvents)
		if i := slices.IndexFunc(events, func(event store.Run) bool { return event.ID == seen }); i >= 0 {
			events = events[:i]
		}
		for _, event := range slices.Backward(events) {
			seen = event.ID
			tell(Moment{event.Started, strings.TrimPrefix(event.Title, m.Name+": "), event.ID})
		}
	}
	return err
}
