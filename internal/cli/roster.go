package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A roster is everything that may answer a model call, and the rule for who does.
type roster struct {
	responses *script.Responses // or nil
	executors []config.Executor // those of the flags, and then those of the config
	fromFlags int
	box       *toolbox
	roles     map[string]int // by preset, the place of a pipeline's executor
	// leaves, unless it is nil, says which routes are for the workers of another task queue.
	leaves func(organism.Route) bool
}

// routed returns the place of the executor that a route asks for, or -1.
func (r *roster) routed(route organism.Route) int {
	if i, isRole := r.roles[route.Preset]; isRole {
		return i
	}
	if i := slices.IndexFunc(r.executors, func(e config.Executor) bool { return e.Serves(route) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.executors, func(e config.Executor) bool { return e.Offers(route) })
}

// usable returns the place of the executor for a route, or -1 if there is none.
// A run with scripted answers stays offline unless a flag names an executor too.
func (r *roster) usable(route organism.Route) int {
	if len(r.executors) == 0 || r.responses != nil && r.fromFlags == 0 {
		return -1
	}
	return max(0, r.routed(route))
}

// pick returns the executor for a request, or nil for scripted answers. Those
// come first, except for a route to an executor that a flag names.
func (r *roster) pick(request *scheduler.Request) *config.Executor {
	route := request.Cell.Model.Route
	i := r.usable(route)
	insisted := i == r.routed(route) && i < r.fromFlags
	if i < 0 || r.responses != nil && !insisted && r.responses.Covers(request) {
		return nil
	}
	return &r.executors[i]
}

func (r *roster) execute(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	e := r.pick(request)
	if e == nil {
		return r.responses.Model(ctx, request)
	}
	if err := r.unusable(e); err != nil { // for a spawned cell, which nothing checked beforehand
		return scheduler.Answer{Executor: e.Name}, organism.Failf(organism.EffectUnbound, "%v", err)
	}
	return r.box.secrets.Guard(e.Execute)(ctx, request)
}

func (r *roster) quote(request *scheduler.Request) scheduler.Quote {
	if e := r.pick(request); e != nil {
		return scheduler.Quote{Executor: e.Name, MaxOutputTokens: e.MaxOutputTokens}
	}
	return scheduler.Quote{Executor: view.Scripted}
}

func (r *roster) unusable(e *config.Executor) error {
	switch {
	case e.Held:
		return r.box.untrusted("the executor " + e.Name)
	case e.Unready != nil:
		return fmt.Errorf("the executor %s cannot be used: %w", e, e.Unready)
	}
	return nil
}

// A casting is what a roster makes of one organism before it runs.
type casting struct {
	prices   receipt.Prices
	warnings []string
}

// cast checks that every model cell has an executor that can serve it.
func (r *roster) cast(ctx context.Context, o *organism.Organism, budgets organism.Budgets) (casting, error) {
	c := casting{prices: receipt.Prices{}}
	var problems []error
	used, capped := map[int]bool{}, budgets.Allowance.Cost != organism.NoLimit
	for cell := range o.AllCells() {
		capped = capped || cell.Child != nil && cell.Child.Allowance.Cost != organism.NoLimit
		if cell.Kind == organism.KindSpawn {
			used[r.usable(organism.Route{})] = true
			for _, e := range r.executors {
				r.price(c.prices, e.Name)
			}
		}
		if cell.Model == nil || cell.Kind == organism.KindGate || r.leaves != nil && r.leaves(cell.Model.Route) {
			continue
		}
		i := r.usable(cell.Model.Route)
		if i < 0 && !used[i] && r.responses == nil {
			c.warnings = append(c.warnings, cell.ID+" calls a model, and nothing will answer a new request; give --model or --responses")
		}
		if used[i] = true; i < 0 {
			continue
		}
		if lost := r.lostRoute(cell); lost != nil && i >= r.fromFlags {
			problems = append(problems, lost)
		} else if lost != nil {
			c.warnings = append(c.warnings, fmt.Sprintf("%v, so %s will answer", lost, r.executors[i].Name))
		}
		if client := r.executors[i].Client; client != nil {
			if err := client.Check(cell.Model); err != nil {
				problems = append(problems, fmt.Errorf("%s: %s cannot serve this cell: %w", cell.ID, &r.executors[i], err))
			}
		}
	}
	for i := range r.executors {
		if e := &r.executors[i]; used[i] {
			problems = append(problems, r.unusable(e))
			if e.Agent != nil {
				problems = append(problems, e.Probe(ctx))
			}
			switch priced := r.price(c.prices, e.Name); {
			case priced || !capped:
			case e.Agent != nil:
				c.prices[e.Name] = receipt.Price{}
				c.warnings = append(c.warnings, e.Name+" has no price, so maxCostUsd counts only the cost that it reports")
			default:
				problems = append(problems, fmt.Errorf("%s has no price, so maxCostUsd cannot be kept; in %s, add prices: {%s: {input: DOLLARS, output: DOLLARS}} for a million tokens",
					e, config.FileName, e.Name))
			}
		}
	}
	if capped && r.responses != nil {
		c.prices[view.Scripted] = receipt.Price{}
	}
	return c, errors.Join(problems...)
}

// price copies an executor's price, if it has one.
func (r *roster) price(into receipt.Prices, name string) bool {
	price, known := r.box.config.Prices[name]
	if known {
		into[name] = price
	}
	return known
}

func (r *roster) lostRoute(cell *organism.Cell) error {
	route := cell.Model.Route
	if route == (organism.Route{}) || r.routed(route) >= 0 {
		return nil
	}
	var names []string
	for _, e := range r.executors {
		if !slices.Contains(names, e.String()) {
			names = append(names, e.String())
		}
	}
	return fmt.Errorf("%s: its route %s names none of the executors (%s)", cell.ID, cell.Model.Fixed.Route, strings.Join(names, ", "))
}
