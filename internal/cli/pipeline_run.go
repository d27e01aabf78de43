package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// A pipelineProject is a repository whose pipeline this process alone may change.
type pipelineProject struct {
	*app
	repo  *forge.Repo
	flags *pipelineFlags

	current store.Run        // its ID is "" if there is no pipeline
	past    *receipt.Receipt // of the current run, so far
	// adjust, unless it is nil, has the last word on the host.
	adjust func(*scheduler.Host)
}

func (a *app) inProject(ctx context.Context, f *pipelineFlags, do func(*pipelineProject) error) error {
	repo, err := a.enterProject(ctx, f.set)
	if err != nil {
		return err
	}
	release, err := repo.Claim(ctx)
	if err != nil {
		return err
	}
	defer release()
	p := &pipelineProject{app: a, repo: repo, flags: f}
	var found bool
	if p.current, found, err = a.currentPipeline(ctx); found {
		p.past, err = a.receiptOf(ctx, p.current.ID)
	}
	if err != nil {
		return fmt.Errorf(`cannot read the pipeline's run: %w; see "morphogen store check", or move %s away to start afresh`, err, a.dir)
	}
	return do(p)
}

func (p *pipelineProject) idea() string { return p.past.Args.Get("start").Get("idea").TextOrEmpty() }

// run starts a pipeline or goes on with one, and leaves the phases after last for later.
func (p *pipelineProject) run(ctx context.Context, idea string, last pipeline.Phase) (err error) {
	var j *job
	switch isNew := idea != "" && (p.past == nil || idea != p.idea()); {
	case p.past == nil && !isNew:
		return errors.New(`this project has no pipeline yet; start one with "morphogen pipeline run IDEA"`)
	case isNew && p.past != nil && p.current.Outcome != receipt.Complete:
		return fmt.Errorf(`the pipeline for %s has not ended; go on with "morphogen pipeline run", or drop it with "morphogen pipeline reset"`, value.Text(p.idea()).Excerpt())
	case isNew:
		j, err = p.start(ctx, idea)
	case p.current.Outcome == receipt.Complete:
		p.stderr.line(`this project's pipeline has ended; start another with a new idea, or go back with "morphogen pipeline reset PHASE"`)
		return p.conclude(finished{id: p.current.ID, receipt: p.past}, nil)
	default:
		j, err = p.goOn(ctx)
	}
	if err != nil {
		return err
	}
	return p.drivePipeline(ctx, j, last)
}

func (p *pipelineProject) start(ctx context.Context, idea string) (*job, error) {
	base, modified, err := p.repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	branch, err := p.repo.NewBranchName(ctx, idea)
	if err != nil {
		return nil, err
	}
	c, j, err := p.staffPipeline(ctx, nil)
	if err == nil {
		err = p.govern(ctx, c, j)
	}
	if err != nil {
		return nil, err
	}
	if err := p.repo.TrySigning(ctx); err != nil {
		return nil, err
	}
	project, _ := value.From(pipeline.Project{Base: base, Branch: branch}) // both are valid text
	args, err := j.organism.ArgsByName(value.Object().With("idea", value.Text(idea)).With("project", project))
	if err != nil {
		return nil, err
	}
	if modified {
		p.stderr.line("the pipeline starts from your last commit, %.7s; it neither sees nor touches your uncommitted changes", base)
	}
	p.current = store.Run{}
	if err := p.replaceRun(ctx, c, j, args, nil); err != nil {
		return nil, err
	}
	return j, errors.Join(p.repo.Sweep(), p.repo.Forget(ctx))
}

// goOn resumes the run if it can go on as it is. Otherwise a new one takes up its answers.
func (p *pipelineProject) goOn(ctx context.Context) (*job, error) {
	recorded := p.past
	if p.flags.manifests != "" {
		recorded = nil
	}
	changed, err := p.recallFlags(ctx)
	if err != nil {
		return nil, err
	}
	c, j, err := p.staffPipeline(ctx, recorded)
	if err == nil {
		err = p.governAgain(ctx, c, j, p.past)
	}
	if err != nil {
		return nil, err
	}
	p.keepTerms(j)
	resumable := p.current.Outcome == receipt.Waiting || p.current.Outcome == store.Running
	if resumable && !changed && j.organism.Manifest.Digest == p.past.ManifestDigest &&
		j.host.Budgets.Equal(p.past.Host.Get("budgets")) && maps.Equal(j.host.Prices, p.past.Prices()) {
		return j, nil
	}
	return j, p.carryOver(ctx, c, j, func(string) bool { return false })
}

