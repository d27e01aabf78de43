package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A crew is what the flags bring to any number of jobs. Its executors' limits
// and its servers are shared among them.
type crew struct {
	flags  *jobFlags
	box    *toolbox.Box
	roster *roster.Roster
}

func (a *app) hire(f *jobFlags) (*crew, error) {
	if f.concurrency < 1 {
		return nil, fmt.Errorf("--concurrency %d: it must be at least 1", f.concurrency)
	}
	box, err := a.openToolbox(f.tools)
	if err != nil {
		return nil, err
	}
	r, err := f.answers.roster(box)
	return &crew{f, box, r}, err
}

// A job is an organism that is ready to run, any number of times and at once.
type job struct {
	organism *organism.Organism
	project  *project
	host     scheduler.Host
	isSlow   bool // it may call a live model, a tool or a command
}

// prepare loads a manifest, and finds out all that can be known to be wrong
// before any call is made.
func (a *app) prepare(ctx context.Context, c *crew, path string) (*job, error) {
	o, p, err := a.load(ctx, path, c.flags.sources, c.box)
	if err != nil {
		return nil, err
	}
	j, err := a.staff(ctx, c, o, p)
	if err != nil {
		return nil, err
	}
	return j, a.govern(ctx, c, j)
}

func (a *app) staff(ctx context.Context, c *crew, o *organism.Organism, p *project) (*job, error) {
	tools, toolErr := c.box.ExecutorsFor(o)
	j, err := a.staffWith(ctx, c, o, p, tools)
	if err = errors.Join(toolErr, err); err != nil {
		return nil, err
	}
	return j, nil
}

// staffWith is staff for a caller that brings the tools.
func (a *app) staffWith(ctx context.Context, c *crew, o *organism.Organism, p *project, tools map[string]scheduler.Executor) (*job, error) {
	given, budgets, err := c.flags.overrides(o.Budgets)
	if err != nil {
		return nil, err
	}
	casting, err := c.roster.Cast(ctx, o, budgets)
	if err != nil {
		return nil, err
	}
	if cell := c.roster.Unanswered(o); cell != nil && !c.flags.reuses {
		a.stderr.line("warning: %s calls a model, and nothing will answer a new request; give --model or --responses", cell.ID)
	}
	for _, warning := range casting.Warnings {
		a.stderr.line("warning: %s", view.Flat(warning))
	}
	host := scheduler.Host{
		Gate: c.roster.Gate, Tools: tools,
		Budgets: given, Prices: casting.Prices, Concurrency: c.flags.concurrency,
	}
	if c.roster.Responses != nil {
		host.Recalled = c.roster.Recall
	}
	if !c.roster.IsEmpty() {
		host.Model, host.Quote = c.roster.Model, c.roster.Quote
	}
	// A queue is only meaningful in declared order. And with nothing slow to
	// overlap, that order costs nothing, and makes even a failed run repeatable.
	nothingSlow := !c.roster.IsLive() && c.flags.answers.gateCmd == "" && len(tools) == 0
	if nothingSlow || c.roster.Responses != nil && c.roster.Responses.HasQueues() {
		host.Concurrency = 1
	}
	return &job{o, p, host, !nothingSlow}, nil
}

// furnish gives a job the store, with the bundles that the job came from.
func (a *app) furnish(ctx context.Context, j *job) error {
	s, err := a.openStore()
	if err != nil {
		return err
	}
	var finding sync.Mutex
	j.host.Store = s
	j.host.Find = func(ref, via string) (*organism.Bundle, error) {
		finding.Lock()
		defer finding.Unlock()
		bundle, err := j.project.findForSpawn(ref, via)
		return bundle, errors.Join(err, a.keepBundles(ctx, j.project))
	}
	return a.keepBundles(ctx, j.project)
}
