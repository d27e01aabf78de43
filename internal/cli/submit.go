package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// This file is run and resume with --temporal.

type submitFlags struct {
	detach  bool
	routes  map[string]string
	timeout time.Duration
}

func (f *submitFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.detach, "detach", false, "with --temporal, print the run's id and leave it to the workers")
	flags.StringToStringVar(&f.routes, "route", nil, "with --temporal, `NAME=QUEUE` sends the calls whose route has that preset, model or provider to a task queue")
	flags.DurationVar(&f.timeout, "worker-timeout", 30*time.Second, "with --temporal, the `time` after which a silent worker counts as gone")
}

var (
	workerFlags = []string{"model", "agent", "executor-cmd", "executors", "gate-cmd", "config", "tools", "workspace", "allow-read", "allow-write", "pass-env"}
	localFlags  = []string{"from", "redo", "set", "dry-run", "cache-effects"}
)

func refuseOnTemporal(flags *pflag.FlagSet) error {
	if i := slices.IndexFunc(workerFlags, flags.Changed); i >= 0 {
		return fmt.Errorf(`--%s: on Temporal, executors and tools belong to the workers; give it to "morphogen worker"`, workerFlags[i])
	}
	if i := slices.IndexFunc(localFlags, flags.Changed); i >= 0 {
		return fmt.Errorf("--%s is for runs on this machine; leave out it or --temporal", localFlags[i])
	}
	return nil
}

func (f *submitFlags) check(concurrency int) error {
	const longestTask = 2 * time.Minute // that a server allows
	switch {
	case concurrency < 1 || concurrency > remote.MaxConcurrency:
		return fmt.Errorf("--concurrency %d: on Temporal it is from 1 to %d", concurrency, remote.MaxConcurrency)
	case f.timeout < time.Second || f.timeout > longestTask:
		return fmt.Errorf("--worker-timeout %s: it is from 1s to 2m", f.timeout)
	}
	return nil
}

func (f *submitFlags) checkRoutes(o *organism.Organism) error {
	var names []string
	for cell := range o.AllCells() {
		if cell.Kind == organism.KindSpawn {
			return nil // which may bring any route
		} else if cell.Model != nil {
			names = append(names, cell.Model.Route.Preset, cell.Model.Route.Model, cell.Model.Route.Provider)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.routes)) {
		if name == "" || f.routes[name] == "" || !slices.Contains(names, name) {
			return fmt.Errorf("--route %s=%s: it needs the preset, model or provider of some cell's route, and a task queue", name, f.routes[name])
		}
	}
	return nil
}

func (a *app) submit(ctx context.Context, path string, f *runFlags, s *submitFlags, flags *pflag.FlagSet) error {
	if err := cmp.Or(refuseOnTemporal(flags), s.check(f.job.concurrency)); err != nil {
		return err
	}
	o, err := a.loadForWorkers(ctx, path, f.job.sources, s.timeout)
	if err == nil {
		err = a.refuseIfGuarded(ctx, o)
	}
	if err != nil {
		return err
	}
	if _, err := readSigningKey(f.sign); err != nil || s.detach && f.sign != "" {
		return cmp.Or(err, errors.New(`--sign: with --detach there is no receipt yet; give it to "morphogen resume"`))
	}
	if f.output != "-" && !s.detach {
		if err := checkWritable(f.output, slices.Concat(o.Files(), f.arguments.files(), []string{f.job.answers.responses, f.job.sources.transports, f.sign})...); err != nil {
			return err
		}
	}
	submission, err := a.admit(ctx, path, o, f, s)
	if err != nil {
		return err
	}
	if err := a.mirror.Begin(ctx, submission); err != nil {
		return err
	}
	if !s.detach {
		return a.follow(ctx, submission.ID, submission.Header, f)
	}
	a.stderr.line(`the run has begun; "morphogen resume %s" follows it`, a.inHint(ctx, submission.ID))
	if a.json {
		return report(a.stdout, struct {
			Run string `json:"run"`
		}{submission.ID})
	}
	a.stdout.line("%s", submission.ID)
	return nil
}