// recallFlags sets the run's flags that were not given now, and reports whether
// those that were given differ from them.
func (p *pipelineProject) recallFlags(ctx context.Context) (changed bool, err error) {
	sealed, err := p.store.Launch(ctx, p.current.ID)
	if err != nil {
		return false, err
	}
	note, trusted := p.openLaunchNote(sealed, p.current.ID)
	if !trusted { // the project has moved, or a flag held a secret
		p.stderr.line("the pipeline's earlier flags cannot be used here, so it has only those that you give now")
		return !note.Partial, nil
	}
	p.flags.set.Visit(func(flag *pflag.Flag) {
		for _, v := range valuesOf(flag) {
			changed = changed || isKeptFlag(flag.Name) && !slices.Contains(note.Flags, [2]string{flag.Name, v})
		}
	})
	return changed, p.restoreFlags(sealed, p.current.ID, p.flags.set)
}

// keepTerms gives a job the run's budgets and prices, where it has none of its own.
func (p *pipelineProject) keepTerms(j *job) {
	for key, limit := range p.past.Host.Get("budgets").Members() {
		if j.host.Budgets.Get(key).IsZero() {
			j.host.Budgets = j.host.Budgets.With(key, limit)
		}
	}
	prices := receipt.Prices{}
	maps.Copy(prices, p.past.Prices())
	maps.Copy(prices, j.host.Prices)
	j.host.Prices = prices
}

// carryOver replaces the run with one that has its answers, up to the cells that drop picks.
func (p *pipelineProject) carryOver(ctx context.Context, c *crew, j *job, drop func(path string) bool) error {
	recording, err := reuse.Open(p.past, cells.Builtins())
	if err != nil {
		return err
	}
	answers, err := recording.Carry(j.organism, j.host.Budgets, drop)
	if err != nil {
		return err
	}
	return p.replaceRun(ctx, c, j, p.past.Args, answers)
}

// replaceRun stores a run that has sent nothing yet, and makes it the current one.
// After a crash at any point, the project has the old run or the new one, whole.
func (p *pipelineProject) replaceRun(ctx context.Context, c *crew, j *job, args value.Value, answers []receipt.Effect) error {
	if _, err := p.openStore(); err != nil {
		return err
	}
	journal, err := p.startJournal(ctx, launch{p.current.ID, newLaunchNote(p.flags.set, c.box.Secrets)})
	if err != nil {
		return err
	}
	defer journal.Close()
	r, err := scheduler.Run(ctx, j.organism, args, scheduler.Host{
		Journal: reuse.Seeded(journal, answers), Budgets: j.host.Budgets, Prices: j.host.Prices,
		Hold: func(*scheduler.Request) bool { return true },
	})
	if err == nil {
		err = journal.Finish(ctx, j.organism.Manifest, r)
	}
	if err == nil {
		err = p.store.SetSlot(ctx, pipelineSlot, "", value.Text(journal.ID()))
	}
	if err == nil {
		err = p.retire(ctx)
	}
	p.current, p.past = store.Run{ID: journal.ID(), Outcome: receipt.Waiting}, r
	return err
}

// retire ends the current run, if it could still go on, so that its gates wait no longer.
func (p *pipelineProject) retire(ctx context.Context) error {
	if p.current.ID == "" {
		return nil
	}
	journal, err := p.store.Adopt(ctx, p.current.ID)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	o, err := verify.Organism(p.past, cells.Builtins())
	if err != nil {
		return err
	}
	return journal.Retire(ctx, o.Manifest, p.past)
}

