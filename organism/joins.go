package organism

import (
	"cmp"
	"fmt"
	"slices"
)

// A cell is skipped when a required input gets nothing. So a cell that requires
// inputs from two branches that exclude each other never runs, and the run
// would report success without it. This file refuses such a join.

// A condition is something that must have happened for a cell to run: an edge
// with a guard or on: fail delivered, or a cell that has a fail edge committed.
type condition = *Edge

// maxConditions keeps the analysis linear. A cell remembers those nearest to
// it, which can miss a join but never refuses a sound one.
const maxConditions = 16

func (d *draft) refuseImpossibleJoins() {
	needs := make([][]condition, len(d.Cells))
	for i := range d.Cells {
		cell := &d.Cells[i]
		if d.written[i].opaque {
			continue
		}
		for e := range cell.Edges {
			edge := &cell.Edges[e]
			if !edge.Literal.IsZero() || !d.isOnlyWayIn(cell, e) {
				continue
			}
			brought := needs[edge.From.Cell]
			if edge.Guard != nil || d.Cells[edge.From.Cell].Caught {
				brought = append(slices.Clip(brought), edge)
			}
			if a, b := conflict(needs[i], brought); a != nil {
				d.refuse(ManifestInvalid, d.written[i].node.
					Problem("%s can never run: it needs both %s and %s", cell.ID, d.describe(a), d.describe(b)).
					WithHint("make its inputs optional, or join the branches with coalesce.v1 or a many input"))
				needs[i] = nil
				break
			}
			needs[i] = merge(needs[i], brought)
		}
	}
}

// isOnlyWayIn reports whether the cell is skipped unless this edge delivers.
func (d *draft) isOnlyWayIn(cell *Cell, e int) bool {
	port := cell.Edges[e].Port
	if port < 0 || e > 0 && cell.Edges[e-1].Port == port || e+1 < len(cell.Edges) && cell.Edges[e+1].Port == port {
		return false
	}
	return cell.Inputs[port].Required() || len(cell.Edges) == 1
}

func conflict(these, those []condition) (a, b condition) {
	for _, a := range these {
		for _, b := range those {
			if a.From.Cell == b.From.Cell && (a.OnFail != b.OnFail || a.From == b.From && a.Guard.excludes(b.Guard)) {
				return a, b
			}
		}
	}
	return nil, nil
}

func (g *Guard) excludes(other *Guard) bool {
	switch {
	case g == nil || other == nil:
		return false
	case g.when != nil && other.when != nil:
		return g.when.Excludes(other.when)
	}
	return !g.equals.IsZero() && !other.equals.IsZero() && g.field == other.field && !g.equals.Equal(other.equals)
}

func merge(these, those []condition) []condition {
	merged := those
	for _, c := range these {
		if !slices.Contains(merged, c) {
			merged = append(slices.Clip(merged), c)
		}
	}
	if len(merged) > maxConditions {
		merged = slices.SortedStableFunc(slices.Values(merged), func(a, b condition) int { return cmp.Compare(b.From.Cell, a.From.Cell) })
		merged = merged[:maxConditions]
	}
	return merged
}

func (d *draft) describe(c condition) string {
	switch id := d.Cells[c.From.Cell].ID; {
	case c.OnFail:
		return id + " to fail"
	case c.Guard == nil:
		return id + " to succeed"
	}
	return fmt.Sprintf("%s to pass (%s)", d.EndName(c.From), c.Guard)
}
