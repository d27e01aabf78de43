package scheduler

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// An effect is the machine's side of a request.
type effect struct {
	receipt.Effect
	at      place
	request *Request // until it is answered
	then    listener
	wrote   value.Digest // of the large value that a store or a slot was given
	wokenBy *nest

	state effectState
	// stale marks an effect of the first pass that the second has not reached.
	stale bool
	// overdrawn marks a new effect of the second pass while there are stale ones.
	// Those have spent the budget that this one would need.
	overdrawn bool

	holdsPermits bool
}

// A listener is what a cell does with an answer from the world.
type listener interface{ hear(*Answer) }

type onAnswer func(*Answer)

func (f onAnswer) hear(a *Answer) { f(a) }

type effectState uint8

const (
	unsent effectState = iota
	sent
	answered
)

// ask makes a request. Unless it is cancelled or refused, then gets its answer.
func (m *Machine) ask(at place, r *Request, then listener) {
	r.Path, r.Cell, r.budgets = at.path(), cmp.Or(r.Cell, at.cell()), at.frame.budgets
	if !receipt.IsLarge(r.Body) && r.Kind != receipt.KindTool {
		r.recordedBody = r.Body
	} else if r.bodyDigest = r.Body.Digest(); r.rebuild != nil {
		r.Body = value.Value{}
	}
	e := m.effectPool.get()
	e.EffectID, e.Kind, e.Request, e.RequestDigest = r.EffectID, r.Kind, r.recordedBody, r.bodyDigest
	e.request, r.effect = r, e
	if (r.Kind == receipt.KindStore || r.Kind == receipt.KindSlotWrite) && receipt.IsLarge(r.Data) {
		e.wrote = r.Data.Digest()
	}
	if m.countBytes(at, recordOverhead+len(r.Path)+e.Request.Size()); m.ledger.overrun != nil {
		return
	}
	if same := m.earlier[r.EffectID]; same != nil {
		delete(m.earlier, r.EffectID)
		e = same
	} else {
		e.overdrawn = len(m.earlier) > 0
	}
	e.at, e.then, e.stale = at, then, false
	m.effects = append(m.effects, e)
	m.unanswered++
	switch e.state {
	case unsent:
		m.unsent.push(at, e)
	case answered:
		m.deliver(e)
	case sent:
	}
}

// Next returns the first request in declared order that may go out now, or nil.
// A request is held back while an earlier cell may touch the same slot, or
// while its each has as many items at work as it allows.
func (m *Machine) Next() *Request {
	m.slots.wake(&m.unsent)
	for m.ledger.overrun == nil && !m.unsent.empty() {
		_, e := m.unsent.pop()
		waker := e.wokenBy
		e.wokenBy = nil
		goes := !m.Needed(e.request) || !m.slots.holds(e) && e.takePermits(&m.unsent)
		if waker != nil {
			waker.wakeItem(&m.unsent) // in case e left the permit unused
		}
		if !goes {
			continue
		}
		e.state = sent
		r := e.request
		if r.Body.IsZero() {
			r.Body = r.rebuild()
		}
		return r
	}
	return nil
}

// Park says that a request will have no answer for now, so that it holds up
// no other item of an each. It may still be answered later.
// The receipt says if it is in doubt.
func (m *Machine) Park(r *Request) {
	r.effect.Sent = r.InDoubt
	r.effect.returnPermits(&m.unsent)
}

// putBack undoes Next, for a driver that only wanted to look.
func (m *Machine) putBack(r *Request) {
	if e := r.effect; e.stale {
		delete(m.earlier, e.EffectID)
	} else {
		e.state = unsent
		m.unsent.push(e.at, e)
	}
}

// Answer gives a request its answer, and runs the cells that then become
// ready. It panics if the request has one already.
func (m *Machine) Answer(r *Request, answer Answer) {
	e := r.effect
	if e.state == answered {
		panic("scheduler: " + e.String() + " was answered twice")
	}
	e.Answer, e.state, e.request = normalise(r.Kind, answer), answered, nil
	e.returnPermits(&m.unsent)
	if !e.stale {
		m.deliver(e)
		m.advance()
	}
}

func (m *Machine) deliver(e *effect) {
	then := e.then
	e.then = nil
	m.unanswered--
	m.countAnswer(e)
	switch e.Status {
	case receipt.StatusCancelled:
		m.settle(e.at, cancelled, false)
	case receipt.StatusRefused:
		m.failWith(refusal(e))
	default:
		then.hear(&e.Answer)
	}
}

func refusal(e *effect) *fault {
	who, key := "the run", "budgets."
	f := &fault{at: e.at, path: e.Path, isBudget: true}
	for n := e.at.frame.parent; n != nil; n = n.at.frame.parent {
		if n.path == e.Refusal.Budget {
			f.owner, who, key = n, n.path, "its budget."
		}
	}
	spent := e.Refusal.Spent.Excerpt()
	switch e.Refusal.Limit {
	case organism.LimitTokens:
		spent = "has used " + spent + " tokens, and cannot afford the next call"
	case organism.LimitCost:
		spent = "has spent $" + spent + ", and cannot afford the next call"
	default:
		spent = "has spent its budget of model calls (" + spent + ")"
	}
	f.Failure = recordable(organism.Failf(organism.BudgetExhausted, "%s %s; raise %s%s", who, spent, key, e.Refusal.Limit))
	return f
}

// Keep puts a recorded effect that the machine never handed out into the
// receipt. Only a run that a budget has cut can have such effects, so in any
// other Keep does nothing.
func (m *Machine) Keep(recorded receipt.Effect) {
	wellFormed := recorded.Kind.IsKnown() && min(recorded.Turn, recorded.Attempt, recorded.Call) >= 0 &&
		recorded.Request.IsZero() != recorded.RequestDigest.IsZero() && recorded.OutputDigest.IsZero()
	if e := m.earlier[recorded.EffectID]; wellFormed && m.oneByOne && (e == nil || e.state != answered) {
		recorded.Answer = normalise(recorded.Kind, recorded.Answer)
		m.earlier[recorded.EffectID] = &effect{Effect: recorded, state: answered}
	}
}