// loadForWorkers compiles a manifest against the tools that the workers have.
func (a *app) loadForWorkers(ctx context.Context, path string, s sources, timeout time.Duration) (*organism.Organism, error) {
	p, err := a.openProject(ctx, path, s)
	if err != nil {
		return nil, err
	}
	sealed, err := p.loader.Seal(p.doc)
	if err != nil {
		return nil, err
	}
	if names := slices.DeleteFunc(sealed.ToolNames(), func(name string) bool { return name == "" || cells.Builtins().Fn(name) != nil }); len(names) > 0 {
		signatures, err := a.mirror.Signatures(ctx, names, timeout)
		if err != nil {
			return nil, err
		}
		var tools []organism.Callable
		for name, signature := range document.FromValue("", signatures).Root().Members() {
			tools = append(tools, organism.ReadTool(name, signature, new(document.Checker))) // which a worker has read before
		}
		if p.loader.Registry, err = cells.Builtins().With(tools...); err != nil {
			return nil, err
		}
	}
	o, err := p.loader.Load(p.doc)
	if err != nil {
		return nil, err
	}
	a.warn(o.Warnings())
	return o, a.keepBundles(ctx, p)
}

// admit makes a submission on the terms that the workers name.
func (a *app) admit(ctx context.Context, path string, o *organism.Organism, f *runFlags, flags *submitFlags) (s remote.Submission, err error) {
	s = remote.Submission{ID: store.NewRunID(), Routes: flags.routes, Concurrency: f.job.concurrency, Timeout: flags.timeout}
	responses, err := readWith(f.job.answers.responses, func(doc *document.Document) (*script.Responses, error) {
		s.Responses = doc.Root().Value
		f.arguments.defaultTo(path)
		return script.Read(doc)
	})
	budgets, _, badBudget := f.job.overrides(o.Budgets)
	if err := cmp.Or(err, badBudget, flags.checkRoutes(o)); err != nil {
		return s, err
	}
	args, err := f.arguments.read(o, a.fileKeeper(ctx, secret.NewKeeper(os.Environ())))
	if err != nil {
		return s, err
	}
	s.Header = scheduler.Header(o, value.Object(), scheduler.Options{Budgets: budgets})
	terms, err := a.mirror.Admit(ctx, s)
	if err != nil {
		return s, err
	}
	for _, warning := range terms.Warnings {
		a.stderr.line("warning: %s", view.Flat(warning))
	}
	s.Header, s.AsksWorkers = scheduler.Header(o, args, scheduler.Options{Budgets: budgets, Prices: terms.Prices}), terms.DecidesGates
	usesTools := o.Signatures().Get("tools").Len() > 0
	if responses != nil && (responses.HasQueues() || !usesTools && !terms.DecidesGates) { // as in staff
		s.Concurrency = 1
	}
	return s, o.PlaceArgs(args, make([]value.Member, o.Ports))
}

// followAgain is resume for a run that has not ended.
func (a *app) followAgain(ctx context.Context, id string, f *runFlags, flags *pflag.FlagSet) error {
	if err := refuseOnTemporal(flags); err != nil {
		return err
	}
	journal, err := a.store.Peek(ctx, id)
	if err != nil {
		return err
	}
	return a.follow(ctx, id, journal.Header, f)
}

func (a *app) follow(ctx context.Context, id string, header *receipt.Receipt, f *runFlags) error {
	o, err := replay.Organism(header)
	if err != nil {
		return err
	}
	key, err := readSigningKey(f.sign)
	if err != nil {
		return err
	}
	following, leave := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer leave()
	j := &job{organism: o, isSlow: true}
	terminal.Hook(&j.host, scheduler.Host{Answered: func(r *scheduler.Request, answer scheduler.Answer) {
		if r.Kind.IsDecision() {
			_ = a.store.Decide(ctx, id, r.Record(answer)) // only so that a prompt for it gives way
		}
	}})
	stop := a.watch(following, j, &f.job, id)
	err = a.mirror.Follow(following, id, o, header, j.host, func(trouble string) { notice("%s", trouble) })
	if stop(); err != nil {
		run := a.inHint(ctx, id)
		a.stderr.line(`the run goes on; "morphogen resume %s" follows it, and "morphogen cancel %s" ends it`, run, run)
		if following.Err() != nil {
			return exitInterrupted
		}
		return err
	}
	stored, err := a.store.FindRun(ctx, id)
	if err != nil {
		return err
	}
	run := finished{id: id}
	if s, err := a.snapshotOf(ctx, id); err == nil {
		run.receipt, run.waits = s.Receipt, s.Waits
	} else if run.receipt, err = a.findReceipt(ctx, id); err != nil {
		return err
	}
	unwritten := a.deliver(ctx, run.receipt, f.output, key)
	if stored.Outcome == store.Cancelled {
		a.stderr.line("the run %s was cancelled", id)
		return cmp.Or[error](unwritten, exitFailed)
	}
	a.summarise(o, run.receipt, nil)
	a.printNextSteps(ctx, run)
	return cmp.Or(unwritten, statusOf(run.receipt, false))
}
