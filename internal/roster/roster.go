// Package roster holds everything that may answer a model call or a gate, and the
// rule for who does. docs/config.md states that rule.
package roster

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Choice is whom the user has named to answer, before those of the config.
type Choice struct {
	Responses *script.Responses // or nil
	// The executors, in their order. Model and Agent are as for [Named].
	ExecutorCmd  string
	Model, Agent string
	Commands     []command.Command

	GateCmd string
}

// A Roster serves any number of runs, which share its executors' limits.
type Roster struct {
	Responses *script.Responses // or nil
	Executors []config.Executor // the chosen ones, and then those of the config
	Prices    receipt.Prices    // by executor

	box     *toolbox.Box
	chosen  int // how many of the executors are
	gateCmd string
	roles   map[string]int            // by preset, the place of its executor
	leaves  func(organism.Route) bool // or nil; see Leaving
}

// New makes no call and starts no program.
func New(box *toolbox.Box, c Choice) (*Roster, error) {
	r := &Roster{Responses: c.Responses, Prices: box.Config.Prices, box: box, gateCmd: c.GateCmd, roles: map[string]int{}}
	if c.ExecutorCmd != "" {
		r.addCommand(command.Command{Name: "cmd", Shell: c.ExecutorCmd})
	}
	if c.Model != "" || isAgent(c.Agent) {
		e, err := Named(box, c.Model, c.Agent)
		if err != nil && isAgent(c.Agent) {
			return nil, fmt.Errorf("--agent: %w", err)
		} else if err != nil {
			return nil, fmt.Errorf("--model: %w", err)
		}
		r.Executors = append(r.Executors, e)
	}
	for _, named := range c.Commands {
		r.addCommand(named)
	}
	for _, e := range box.Config.Executors {
		if e.Name != c.Model && r.indexOf(e.Name) >= 0 { // prices and receipts go by name
			return nil, fmt.Errorf("%s: the executor %q has the name of one that a flag gives; rename it", box.Config.Path, e.Name)
		}
	}
	r.chosen, r.Executors = len(r.Executors), append(r.Executors, box.Config.Executors...)
	return r, nil
}

func (r *Roster) addCommand(c command.Command) {
	c.Secrets, c.Env = r.box.Secrets, r.box.Env
	r.Executors = append(r.Executors, config.Executor{Name: c.Name, Execute: c.Model})
}

func (r *Roster) indexOf(name string) int {
	return slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Name == name })
}

// Only returns a copy that has just these executors, as if the user had chosen them.
func (r *Roster) Only(executors ...config.Executor) *Roster {
	only := *r
	only.Executors, only.chosen, only.roles = executors, len(executors), map[string]int{}
	return &only
}

// Leaving returns a copy whose [Roster.Cast] passes over the routes that others serve.
func (r *Roster) Leaving(leaves func(organism.Route) bool) *Roster {
	leaving := *r
	leaving.leaves = leaves
	return &leaving
}

// AddRole lets a preset that names no executor go to the default one.
func (r *Roster) AddRole(preset string) {
	r.roles[preset] = max(0, r.routed(organism.Route{Preset: preset}))
}

// Assign sends a preset to an executor, which joins the roster if it is new.
func (r *Roster) Assign(preset string, e config.Executor) {
	if r.indexOf(e.Name) < 0 {
		r.Executors = append(r.Executors, e)
	}
	r.roles[preset] = r.indexOf(e.Name)
}

// routed returns the place of the executor that a route asks for, or -1.
func (r *Roster) routed(route organism.Route) int {
	if i, isRole := r.roles[route.Preset]; isRole {
		return i
	}
	if i := slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Serves(route) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Offers(route) })
}

// IsLive reports whether any executor may be called. A run with scripted answers
// stays offline unless the user has chosen an executor too.
func (r *Roster) IsLive() bool { return len(r.Executors) > 0 && (r.Responses == nil || r.chosen > 0) }

// IsEmpty reports whether nothing would answer a model call.
func (r *Roster) IsEmpty() bool { return len(r.Executors) == 0 && r.Responses == nil }

// usable returns the place of the executor for a route, or -1 if there is none.
func (r *Roster) usable(route organism.Route) int {
	if !r.IsLive() {
		return -1
	}
	return max(0, r.routed(route))
}

// For returns the executor for a route, or nil if the roster is not live.
func (r *Roster) For(route organism.Route) *config.Executor {
	if i := r.usable(route); i >= 0 {
		return &r.Executors[i]
	}
	return nil
}

// Pick returns the executor for a request, or nil for scripted answers. Those
// come first, except for a route to an executor that the user has chosen.
func (r *Roster) Pick(request *scheduler.Request) *config.Executor {
	route := request.Cell.Model.Route
	i := r.usable(route)
	insisted := i == r.routed(route) && i < r.chosen
	if i < 0 || r.Responses != nil && !insisted && r.Responses.Covers(request) {
		return nil
	}
	return &r.Executors[i]
}

// Unusable says why an executor cannot be called, or returns nil.
func (r *Roster) Unusable(e *config.Executor) error {
	switch {
	case e.Held:
		return r.box.Config.Untrusted("the executor " + e.Name)
	case e.Unready != nil:
		return fmt.Errorf("the executor %s cannot be used: %w", e, e.Unready)
	}
	return nil
}

// Probe says of each executor what would stop a call, without spending any tokens.
func (r *Roster) Probe(ctx context.Context) []error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	errs := make([]error, len(r.Executors))
	var probing sync.WaitGroup
	for i := range r.Executors {
		if errs[i] = r.Unusable(&r.Executors[i]); errs[i] == nil {
			probing.Go(func() { errs[i] = r.Executors[i].Probe(ctx) })
		}
	}
	probing.Wait()
	return errs
}
