package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// gather collects a cell's inputs in m.inputs, and reports whether the cell is
// to run. If delivered is not nil, it marks the edges that brought something.
func (m *Machine) gather(at place, delivered []bool) (runs bool, failure *organism.Failure) {
	cell := at.cell()
	m.inputs = m.inputs[:0]
	lacksOne, hasAny := false, false
	for port, e := 0, 0; port < len(cell.Inputs); port++ {
		input := &cell.Inputs[port]
		m.items = m.items[:0]
		for ; e < len(cell.Edges) && int(cell.Edges[e].Port) == port; e++ {
			before := len(m.items)
			if failure := m.receive(at.frame, &cell.Edges[e], input); failure != nil {
				return true, failure
			}
			if delivered != nil {
				delivered[e] = len(m.items) > before
			}
		}
		v := input.Default
		switch {
		case len(m.items) > 0 && input.Many:
			if v, failure = boundedList("input", input.Name, m.items); failure != nil {
				return true, failure
			}
		case len(m.items) > 0:
			v = m.items[0]
		case input.Many && v.IsZero():
			v = value.List()
		}
		hasAny = hasAny || len(m.items) > 0
		lacksOne = lacksOne || len(m.items) == 0 && input.Required()
		m.inputs = append(m.inputs, member(input.Name, v))
	}
	return !lacksOne && (hasAny || !cell.NeedsDelivery) && at.frame.mayFollow(cell.After), nil
}

// receive adds what one edge brings to m.items.
func (m *Machine) receive(f *frame, edge *organism.Edge, input *organism.Port) *organism.Failure {
	v, err := f.carry(edge)
	switch {
	case err != nil:
		return organism.Failf(organism.ExprFailed, "the edge from %s to %q: %v", f.organism.EndName(edge.From), input.Name, err)
	case v.IsZero():
	case input.Many && (input.Splices(v) || f.bringsMany(edge)):
		for item := range v.Items() {
			m.items = append(m.items, item)
		}
	default:
		m.items = append(m.items, v)
	}
	return nil
}

// carry returns what an edge delivers, which is nothing if it is dead. Its
// producer must have settled.
func (f *frame) carry(edge *organism.Edge) (value.Value, error) {
	if !edge.Literal.IsZero() {
		return edge.Literal, nil
	}
	var v value.Value
	if !edge.OnFail {
		v = f.output(edge.From)
	} else if producer := &f.cells[edge.From.Cell]; producer.status == failed {
		v = producer.details.Failure.Value()
	}
	if v.IsZero() {
		return v, nil
	}
	return edge.Carry(v)
}

func (f *frame) bringsMany(edge *organism.Edge) bool {
	return edge.Literal.IsZero() && !edge.OnFail && edge.Select() == "" && f.organism.Port(edge.From).Many
}

// mayFollow applies a cell's after: none of those cells failed, and not all
// were skipped. So a step never follows work that did not happen, and yet it
// can follow whichever branch was taken.
func (f *frame) mayFollow(after []int32) bool {
	someCommitted := len(after) == 0
	for _, rank := range after {
		if f.cells[rank].status == failed {
			return false
		}
		someCommitted = someCommitted || f.cells[rank].status == committed
	}
	return someCommitted
}

// boundedList refuses a list past the ceiling without first building it.
func boundedList(role, name string, items []value.Value) (value.Value, *organism.Failure) {
	size := 0
	for _, item := range items {
		size += item.Size()
	}
	if size > value.MaxSize {
		return value.Value{}, organism.Failf(organism.BudgetExhausted, "%s %q: %d bytes is %v", role, name, size, value.ErrTooLarge)
	}
	return value.List(items...), nil
}

func checkInputs(ports []organism.Port, inputs organism.Inputs) *organism.Failure {
	for i := range inputs {
		if v := inputs[i].Value; !v.IsZero() {
			if failure := ports[i].Check("input", v); failure != nil {
				return failure
			}
		}
	}
	return nil
}
