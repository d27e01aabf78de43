package view

import (
	"cmp"
	"container/heap"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Clock says when things happened in a run, which its receipt does not.
type Clock struct {
	Started time.Time
	// Of returns when a request went out and when it was answered; either may be zero.
	Of func(receipt.EffectID) (asked, answered time.Time)
	// Now is zero unless a process is driving the run.
	Now time.Time
}

// Playback is a run played again, with its answers in the order in which they
// came. If that is not known, each takes one tick from when it could be asked for.
type Playback struct {
	Timed  bool
	Length time.Duration // until the last answer, or until now; in ticks if there are no times
	Steps  []Step
	Calls  []*Call // as they were asked for
	// Critical is the chain of calls that each had to wait for the one before,
	// and that ends with the run.
	Critical []*Call

	cells map[*Cell]*Course
	calls map[receipt.EffectID]*Call
}

// A Step is one thing that the scheduler did or took in.
type Step struct {
	Cell    *Cell
	Answer  *Call // that came, if any
	Settles bool  // and otherwise the cell starts, or takes the answer and goes on
	At      time.Duration
}

// A Course is the way of a cell, or of a call, through a playback.
type Course struct {
	From, To   int // steps, counted from 1; To is 0 until it has settled
	Start, End time.Duration
	// Status is set for one that a live run is working on, or about to.
	Status receipt.Status
}

// Took returns the time from start to end.
func (c *Course) Took() time.Duration { return c.End - c.Start }

// A Call is an effect in a playback.
type Call struct {
	Course
	Cell       *Cell
	Effect     *Effect
	IsCritical bool

	cause   *Call // whose answer led to it
	wentOut bool  // as far as the clock knows
}

// Of returns the course of a cell, which is zero if the playback never came to it.
func (p *Playback) Of(c *Cell) *Course { return cmp.Or(p.cells[c], new(Course)) }

// Call returns the call of an effect, or nil.
func (p *Playback) Call(id receipt.EffectID) *Call { return p.calls[id] }

// Play feeds the answers of a run that was verified to a new machine. clock may be zero.
func (r *Run) Play(clock Clock) *Playback {
	p := &player{
		Playback: Playback{cells: make(map[*Cell]*Course, len(r.Cells)), calls: map[receipt.EffectID]*Call{}},
		run:      r, clock: clock, answers: map[receipt.EffectID]*receipt.Effect{},
	}
	if r.root == nil {
		return &p.Playback
	}
	for i := range r.Receipt.Effects {
		e := &r.Receipt.Effects[i]
		if p.answers[e.EffectID] = e; clock.Of != nil && !p.Timed {
			asked, answered := clock.Of(e.EffectID)
			p.Timed = !asked.IsZero() || !answered.IsZero() || e.Status == receipt.StatusWaiting && !clock.Now.IsZero()
		}
	}
	for _, cell := range r.Cells {
		for i := range cell.Effects {
			p.calls[cell.Effects[i].ID] = &Call{Cell: cell, Effect: &cell.Effects[i]}
		}
	}
	machine, err := scheduler.New(r.root, r.Receipt.Args, scheduler.Options{Budgets: r.Receipt.Host.Get("budgets"), Prices: r.Receipt.Prices(), Trace: p.note})
	if err != nil { // it took the same for the replay
		return &p.Playback
	}
	for p.ask(machine); len(p.out) > 0; p.ask(machine) {
		p.answer(machine)
	}
	p.leaveOpen()
	p.findCriticalPath()
	return &p.Playback
}

type player struct {
	Playback
	run     *Run
	clock   Clock
	answers map[receipt.EffectID]*receipt.Effect

	out   flights
	asked int
	last  *Call // to be answered
}

func (p *player) note(e scheduler.Event) {
	cell := p.run.byPath[e.Path]
	course := p.cells[cell]
	if cell == nil || course != nil && (e.Status == "" || course.To > 0) {
		return // of a machine that was cut, and started over
	}
	if last := len(p.Steps) - 1; last < 0 || p.Steps[last].Cell != cell {
		p.Steps = append(p.Steps, Step{Cell: cell, At: p.Length})
	}
	if course == nil {
		course = &Course{From: len(p.Steps), Start: p.Length}
		p.cells[cell] = course
	}
	if e.Status != "" {
		course.To, course.End, p.Steps[len(p.Steps)-1].Settles = len(p.Steps), p.Length, true
	}
}

func (p *player) ask(machine *scheduler.Machine) {
	for request := machine.Next(); request != nil; request = machine.Next() {
		call := p.calls[request.EffectID]
		if call == nil { // past a cut
			call = new(Call)
		} else {
			p.Calls = append(p.Calls, call)
		}
		if call.From, call.cause = p.Of(call.Cell).From, p.last; p.last != nil {
			call.From = max(call.From, p.last.To)
		}
		p.time(call, request.EffectID)
		if e := p.answers[request.EffectID]; e == nil || e.Status == receipt.StatusWaiting {
			machine.Park(request)
		} else {
			p.asked++
			heap.Push(&p.out, flight{request, call, p.asked})
		}
	}
}

func (p *player) time(call *Call, id receipt.EffectID) {
	if call.Start, call.End = p.Length, p.Length+1; !p.Timed {
		return
	}
	asked, answered := p.clock.Of(id)
	if call.wentOut = !asked.IsZero(); !call.wentOut {
		asked = answered
	}
	call.Start = max(call.Start, asked.Sub(p.clock.Started))
	call.End = max(call.Start, answered.Sub(p.clock.Started))
}

func (p *player) answer(machine *scheduler.Machine) {
	next, _ := heap.Pop(&p.out).(flight)
	call, answer := next.call, p.answers[next.request.EffectID].Answer
	if large, ok := p.run.large[next.request.EffectID]; ok {
		answer.Output = large
	}
	if p.Length = call.End; call.Cell != nil {
		p.Steps = append(p.Steps, Step{Cell: call.Cell, Answer: call, At: call.End})
		call.To, p.last = len(p.Steps), call
	}
	machine.Answer(next.request, answer)
}

// leaveOpen draws out to the end whatever has not settled, and says what a live
// run is doing about it.
func (p *player) leaveOpen() {
	isLive, someOut := !p.clock.Now.IsZero(), false
	open := slices.DeleteFunc(slices.Clone(p.Calls), func(c *Call) bool { return c.To > 0 })
	for _, call := range open {
		p.Length = max(p.Length, call.End)
		someOut = someOut || call.wentOut && !call.Effect.Kind.IsDecision()
	}
	if isLive && p.Timed && len(open) > 0 {
		p.Length = max(p.Length, p.clock.Now.Sub(p.clock.Started))
	}
	for _, course := range p.cells {
		if course.To == 0 {
			course.End = p.Length
		}
	}
	for _, call := range open {
		if call.End = p.Length; !isLive || call.Effect.Kind.IsDecision() {
			continue
		}
		// That a read has gone out is saved only with the next answer.
		if call.Status = StatusRunning; someOut && !call.wentOut {
			call.Status, call.Start = StatusQueued, call.End
		}
		for cell := call.Cell; cell != nil; cell = p.run.parentOf(cell.prefix()) {
			if course := p.Of(cell); course.Status != StatusRunning {
				course.Status = call.Status
			}
		}
	}
}

func (p *player) findCriticalPath() {
	var last *Call
	endingAt := map[time.Duration]*Call{}
	for _, call := range p.Calls {
		if call.To > 0 {
			endingAt[call.End] = call
		}
		if last == nil || cmp.Or(cmp.Compare(call.End, last.End), cmp.Compare(call.Took(), last.Took())) > 0 {
			last = call
		}
	}
	for call := last; call != nil && !call.IsCritical; {
		call.IsCritical, p.Critical = true, append(p.Critical, call)
		// A call that was ready, and yet went out only when another ended, waited for its place.
		if other := endingAt[call.Start]; other != nil && other != call && (call.cause == nil || call.cause.End < call.Start) {
			call = other
		} else {
			call = call.cause
		}
	}
	slices.Reverse(p.Critical)
}

type flight struct {
	request *scheduler.Request
	call    *Call
	order   int
}

// flights is a heap of the requests that are out, by when they are answered.
type flights []flight

func (f flights) Len() int      { return len(f) }
func (f flights) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f flights) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(f[i].call.End, f[j].call.End), f[i].order-f[j].order) < 0
}

func (f *flights) Push(item any) {
	added, _ := item.(flight)
	*f = append(*f, added)
}

func (f *flights) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
