package scheduler

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A frame is one run of one organism: the root, an embedded organism, a round
// or an item.
type frame struct {
	organism *organism.Organism
	parent   *nest   // nil for the root
	order    []int32 // for each frame above: the rank of the cell, then the round or item
	prefix   string  // of the paths of its cells

	// These three are set while the frame is open.
	cells     []cellState
	ports     []value.Member // the outputs of all its cells
	openIndex int            // in Machine.open

	budgets *cover

	unsettled int
	fault     *fault // the first in declared order that nothing in the frame catches
	cancelled bool   // some cell was

	claims [][]*claim // on slots, by rank; the last is that of frameEnd
	permit permit
}

type cellState struct {
	waits   int32 // for producers that have not settled
	status  status
	work    int64
	details *receipt.Details
}

type status uint8

const (
	_ status = iota // its turn has not come
	// abandoned is a cell downstream of one that was cancelled, or that failed
	// and was not caught. It settles without running, and has no record.
	abandoned
	running
	committed
	skipped
	failed
	cancelled
)

func (s status) recorded() receipt.Status {
	return [...]receipt.Status{
		running: receipt.StatusWaiting, committed: receipt.StatusCommitted, skipped: receipt.StatusSkipped,
		failed: receipt.StatusFailed, cancelled: receipt.StatusCancelled,
	}[s]
}

func (s *cellState) detail() *receipt.Details {
	if s.details == nil {
		s.details = new(receipt.Details)
	}
	return s.details
}

func (f *frame) depth() int64 { return int64(len(f.order) / 2) }

// index returns the frame's round or item.
func (f *frame) index() int { return int(f.order[len(f.order)-1]) }

func (f *frame) port(end organism.End) *value.Value {
	return &f.ports[f.organism.Cells[end.Cell].FirstOutput+end.Port].Value
}

// output returns what a port has emitted, which is nothing unless its cell committed.
func (f *frame) output(end organism.End) value.Value {
	if f.cells[end.Cell].status != committed {
		return value.Value{}
	}
	return *f.port(end)
}

// appendOutputs appends the frame's interface outputs, absent ones included.
func (f *frame) appendOutputs(outputs []value.Member) []value.Member {
	for _, binding := range f.organism.Outputs {
		outputs = append(outputs, member(binding.Name, f.output(binding.End)))
	}
	return outputs
}

// outputs returns the cell's own part of the frame's ports.
func (p place) outputs() []value.Member {
	cell := p.cell()
	return p.frame.ports[cell.FirstOutput:][:len(cell.Outputs):len(cell.Outputs)]
}

// emit sets an output that the cell will commit, if it has such a port.
func (p place) emit(name string, v value.Value) {
	if i := organism.PortIndex(p.cell().Outputs, name); i >= 0 {
		p.outputs()[i].Value = v
	}
}

func (m *Machine) openFrame(f *frame) {
	cells := f.organism.Cells
	f.cells, f.ports = slices.Grow(f.cells, len(cells))[:len(cells)], make([]value.Member, f.organism.Ports)
	f.unsettled, f.openIndex = len(cells), len(m.open)
	m.open = append(m.open, f)
	for i := range cells {
		if f.cells[i].waits = cells[i].Waits; cells[i].Waits == 0 {
			m.ready.push(place{f, int32(i)}, struct{}{})
		}
	}
	m.slots.claimFrame(f)
}

// commit checks the outputs that a cell has emitted, and settles it.
func (m *Machine) commit(at place) {
	ports, outputs, role := at.cell().Outputs, at.outputs(), "output"
	if at.cell().Kind == organism.KindInput {
		role = "argument"
	}
	for i := range outputs {
		outputs[i].Name = ports[i].Name
		if v := outputs[i].Value; !v.IsZero() {
			if failure := ports[i].Check(role, v); failure != nil {
				m.fail(at, failure)
				return
			}
		}
	}
	m.settle(at, committed, true)
}

// settle gives a cell its last status. Its consumers may start if it releases
// them, and are abandoned otherwise.
func (m *Machine) settle(at place, status status, releases bool) {
	f, state := at.frame, at.state()
	state.status = status
	if status != committed {
		clear(at.outputs())
	}
	f.cancelled = f.cancelled || status == cancelled
	m.countRecord(at)
	m.traceSettled(at)
	if m.ledger.overrun != nil {
		return
	}
	m.slots.release(f, at.rank)
	for _, rank := range at.cell().Next {
		next := &f.cells[rank]
		if !releases {
			next.status = abandoned
		}
		m.slots.narrow(place{f, rank})
		if next.waits--; next.waits == 0 {
			m.ready.push(place{f, rank}, struct{}{})
		}
	}
	f.unsettled--
	m.closeIfSettled(f)
}

func (m *Machine) traceSettled(at place) {
	state := at.state()
	if m.options.Trace == nil || state.status == abandoned || state.status == skipped {
		return
	}
	event := Event{
		Path: at.path(), Organism: at.frame.organism, Cell: at.cell(), Status: state.status.recorded(),
		Outputs: slices.Clone(at.outputs()),
	}
	if state.details != nil {
		event.Failure = state.details.Failure
	}
	m.options.Trace(event)
}

// closeIfSettled hands a child's outputs to its parent, and keeps no more of
// the child than its records. The root stays open for the receipt.
func (m *Machine) closeIfSettled(f *frame) {
	if f.unsettled > 0 {
		return
	}
	if f.parent == nil {
		m.countBytes(place{f, frameEnd}, sizeOf(f.appendOutputs(make([]value.Member, 0, 4))))
		return
	}
	outputs := f.appendOutputs(make([]value.Member, 0, len(f.organism.Outputs)))
	if cap(m.records)-len(m.records) < len(f.cells) { // append would grow a long list by a quarter at a time
		m.records = slices.Grow(m.records, len(m.records)+len(f.cells))
	}
	m.records = f.appendRecords(m.records, nil)
	for i := range f.ports {
		if receipt.IsLarge(f.ports[i].Value) {
			f.ports[i].Value = value.Value{} // the records share this array
		}
	}
	m.slots.release(f, int32(len(f.cells)))
	last := m.open[len(m.open)-1]
	last.openIndex = f.openIndex
	m.open[f.openIndex], m.open = last, m.open[:len(m.open)-1]
	f.cells, f.ports, f.claims = nil, nil, nil
	m.childClosed(f, outputs)
}

func sizeOf(members []value.Member) int {
	size := 0
	for i := range members {
		size += members[i].Value.Size()
	}
	return size
}
