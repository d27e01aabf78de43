package scheduler

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// gather collects a cell's inputs in m.inputs, and reports whether the cell is
// to run. If delivered is not nil, it marks the edges that brought something.
//
// An error in a guard always fails the cell, since nobody can say whether it
// should have run. Other failures count only if it is to run.
func (m *Machine) gather(at place, delivered []bool) (runs bool, failure *organism.Failure) {
	cell := at.cell()
	m.inputs = m.inputs[:0]
	lacksOne, hasAny := false, false
	for port, e := 0, 0; port < len(cell.Inputs); port++ {
		input := &cell.Inputs[port]
		m.items = m.items[:0]
		for ; e < len(cell.Edges) && int(cell.Edges[e].Port) == port; e++ {
			edge, before := &cell.Edges[e], len(m.items)
			v, err := at.frame.passed(edge)
			if err != nil {
				return true, at.frame.edgeFailure("guard", edge, input, err)
			}
			if !v.IsZero() {
				if unfit := m.receive(at.frame, edge, input, v); failure == nil {
					failure = unfit
				}
			}
			if delivered != nil {
				delivered[e] = len(m.items) > before
			}
		}
		v, tooLarge := portValue(input, m.items)
		if failure == nil {
			failure = tooLarge
		}
		hasAny = hasAny || len(m.items) > 0
		lacksOne = lacksOne || len(m.items) == 0 && input.Required()
		gathered := extend(&m.inputs)
		gathered.Name, gathered.Value = input.Name, v
	}
	return !lacksOne && (hasAny || !cell.NeedsDelivery) && at.frame.mayFollow(cell.After), failure
}

// portValue returns what a port holds when the items were delivered to it.
func portValue(input *organism.Port, items []value.Value) (value.Value, *organism.Failure) {
	switch {
	case input.Many && (len(items) > 0 || input.Default.IsZero()):
		return boundedList("input", input.Name, items)
	case len(items) > 0:
		return items[0], nil
	}
	return input.Default, nil
}

// receive adds to m.items what an edge makes of a value that has passed.
func (m *Machine) receive(f *frame, edge *organism.Edge, input *organism.Port, v value.Value) *organism.Failure {
	v, err := edge.Project(v)
	switch {
	case err != nil:
		m.items = append(m.items, value.Value{}) // it still counts as a delivery
		return f.edgeFailure("select", edge, input, err)
	case input.Many && (input.Splices(v) || f.bringsMany(edge)):
		m.items = slices.AppendSeq(m.items, v.Items())
	default:
		m.items = append(m.items, v)
	}
	return nil
}

func (f *frame) edgeFailure(part string, edge *organism.Edge, input *organism.Port, err error) *organism.Failure {
	return organism.Failf(organism.ExprFailed, "the %s from %s to %q: %v", part, f.organism.EndName(edge.From), input.Name, err)
}

// passed returns what enters an edge and passes its guard: nothing if the edge
// is dead. Its producer must have settled.
func (f *frame) passed(edge *organism.Edge) (value.Value, error) {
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
	if passes, err := edge.Passes(v); !passes {
		return value.Value{}, err
	}
	return v, nil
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
