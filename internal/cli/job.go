package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/telemetry"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// jobFlags are the flags of every command that runs organisms.
type jobFlags struct {
	sources     sources
	tools       toolFlags
	answers     answers
	budgets     map[string]*string // by key
	concurrency int
	// withoutBudgets is for resume: recorded refusals must keep their cause.
	withoutBudgets bool
}

var budgetFlags = []struct{ flag, key, usage string }{
	{"max-cost-usd", "maxCostUsd", "the most `dollars` that a run may spend on models"},
	{"max-tokens", "maxTokens", "the most `tokens` that a run may use"},
	{"max-agent-calls", "maxAgentCalls", "the most model `calls` that a run may make"},
	{"max-steps", "maxSteps", "the most `cells` that a run may start"},
	{"max-work", "maxWork", "the most work `units` that a run may use"},
}

func (f *jobFlags) addFlags(cmd *cobra.Command) {
	f.sources.addFlags(cmd)
	f.tools.addFlags(cmd)
	f.tools.addRunFlags(cmd)
	f.answers.addFlags(cmd)
	if !f.withoutBudgets {
		f.budgets = map[string]*string{}
		for _, b := range budgetFlags {
			f.budgets[b.key] = cmd.Flags().String(b.flag, "", b.usage+", in place of budgets."+b.key)
		}
	}
	cmd.Flags().IntVar(&f.concurrency, "concurrency", scheduler.DefaultConcurrency, "how many effects may be out at once")
}

// overrides returns the budgets that flags give, and those that then apply.
func (f *jobFlags) overrides(budgets organism.Budgets) (given value.Value, _ organism.Budgets, err error) {
	for _, b := range budgetFlags {
		text := f.budgets[b.key]
		if text == nil || *text == "" {
			continue
		}
		number := *text
		if strings.HasPrefix(number, ".") {
			number = "0" + number
		}
		limit, err := value.Parse([]byte(number))
		if err != nil {
			limit = value.Text(*text)
		}
		one := value.Object().With(b.key, limit)
		if budgets, err = budgets.With(document.FromValue("", one).Root()); err != nil {
			return given, budgets, fmt.Errorf("--%s: %w", b.flag, err)
		}
		given = given.With(b.key, limit)
	}
	return given, budgets, nil
}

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

// A finished run has a receipt, even if that could not be stored.
type finished struct {
	id      string
	receipt *receipt.Receipt
	unsaved error
	waits   []*scheduler.Request // for a person
}

// execute runs a furnished job on a copy of its host, as a new run in the store.
func (a *app) execute(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, l launch) (finished, error) {
	journal, err := a.startJournal(ctx, l)
	if err != nil {
		return finished{}, err
	}
	return drive(ctx, o, host, args, journal)
}

func (a *app) startJournal(ctx context.Context, l launch) (*store.Journal, error) {
	id := store.NewRunID()
	return a.store.Start(context.WithoutCancel(ctx), id, l.parent, l.note.seal(a.dir, id))
}

// drive takes a run, new or not, as far as it can go, and closes its journal.
func drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (finished, error) {
	defer journal.Close()
	run, alsoWaiting := finished{id: journal.ID()}, host.Waiting
	host.RunID, host.Journal = run.id, journal
	host.Waiting = func(r *scheduler.Request) {
		if run.waits = append(run.waits, r); alsoWaiting != nil {
			alsoWaiting(r)
		}
	}
	export := func(*receipt.Receipt) error { return nil }
	if telemetry.Enabled() {
		if finish, err := telemetry.Watch(ctx, o, &host); err != nil {
			notice("warning: no traces are exported: %v", err)
		} else {
			export = finish
		}
	}
	r, err := scheduler.Run(ctx, o, args, host)
	if r == nil {
		return run, err
	}
	run.receipt, run.waits = r, snapshot.StillWaiting(r, run.waits)
	if err = errors.Join(err, journal.Finish(context.WithoutCancel(ctx), o.Manifest, r)); err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		run.unsaved = fmt.Errorf(`%s; once that is mended, "morphogen resume %s" goes on`, reason, run.id)
	}
	if err := export(r); err != nil {
		notice("warning: %v", err)
	}
	return run, nil
}
