package morphs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

const (
	// triggerGap is the least time between any two firings. A trigger waits that
	// out, since otherwise only the first of those on one event would ever fire.
	triggerGap = 3 * time.Second
	// lastFiringSlot has the time of the last, in Unix milliseconds.
	lastFiringSlot = "last-trigger"
)

// hear offers an event of the app to the triggers of all live morphs.
func (r *Runtime) hear(event bus.Event) {
	if !event.Kind.IsTrigger() || isMorphsOwn(event.Kind) {
		return
	}
	var values value.Value
	for name, text := range event.Values() {
		values = values.With(name, value.Text(r.Secrets.Blank(text)))
	}
	listing, err := r.Catalog.List()
	if err != nil {
		return // whoever draws the morphs reports it
	}
	signal := viewtree.Event{Type: viewtree.Signal, Name: string(event.Kind), Subjects: event.Subjects(), Values: values}
	for _, m := range listing.Morphs {
		if event.Morph == "" || event.Morph == m.ID {
			r.offer(m, event.TabID, signal)
		}
	}
}

// isMorphsOwn is true of the events that the runtime raises, and delivers itself.
func isMorphsOwn(k bus.Kind) bool {
	return slices.Contains([]bus.Kind{bus.PulseChanged, bus.PulseError, bus.TimerDone, bus.Idle, bus.Clock, bus.CellHeld}, k)
}

// offer has the triggers that a signal fits fire in the background.
func (r *Runtime) offer(m *Morph, tab string, signal viewtree.Event) {
	if m.IsLive() && m.listensFor(signal.Name) {
		r.background(m, func(ctx context.Context) error { return (&errand{Runtime: r, morph: m, tab: tab}).signal(ctx, signal) })
	}
}

func (m *Morph) listensFor(on string) bool {
	for _, t := range m.File.Triggers {
		if t.On == on {
			return true
		}
	}
	return false
}

// announce tells the bus of one of a morph's own events.
func (r *Runtime) announce(m *Morph, signal viewtree.Event) {
	number := func(name string) int {
		n, _ := signal.Values.Get(name).Int()
		return int(n)
	}
	if m.IsLive() {
		r.Bus.Publish(bus.Event{Kind: bus.Kind(signal.Name), Morph: m.ID, Facts: bus.Facts{
			Pulse: signal.Values.Get("pulse").TextOrEmpty(), Error: signal.Values.Get("error").TextOrEmpty(),
			Added: number("added"), Removed: number("removed"), Count: number("count"),
		}})
	}
}

// signal fires each trigger that a signal fits, in an event of its own.
func (e *errand) signal(ctx context.Context, signal viewtree.Event) (failed error) {
	if !e.morph.listensFor(signal.Name) {
		return nil
	}
	p, err := e.morph.Program()
	if err != nil {
		return err
	}
	for _, t := range p.Triggers {
		signal.Cooling = nil
		for _, other := range p.Triggers {
			if other.ID != t.ID {
				signal.Cooling = append(signal.Cooling, other.ID)
			}
		}
		if t.On != signal.Name || slices.Contains(e.fired, t.ID) || !p.Hears(signal) {
			continue
		}
		d, left, err := e.fire(ctx, t, signal)
		if e.note(d); err == nil && e.report != nil {
			e.report.Triggers = append(e.report.Triggers, Firing{t.ID, t.On, len(d.Fired) > 0, int((left + time.Second - 1) / time.Second)})
		}
		if e.fired = append(e.fired, d.Fired...); err == nil {
			err = e.followUp(ctx, d)
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

// fire waits for a trigger's turn. If the trigger is cooling, it returns for how long.
func (e *errand) fire(ctx context.Context, t compile.Trigger, signal viewtree.Event) (d done, left time.Duration, err error) {
	m, s := e.morph, e.session(e.morph)
	if !m.IsLive() {
		d, err = s.take(ctx, m, input{event: signal})
		return d, 0, err
	}
	if _, left, err = e.cooling(ctx, t); err != nil || left > 0 {
		return d, left, err
	}
	leave, isFirst := e.enqueue(m.ID + "/" + t.ID)
	if !isFirst {
		return d, t.Cooldown, nil
	}
	defer leave()
	endTurn, err := e.awaitTurn(ctx)
	if err != nil {
		return d, 0, err
	}
	defer endTurn()
	// Meanwhile another process may have fired it, or the user have changed the morph.
	firings, left, err := e.cooling(ctx, t)
	if err != nil || left > 0 {
		return d, left, err
	}
	now, err := e.Catalog.Get(m.ID)
	if err != nil || !now.IsLive() || now.build != m.build {
		return d, 0, nil // a trigger that is gone does not fire
	}
	e.morph = now
	at := value.Int(e.Catalog.now().UnixMilli())
	d, err = s.take(ctx, now, input{event: signal, also: []store.Slot{
		{Name: lastFiringSlot, Value: at}, {Name: compile.SlotOf(m.ID), Key: firingsKey, Value: firings.With(t.ID, at)},
	}})
	return d, 0, err
}

func (e *errand) cooling(ctx context.Context, t compile.Trigger) (firings value.Value, left time.Duration, err error) {
	firings, err = e.Store.Slot(ctx, compile.SlotOf(e.morph.ID), firingsKey)
	return firings, e.remains(t.Cooldown, firings.Get(t.ID)), err
}

// remains returns what is left of a pause that began at a time. One that has yet to
// begin is over, since the clock must have been set back.
func (r *Runtime) remains(pause time.Duration, began value.Value) time.Duration {
	ms, known := began.Int()
	if passed := r.Catalog.now().Sub(time.UnixMilli(ms)); known && passed >= 0 && passed < pause {
		return pause - passed
	}
	return 0
}

func (r *Runtime) enqueue(trigger string) (leave func(), isFirst bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isFirst, r.queued[trigger] = !r.queued[trigger], true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.queued, trigger)
	}, isFirst
}

// awaitTurn returns when a trigger may fire, and keeps all others waiting until end.
func (r *Runtime) awaitTurn(ctx context.Context) (end func(), err error) {
	select {
	case r.firing <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	unlock, err := r.Store.Lock(ctx, lastFiringSlot, 20*time.Millisecond)
	end = func() { unlock(); <-r.firing }
	var last value.Value
	if err == nil {
		last, err = r.Store.Slot(ctx, lastFiringSlot, "")
	}
	if err == nil {
		select {
		case <-time.After(r.remains(triggerGap, last)):
			return end, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	end()
	return nil, err
}

// Listen lets triggers hear the bus in a process that does not call [Runtime.Run].
// settle ends that, and returns once those that heard something have fired.
func (r *Runtime) Listen() (settle func()) {
	cancel := r.Bus.Subscribe(r.hear)
	return func() {
		r.Bus.Drain()
		cancel()
		r.busy.Wait()
	}
}
