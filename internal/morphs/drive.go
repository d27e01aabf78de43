package morphs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file works a morph for a command or an agent. Each method returns when all
// that follows has happened, with a report of it, which may stand beside an error.
// A morph that is not live is rehearsed: see [Report.Rehearsed].

// A misuse is a request that makes no sense for the morph, so that nothing was done.
type misuse struct{ error }

// reporting does an errand, and compares the morph's screens before and after it.
func (r *Runtime) reporting(ctx context.Context, m *Morph, do func(*errand) error) (*Report, error) {
	s := r.session(m)
	defer s.lendHelper(ctx, m)()
	e := &errand{Runtime: r, morph: m, report: &Report{Morph: m.ID, Rehearsed: !m.IsLive()}}
	// A timer that ran out while no process was there ends now, and not behind the errand's back.
	if err := e.deliver(ctx, input{event: viewtree.Event{Type: viewtree.Tick}}); err != nil {
		return nil, err
	}
	if _, err := e.startFrom(ctx); err != nil {
		return nil, err
	}
	failed := do(e)
	if wrong, isMisuse := errors.AsType[misuse](failed); isMisuse {
		return nil, wrong.error
	}
	after, err := r.view(ctx, e.morph)
	if err != nil {
		return nil, cmp.Or(failed, err)
	}
	e.report.endAt(after)
	return e.report, failed
}

// startFrom makes the screen as it now is the one that the report compares with.
func (e *errand) startFrom(ctx context.Context) (_ *Screen, err error) {
	e.report.Runs = nil
	e.report.before, err = e.session(e.morph).current(ctx, e.morph)
	return e.report.before, err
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
	return r.reportOn(ctx, id, func(e *errand) error { return e.catchUp(ctx) })
}

// catchUp leaves a host the pulses that it has rows for.
func (e *errand) catchUp(ctx context.Context) error {
	screen, err := e.session(e.morph).current(ctx, e.morph)
	if err != nil {
		return err
	}
	isHosted := e.morph.IsLive() && e.session(e.morph).hasHost()
	return e.fetch(ctx, slices.DeleteFunc(slices.Clone(screen.sources), func(source viewtree.Source) bool {
		return isHosted && slices.ContainsFunc(screen.Tree.Pulses, func(p viewtree.Pulse) bool { return p.ID == source.Pulse && p.Status == string(feed.OK) })
	}))
}

// Press works a control as a click would. target is as for [viewtree.Tree.Find].
// with may hold an intent's Values, and a Value, Verb or Column to follow the target.
//
// No person has clicked, so the app is only offered a prompt that the control would
// send, and a call waits for [Runtime.Confirm] as it would on screen.
func (r *Runtime) Press(ctx context.Context, id, target string, with viewtree.Event) (*Report, error) {
	if part := cmp.Or(with.Column, string(with.Verb)); part != "" {
		target += " › " + part
	} else if !with.Value.IsZero() {
		typed, isText := with.Value.Text()
		if !isText {
			typed = with.Value.String()
		}
		target += " › " + typed
	}
	return r.reportOn(ctx, id, func(e *errand) error {
		if err := e.catchUp(ctx); err != nil {
			return err
		}
		screen, err := e.startFrom(ctx)
		if err != nil {
			return err
		}
		event, err := screen.Tree.Find(target)
		if err != nil {
			return misuse{err}
		}
		if event.Values = with.Values; e.morph.IsLive() {
			if _, err := r.admit(e.morph, event); err != nil {
				return err
			}
		}
		return e.deliver(ctx, input{event: event})
	})
}

// SetState gives keys of a morph's state their values. values is an object.
func (r *Runtime) SetState(ctx context.Context, id string, values value.Value) (*Report, error) {
	return r.reportOn(ctx, id, func(e *errand) error {
		return e.deliver(ctx, input{event: viewtree.Event{Type: viewtree.Change, Value: value.Object().With("set", values)}})
	})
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
