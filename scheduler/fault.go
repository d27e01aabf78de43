package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
)

// A fault is a failure on its way up from the cell where it began.
type fault struct {
	*organism.Failure
	at   place
	path string

	// A spent budget cannot be caught below the cell that owns it. The root's
	// has no owner, and so is never caught.
	isBudget bool
	owner    *nest
}

// first returns the fault that began earlier in declared order.
func first(f, g *fault) *fault {
	if f == nil || g.at.before(f.at) {
		return g
	}
	return f
}

func (m *Machine) fail(at place, failure *organism.Failure) {
	m.failWith(&fault{Failure: recordable(failure), at: at, path: at.path()})
}

func (m *Machine) failWith(f *fault) {
	caught := f.at.cell().Caught && !f.isBudget
	if !caught {
		m.raise(f)
	}
	f.at.state().detail().Failure = f.Failure
	m.settle(f.at, failed, caught)
}

// raise dooms everything that the fault will bring down, up to the cell that
// catches it. Those frames and cells settle only once the requests in them are
// answered, but the driver can tell at once which ones to cancel.
func (m *Machine) raise(f *fault) {
	m.setbacks++
	catchable := !f.isBudget
	for frame := f.at.frame; ; {
		frame.fault = first(frame.fault, f)
		n := frame.parent
		if n == nil {
			return
		}
		catchable = catchable || f.owner == n
		if catchable && n.survives(f, frame) {
			return
		}
		n.fault = first(n.fault, f)
		if catchable && n.at.cell().Caught {
			return
		}
		n.escaped = first(n.escaped, f)
		frame = n.at.frame
	}
}

// doom returns the earliest fault that brings down something around the place,
// or nil.
func (p place) doom() *fault {
	var earliest *fault
	for frame := p.frame; ; frame = frame.parent.at.frame {
		if frame.fault != nil {
			earliest = first(earliest, frame.fault)
		}
		if frame.parent == nil {
			return earliest
		}
		if frame.parent.fault != nil {
			earliest = first(earliest, frame.parent.fault)
		}
	}
}

// Doomed reports whether the run, or the part of it that made the request, is
// certain to fail. Only then may a driver answer "cancelled".
func (m *Machine) Doomed(r *Request) bool { return m.oneByOne || r.effect.at.doom() != nil }

// Needed reports whether the answer to a request could still change the result.
//
// A doomed request is needed if it comes before the failure in declared order,
// because a failure of its own would take precedence. A driver that cancels
// only what is not needed thus reports the same failure whatever the timing.
func (m *Machine) Needed(r *Request) bool {
	e := r.effect
	if e.stale || e.overdrawn {
		return e.stale && m.ledger.overrun == nil
	}
	doom := e.at.doom()
	return doom == nil || e.at.before(doom.at)
}
