package reuse

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

var unknown = scheduler.Answer{Status: receipt.StatusWaiting}

// drive takes a machine as far as it goes on answers that need no call.
func drive(m *scheduler.Machine, answerFor func(*scheduler.Request) scheduler.Answer) {
	for r := m.Next(); r != nil; r = m.Next() {
		if answer := answerFor(r); answer.Status == receipt.StatusWaiting {
			m.Park(r)
		} else {
			m.Answer(r, answer)
		}
	}
}

// Plan lists the steps of a run without taking them. What is never reused it
// supposes to turn out as recorded. whole is false if the list stops at answers
// that cannot be known.
func (d *Redo) Plan(o *organism.Organism, args, budgets value.Value) (steps []Step, whole bool, err error) {
	m, err := scheduler.New(o, args, scheduler.Options{Budgets: budgets})
	if err != nil {
		return nil, false, err
	}
	whole = true
	drive(m, func(r *scheduler.Request) scheduler.Answer {
		if !m.Needed(r) {
			return scheduler.Answer{Status: receipt.StatusCancelled}
		}
		answer, action := d.decide(r)
		if action == Ask && (r.Kind != receipt.KindModel && r.Kind != receipt.KindTool || readsClock(r) || r.Layer) {
			action = Renew
		}
		d.note(r, action, answer)
		switch e := d.from.entries[r.EffectID]; {
		case action != Ask && action != Renew, r.Kind == receipt.KindStore, r.Kind == receipt.KindSlotWrite:
			return answer
		case action == Renew && e.asks(r) && e.succeeded():
			return e.Answer
		}
		whole = false
		return unknown
	})
	return d.Steps(), whole, nil
}
