package roster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Casting is what a roster makes of one organism before it runs.
type Casting struct {
	Prices   receipt.Prices // of the executors that the run may use
	Warnings []string
}

// Cast checks that every model cell has an executor that can serve it.
func (r *Roster) Cast(ctx context.Context, o *organism.Organism, budgets organism.Budgets) (Casting, error) {
	c := &caster{Roster: r, casting: Casting{Prices: receipt.Prices{}}, used: map[int]bool{}, capped: budgets.Allowance.Cost != organism.NoLimit}
	for cell := range o.AllCells() {
		c.capped = c.capped || cell.Child != nil && cell.Child.Allowance.Cost != organism.NoLimit
		if cell.Kind == organism.KindSpawn { // which may bring any route
			c.used[r.usable(organism.Route{})] = true
			for _, e := range r.Executors {
				c.price(e.Name)
			}
		} else if r.IsLive() && r.serves(cell) {
			c.checkCell(cell)
		}
	}
	for i := range r.Executors {
		if c.used[i] {
			c.checkExecutor(ctx, &r.Executors[i])
		}
	}
	if c.capped && r.Responses != nil {
		c.casting.Prices[view.Scripted] = receipt.Price{}
	}
	return c.casting, errors.Join(c.problems...)
}

// Unanswered returns the first cell that calls a model if the roster is empty, or else nil.
func (r *Roster) Unanswered(o *organism.Organism) *organism.Cell {
	if !r.IsEmpty() {
		return nil
	}
	for cell := range o.AllCells() {
		if r.serves(cell) {
			return cell
		}
	}
	return nil
}

// serves reports whether a cell makes model calls that are for this roster.
func (r *Roster) serves(cell *organism.Cell) bool {
	return cell.Model != nil && cell.Kind != organism.KindGate && (r.leaves == nil || !r.leaves(cell.Model.Route))
}

type caster struct {
	*Roster
	casting  Casting
	problems []error
	used     map[int]bool // by place among the executors
	capped   bool         // some budget is of money
}

func (c *caster) warn(format string, args ...any) {
	c.casting.Warnings = append(c.casting.Warnings, fmt.Sprintf(format, args...))
}

func (c *caster) checkCell(cell *organism.Cell) {
	i := c.usable(cell.Model.Route)
	e := &c.Executors[i]
	c.used[i] = true
	if lost := c.lostRoute(cell); lost != nil && i >= c.chosen {
		c.problems = append(c.problems, lost)
	} else if lost != nil {
		c.warn("%v, so %s will answer", lost, e.Name)
	}
	if e.Client != nil && c.Unusable(e) == nil { // which is said once, of the executor
		if err := e.Client.Check(cell.Model); err != nil {
			c.problems = append(c.problems, fmt.Errorf("%s: %s cannot serve this cell: %w", cell.ID, e, err))
		}
	}
}

func (c *caster) lostRoute(cell *organism.Cell) error {
	route := cell.Model.Route
	if route == (organism.Route{}) || c.routed(route) >= 0 {
		return nil
	}
	var names []string
	for _, e := range c.Executors {
		if !slices.Contains(names, e.String()) {
			names = append(names, e.String())
		}
	}
	return fmt.Errorf("%s: its route %s names none of the executors (%s)", cell.ID, cell.Model.Fixed.Route, strings.Join(names, ", "))
}

func (c *caster) checkExecutor(ctx context.Context, e *config.Executor) {
	c.problems = append(c.problems, c.Unusable(e))
	if e.Agent != nil {
		c.problems = append(c.problems, e.Probe(ctx))
	}
	switch priced := c.price(e.Name); {
	case priced || !c.capped:
	case e.Agent != nil:
		c.casting.Prices[e.Name] = receipt.Price{}
		c.warn("%s has no price, so maxCostUsd counts only the cost that it reports", e.Name)
	default:
		c.problems = append(c.problems, fmt.Errorf(
			"%s has no price, so maxCostUsd cannot be kept; in %s, add prices: {%s: {input: DOLLARS, output: DOLLARS}} for a million tokens",
			e, config.FileName, e.Name))
	}
}

// price copies an executor's price into the casting, if it has one.
func (c *caster) price(name string) (known bool) {
	price, known := c.Prices[name]
	if known {
		c.casting.Prices[name] = price
	}
	return known
}
