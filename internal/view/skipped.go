package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

func (r *Run) whySkipped(c *Cell) string {
	wired, fed := make([]bool, len(c.cell.Inputs)), make([]bool, len(c.cell.Inputs))
	for e, edge := range c.cell.Edges {
		wired[edge.Port], fed[edge.Port] = true, fed[edge.Port] || c.delivered[e]
	}
	lacking := func(port int) string {
		name := c.cell.Inputs[port].Name
		if !wired[port] {
			return "nothing is wired to " + name
		}
		e := slices.IndexFunc(c.cell.Edges, func(edge organism.Edge) bool { return int(edge.Port) == port })
		return name + " got nothing: " + r.whyDead(c, &c.cell.Edges[e])
	}
	for port := range c.cell.Inputs {
		if !fed[port] && c.cell.Inputs[port].Required() {
			return lacking(port)
		}
	}
	if c.cell.NeedsDelivery && !slices.Contains(fed, true) {
		return "no input got a value; " + lacking(max(0, slices.Index(wired, true)))
	}
	var before []string
	for _, rank := range c.cell.After {
		id := c.organism.Cells[rank].ID
		before = append(before, fmt.Sprintf("%s (%s)", id, r.byPath[c.prefix()+id].Status))
	}
	return "it comes after " + strings.Join(before, ", ")
}

func (r *Run) whyDead(c *Cell, edge *organism.Edge) string {
	if !edge.Literal.IsZero() {
		return "its literal list is empty"
	}
	id, end := c.organism.Cells[edge.From.Cell].ID, c.organism.EndName(edge.From)
	producer, port := r.byPath[c.prefix()+id], c.organism.Port(edge.From).Name
	emitted := producer.Outputs.Get(port)
	switch {
	case edge.OnFail && producer.Status != receipt.StatusFailed:
		return id + " did not fail"
	case producer.Status == receipt.StatusFailed && !edge.OnFail:
		return id + " failed"
	case producer.Status == receipt.StatusSkipped:
		return id + " was skipped"
	case emitted.IsZero() && producer.OutputDigests.Get(port).IsZero() && !edge.OnFail:
		return end + " was not emitted"
	case edge.Guard != nil && !emitted.IsZero():
		return fmt.Sprintf("%s is %s, and the guard is %s", end, emitted.Excerpt(), edge.Guard)
	case edge.Guard != nil:
		return fmt.Sprintf("%s did not pass the guard %s", end, edge.Guard)
	}
	return end + " gave an empty list"
}
