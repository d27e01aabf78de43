package scheduler

import (
	"context"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// ErrSettled is the error for a second answer to what waited for a person.
var ErrSettled = errors.New("it has been settled already")

// A Dispatcher decides what [Run] decides: which requests go out, which the
// budgets refuse, and which wait. It leaves the sending to its caller, and so has
// no goroutine, clock or IO, and can live inside another engine's workflow.
//
// Each request from Next ends in one call of Land, Lose or Return. Whenever none
// is out, the entries so far are all that a new Dispatcher needs to take over.
type Dispatcher struct {
	driver  driver
	life    context.Context
	out     []*Request
	settled map[receipt.EffectID]bool // the decisions that have an answer
}

// NewDispatcher starts a run, or goes on from the entries of earlier ones. It
// uses the host's budgets, prices, limits and listeners, and none of its
// executors or stores.
func NewDispatcher(o *organism.Organism, args value.Value, host Host, past []receipt.Effect) (*Dispatcher, error) {
	p := &Dispatcher{settled: map[receipt.EffectID]bool{}}
	d := &p.driver
	d.Host, d.root, d.machine, d.inFlight = host, o, new(Machine), map[*Request]context.CancelFunc{}
	if err := d.load(args); err != nil {
		return nil, err
	}
	p.life, d.halt = context.WithCancel(context.Background())
	p.note(past)
	d.replay(past)
	return p, d.broken
}

// Next returns the requests that are to go out now. If there are none, and none
// is out, the run has ended or waits.
func (p *Dispatcher) Next() []*Request {
	d := &p.driver
	for {
		if len(d.decided) > 0 {
			d.takeDecisions()
		}
		d.pickRequests(p.life)
		for _, r := range d.starting {
			d.inFlight[r], p.out = nil, append(p.out, r)
		}
		if len(p.out) > 0 || !d.giveUpDoomed(p.life) {
			return slices.Clone(d.starting)
		}
	}
}

// Unneeded returns the requests that are out, and whose answers no longer matter.
func (p *Dispatcher) Unneeded() []*Request {
	d := &p.driver
	if d.setbacks == d.machine.setbacks && p.life.Err() == nil {
		return nil
	}
	d.setbacks = d.machine.setbacks
	return slices.DeleteFunc(slices.Clone(p.out), func(r *Request) bool { return p.life.Err() == nil && d.machine.Needed(r) })
}

// Stop lets nothing more go out, and makes every request unneeded.
func (p *Dispatcher) Stop() { p.driver.halt() }

func (p *Dispatcher) takeBack(r *Request) {
	delete(p.driver.inFlight, r)
	p.out = slices.DeleteFunc(p.out, func(other *Request) bool { return other == r })
}

// Land takes an answer. Its status is cancelled if the call was given up, or if
// a gate must wait for a person.
func (p *Dispatcher) Land(r *Request, answer Answer) {
	d := &p.driver
	p.takeBack(r)
	if wroteSlot(r, answer) {
		d.unsaved = append(d.unsaved, r.Record(answer))
	}
	d.land(landing{r, answer, answer.Status == receipt.StatusCancelled})
}

// Lose says that a request went out and that nobody knows what became of it. As
// after a crash, a write is then in doubt, and all else goes out again; a lost
// model call is charged the most that it could have used.
func (p *Dispatcher) Lose(r *Request) {
	d := &p.driver
	intent := d.intent(r)
	p.Return(r)
	switch {
	case r.Kind == receipt.KindModel:
		d.purse.book(&intent, true)
		d.unsaved = append(d.unsaved, intent, r.Withdrawal())
	case r.Kind == receipt.KindTool && r.Writes():
		d.inDoubt[r.EffectID] = &intent
		d.unsaved = append(d.unsaved, intent)
	}
}

// Return says that a request did not go out after all. Next offers it again.
func (p *Dispatcher) Return(r *Request) {
	p.takeBack(r)
	p.driver.purse.release(r)
	p.driver.deferred = append(p.driver.deferred, r)
}

// Waits returns the requests that only a person can settle.
func (p *Dispatcher) Waits() (waits []*Request) {
	for _, parked := range p.driver.parked {
		if parked.request.NeedsPerson() {
			waits = append(waits, parked.request)
		}
	}
	return waits
}

// CanSettle says why Settle would refuse an entry.
func (p *Dispatcher) CanSettle(entry *receipt.Effect) error {
	d := &p.driver
	if entry.Kind.IsDecision() && d.decided[entry.EffectID] == nil && !p.settled[entry.EffectID] || p.doubtOf(entry) >= 0 {
		return nil
	}
	return ErrSettled
}

// doubtOf returns the place among the parked of the write that an entry is about, or -1.
func (p *Dispatcher) doubtOf(entry *receipt.Effect) int {
	return slices.IndexFunc(p.driver.parked, func(parked parking) bool {
		r := parked.request
		return r.InDoubt && r.EffectID == entry.EffectID && (entry.Status == receipt.StatusWaiting || r.Matches(entry))
	})
}

// Settle takes what a person says: a decision, which may come before its gate is
// reached, or the record or the withdrawal of a write in doubt.
func (p *Dispatcher) Settle(entry receipt.Effect) error {
	d := &p.driver
	if err := p.CanSettle(&entry); err != nil {
		return err
	}
	i := p.doubtOf(&entry)
	if i < 0 {
		d.decided[entry.EffectID] = &entry
		return nil
	}
	r := d.parked[i].request
	if d.parked = slices.Delete(d.parked, i, i+1); entry.Status != receipt.StatusWaiting {
		d.answer(r, entry.Answer)
		return nil
	}
	delete(d.inDoubt, r.EffectID)
	d.unsaved = append(d.unsaved, r.Withdrawal())
	r.effect.Sent = false
	d.machine.putBack(r)
	return nil
}

// Entries returns what has happened since it was last called, as a [Journal] would hold it.
func (p *Dispatcher) Entries() []receipt.Effect {
	entries := p.driver.unsaved
	p.driver.unsaved = nil
	p.note(entries)
	return entries
}

func (p *Dispatcher) note(entries []receipt.Effect) {
	for i := range entries {
		if e := &entries[i]; e.Kind.IsDecision() {
			p.settled[e.EffectID] = true
			delete(p.driver.decided, e.EffectID)
		}
	}
}

// Rebuild returns the receipt of a run from its entries so far.
func Rebuild(o *organism.Organism, header *receipt.Receipt, entries []receipt.Effect) (*receipt.Receipt, error) {
	p, err := NewDispatcher(o, header.Args, Host{Budgets: header.Host.Get("budgets"), Prices: header.Prices()}, entries)
	if err != nil {
		return nil, err
	}
	p.Stop()
	p.Next()
	return p.driver.receipt(), p.driver.broken
}
