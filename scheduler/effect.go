package scheduler

import (
	"iter"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Answer is what a request gets.
type Answer = receipt.Answer

// Request asks a driver for one effect.
type Request struct {
	receipt.EffectID
	Kind receipt.Kind
	Cell *organism.Cell
	// Body is the request as JSON, and all that a model may be shown.
	Body value.Value

	Tool *organism.Tool // of a tool call
	// Data is a tool's inputs by port, the value to store or write, or the
	// manifest to spawn.
	Data value.Value

	// IdempotencyKey is the same for every attempt at this effect in this run,
	// and for no other. [Run] sets it on a tool call.
	IdempotencyKey string

	effect  *effect
	rebuild func() value.Value // gives a large Body again, so that none is held while it is queued
}

// Writes reports whether the effect may change the world, so that a call in
// flight must be awaited.
func (r *Request) Writes() bool {
	return r.Kind == receipt.KindSlotWrite || r.Kind == receipt.KindTool && !r.Tool.ReadOnly
}

// Budgets yields each limit on model calls that covers the request, from the
// inside out, with the path of the cell that owns it. The root's path is "".
func (r *Request) Budgets() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		f := r.effect.at.frame
		for ; f.parent != nil; f = f.parent.at.frame {
			if limit := f.parent.maxAgentCalls(); limit >= 0 && !yield(f.parent.path, limit) {
				return
			}
		}
		yield("", f.organism.Budgets.MaxAgentCalls)
	}
}

// An effect is the machine's side of a request.
type effect struct {
	receipt.Effect
	at      place
	state   effectState
	request *Request     // until it is answered
	then    func(Answer) // what the cell does with an answer from the world
	wrote   value.Digest // of the large value that a store or a slot was given

	// stale marks an effect of the first pass that the second has not reached.
	stale bool
	// overdrawn marks a new effect of the second pass while there are stale ones.
	// Those have spent the budget that this one would need.
	overdrawn bool

	holdsPermits bool
	wokenBy      *nest
}

type effectState uint8

const (
	unsent effectState = iota
	sent
	answered
)

// ask makes a request. Unless it is cancelled or refused, then gets its answer.
func (m *Machine) ask(at place, r *Request, then func(Answer)) {
	r.Path, r.Cell = at.path(), at.cell()
	e := &effect{Effect: receipt.Effect{EffectID: r.EffectID, Kind: r.Kind, Request: r.Body}, request: r}
	r.effect = e
	if receipt.IsLarge(r.Body) || r.Kind == receipt.KindTool {
		e.Request, e.RequestDigest = value.Value{}, r.Body.Digest()
		if r.rebuild != nil {
			r.Body = value.Value{}
		}
	}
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
func (m *Machine) Park(r *Request) { r.effect.returnPermits(&m.unsent) }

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

// normalise keeps only the fields that go together, and turns an output that
// no receipt could hold into an error.
func normalise(kind receipt.Kind, a Answer) Answer {
	switch a.Status {
	case receipt.StatusCancelled:
		return Answer{Status: a.Status, Sent: a.Sent && kind.IsAgentCall()}
	case receipt.StatusRefused:
		return Answer{Status: a.Status, Budget: a.Budget, Spent: a.Spent}
	}
	failure := a.Error
	if err := a.Output.Check(); failure == nil && err != nil {
		failure = organism.Failf(organism.CodeOf(err, organism.EffectUnparseable), "the answer: %v", err)
	}
	if failure == nil && a.Output.IsZero() && (kind.IsAgentCall() || kind == receipt.KindTool) {
		failure = organism.Failf(organism.EffectUnparseable, "the answer is empty")
	}
	if failure != nil {
		return Answer{Error: recordable(failure), Executor: validText(a.Executor)}
	}
	if kind != receipt.KindGate {
		a.Note = ""
	}
	switch {
	case kind == receipt.KindStore || kind == receipt.KindSlotWrite:
		a.Output = value.Value{}
	case kind == receipt.KindHas:
		a.Output = value.Bool(a.Output.Equal(value.Bool(true)))
	case kind == receipt.KindSpawn && a.Output.Kind() != value.KindObject:
		a.Output = value.Object()
	}
	return Answer{Output: a.Output, Note: validText(a.Note), Executor: validText(a.Executor)}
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
		then(e.Answer)
	}
}

func refusal(e *effect) *fault {
	f := &fault{at: e.at, path: e.Path, isBudget: true}
	f.Failure = organism.Failf(organism.BudgetExhausted, "the run has spent its budget of model calls (%d); raise budgets.maxAgentCalls", e.Spent)
	for n := e.at.frame.parent; n != nil; n = n.at.frame.parent {
		if n.path == e.Budget {
			f.owner = n
			f.Failure = organism.Failf(organism.BudgetExhausted, "%s has spent its budget of model calls (%d); raise its budget.maxAgentCalls", n.path, e.Spent)
		}
	}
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
