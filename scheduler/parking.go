package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
)

// This file is about the requests that have no answer for now.

// pollInterval is how soon a live run learns of a decision made elsewhere.
// One that has long had nothing else to do looks less often.
const pollInterval, idlePollInterval = 20 * time.Millisecond, 200 * time.Millisecond

type parking struct {
	request     *Request
	ifCancelled Answer
}

func (d *driver) park(r *Request, ifCancelled Answer) {
	d.machine.Park(r)
	d.parked = append(d.parked, parking{r, ifCancelled})
	if r.Kind.IsDecision() {
		d.undecided, d.parkedSincePoll = d.undecided+1, true
	}
	if d.Waiting != nil {
		d.Waiting(r)
	}
}

// unpark answers the parked requests for which there now is an answer, and
// reports whether there were any.
func (d *driver) unpark(answerFor func(parking) (Answer, bool)) bool {
	before := len(d.parked)
	d.parked = slices.DeleteFunc(d.parked, func(p parking) bool {
		answer, ok := answerFor(p)
		if ok {
			if p.request.Kind.IsDecision() {
				d.undecided--
			}
			d.answer(p.request, answer)
		}
		return ok
	})
	return len(d.parked) < before
}

// giveUpDoomed cancels the requests whose part of the run will fail whatever
// they get, so that nobody is asked to decide in vain. A write in doubt stays:
// the receipt must not say that it never happened. So does a needed request that
// an interrupt stopped, since its answer may change how the resumed run fails.
func (d *driver) giveUpDoomed(ctx context.Context) bool {
	return d.unpark(func(p parking) (Answer, bool) {
		r := p.request
		interrupted := d.canResume() && ctx.Err() != nil && (d.Gate != nil || !r.Kind.IsDecision())
		stays := r.InDoubt || interrupted && d.machine.Needed(r)
		return p.ifCancelled, !stays && d.machine.Doomed(r)
	})
}

// decision returns what a person has decided about this very request.
func (d *driver) decision(r *Request) (Answer, bool) {
	e := d.decided[r.EffectID]
	if e == nil || !r.Kind.IsDecision() || !r.Matches(e) {
		return Answer{}, false
	}
	answer := e.Answer
	answer.Status = ""
	return answer, true
}

// poll takes in new decisions, and reports whether any was waited for.
func (d *driver) poll(ctx context.Context) bool {
	decisions, err := d.Journal.Decisions(context.WithoutCancel(ctx))
	if err != nil {
		d.fault(err)
	}
	for i := range decisions {
		d.decided[decisions[i].EffectID] = &decisions[i]
	}
	fresh := len(decisions) > 0 || d.parkedSincePoll
	d.polled, d.parkedSincePoll = time.Now(), false
	return fresh && d.takeDecisions()
}

func (d *driver) takeDecisions() bool {
	return d.unpark(func(p parking) (Answer, bool) { return d.decision(p.request) })
}

func (d *driver) awaitsDecisions() bool { return d.Journal != nil && d.undecided > 0 }

// linger waits for a decision for as long as the host expects one, and reports
// whether one came.
func (d *driver) linger(ctx context.Context) bool {
	for rest := pollInterval; d.awaitsDecisions(); rest = min(rest+rest/100, idlePollInterval) {
		stay := ctx.Err() == nil && d.Linger != nil && d.Linger()
		if decided := d.poll(ctx); decided || !stay {
			return decided
		}
		d.Journal.UnlockSlots() // a person may take hours
		time.Sleep(rest)
	}
	return false
}

var notSent = Answer{Status: receipt.StatusCancelled}