func (p *pipelineProject) drivePipeline(ctx context.Context, j *job, last pipeline.Phase) error {
	if err := p.furnish(ctx, j); err != nil {
		return err
	}
	journal, err := p.store.Adopt(ctx, p.current.ID)
	if errors.Is(err, store.ErrFinished) { // the answers that it took up were enough to end it
		return p.conclude(finished{id: p.current.ID, receipt: p.past}, nil)
	} else if err != nil {
		return err
	}
	if err := p.setGoal(ctx, last); err != nil {
		journal.Close()
		return err
	}
	var held pipeline.Phase
	later := pipeline.Phases[slices.Index(pipeline.Phases, last)+1:]
	j.host.Hold = func(r *scheduler.Request) bool {
		phase := pipeline.PhaseOf(r.Path)
		if slices.Contains(later, phase) {
			held = phase
		}
		return held == phase && held != ""
	}
	if p.adjust != nil {
		p.adjust(&j.host)
	}
	run, status, err := p.attend(ctx, j, journal)
	if err != nil {
		return err
	}
	if held != "" && len(run.waits) == 0 && errors.Is(status, exitWaiting) {
		p.stderr.line("the %s phase is done; go on with \"morphogen pipeline %s\", or to the end with \"morphogen pipeline run\"", last, held)
		_, _, unwritten := writeReports(run.receipt, run.id)
		return cmp.Or(run.unsaved, unwritten, p.setGoal(ctx, goalReached))
	}
	return p.conclude(run, status)
}

const (
	// goalKey is where the pipeline's slot keeps the phase that was last asked for,
	// so that whoever resumes the run, a studio too, stops there as well.
	goalKey = "goal"
	// goalReached outlasts that phase: a studio that answered its last gate may resume only afterwards.
	goalReached pipeline.Phase = "reached"
)

func (p *pipelineProject) setGoal(ctx context.Context, last pipeline.Phase) error {
	if last != pipeline.Ship {
		return p.store.SetSlot(ctx, pipelineSlot, goalKey, value.Text(string(last)))
	}
	_, err := p.store.DeleteSlot(ctx, pipelineSlot, goalKey)
	return err
}

// runToGoal goes on with what the latest command set out to do.
func (p *pipelineProject) runToGoal(ctx context.Context) error {
	goal, err := p.store.Slot(ctx, pipelineSlot, goalKey)
	if err != nil {
		return err
	}
	last := cmp.Or(pipeline.Phase(goal.TextOrEmpty()), pipeline.Ship)
	if last == goalReached {
		return errors.New(`the pipeline has done the phase that was asked for; go on with "morphogen pipeline run"`)
	}
	return p.run(ctx, "", last)
}

// conclude says how the run stands, and returns the exit status that this calls for.
func (p *pipelineProject) conclude(run finished, status error) error {
	r := run.receipt
	state, _, unwritten := writeReports(r, run.id)
	if state != nil {
		printTotals(p.stderr, state)
	}
	outcome, _ := value.To[pipeline.Outcome](r.Outputs.Get("outcome")) // without one, it has not shipped
	switch {
	case outcome.Status == pipeline.Shipped:
		p.stdout.line("shipped %s on the branch %s; merge it with \"git merge %[2]s\"", view.Flat(outcome.Version), view.Flat(outcome.Branch))
	case r.Outcome == receipt.Waiting:
		for _, gate := range run.waits {
			p.stderr.line("%s waits for you: %s", gate.EffectID, howToSettle(run.id+p.storeFlag, gate))
		}
		p.stderr.line(`go on with "morphogen pipeline run"`)
	case r.Failure != nil:
		p.stderr.line("the pipeline stopped at %s", view.Flat(fmt.Sprintf("%s: %v", r.Failure.Path, &r.Failure.Failure)))
		p.stderr.line("nothing is lost; %s", howToGoOn(&r.Failure.Failure))
		status = exitFailed
	default:
		p.stdout.line("not shipped: %s", view.Flat(outcome.Reason))
		status = exitFailed
	}
	return cmp.Or(errors.Join(run.unsaved, unwritten), status)
}

func howToGoOn(failure *organism.Failure) string {
	for _, b := range budgetFlags {
		if failure.Code == organism.BudgetExhausted && strings.Contains(failure.Message, b.key) {
			return fmt.Sprintf(`go on with "morphogen pipeline run --%s N"`, b.flag)
		}
	}
	if failure.Code == organism.ProviderRejected {
		return `mend the key or the account, or give another --model, and go on with "morphogen pipeline run"`
	}
	return `mend the cause, and go on with "morphogen pipeline run"`
}
