package morphs

import (
	"context"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// An errand does all that follows from one event: the calls, the fetches and the
// triggers, and then what follows from those.
type errand struct {
	*Runtime
	morph *Morph
	tab   string
	// report is nil if nobody waits for the errand. Otherwise it fetches for itself
	// what the host would fetch in its own time.
	report *Report
	// fired keeps triggers that cause each other from going on for ever.
	fired []string
}

// later follows an event up in the background. The event's own effects on the app
// are not its business.
func (e *errand) later(d done) {
	if len(d.Raised)+len(d.moved) > 0 || len(forApp(d.Effects)) < len(d.Effects) {
		e.background(e.morph, func(ctx context.Context) error { return e.followUp(ctx, d) })
	}
}

// deliver runs an event and all that follows from it.
func (e *errand) deliver(ctx context.Context, in input) error {
	d, err := e.session(e.morph).take(ctx, e.morph, in)
	if e.note(d); err != nil {
		return err
	}
	return e.followUp(ctx, d)
}

// note passes on what an outcome asks of the app.
func (e *errand) note(d done) {
	effects := forApp(d.Effects)
	if e.report != nil {
		if e.report.Effects = append(e.report.Effects, effects...); d.run != "" {
			e.report.Runs = append(e.report.Runs, d.run)
		}
	}
	if len(effects) > 0 && e.morph.IsLive() {
		for i := range effects {
			effects[i] = offered(effects[i])
		}
		e.publish(Update{Morph: e.morph, Effects: effects, Tab: e.tab})
	}
}

// offered leaves it to the user to send a prompt, since no person asked for it.
func offered(e viewtree.Effect) viewtree.Effect {
	if e.Stage != nil {
		e.Stage = &viewtree.Stage{Text: e.Stage.Text, Offer: true}
	}
	if e.Run != nil {
		e.Desk, e.Run = &e.Run.Desk, nil
	}
	return e
}

func (e *errand) followUp(ctx context.Context, d done) (err error) {
	refresh := false
	for _, effect := range d.Effects {
		if refresh = refresh || effect.Refresh; effect.Call != nil {
			err = errors.Join(err, e.call(ctx, *effect.Call, len(d.Fired) > 0))
		}
	}
	switch s := e.session(e.morph); {
	case e.report == nil && s.hosted.Load():
		if refresh {
			s.feed.refresh()
		}
		e.stir()
	case refresh:
		err = errors.Join(err, e.fetchAll(ctx))
	default:
		err = errors.Join(err, e.fetch(ctx, slices.Clone(d.moved)))
	}
	for _, raised := range d.Raised {
		e.announce(e.morph, raised)
		err = errors.Join(err, e.signal(ctx, raised))
	}
	return err
}
