package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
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
	if f.widget { // standard output is for its frames alone
		a.stdout = a.stderr
	}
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
	if p.flags.manifests != "" { // given now, and not only recalled
		recorded = nil
	}
	changed, err := p.recallFlags(ctx)
	if err != nil {
		return nil, err
	}
	c, j, err := p.staffAgain(ctx, recorded)
	if err != nil {
		return nil, err
	}
	resumable := p.current.Outcome == receipt.Waiting || p.current.Outcome == store.Running
	if resumable && !changed && j.organism.Manifest.Digest == p.past.ManifestDigest &&
		j.host.Budgets.Equal(p.past.Host.Get("budgets")) && maps.Equal(j.host.Prices, p.past.Prices()) {
		return j, nil
	}
	return j, p.carryOver(ctx, c, j, func(string) bool { return false })
}

// castingFlags decide who answers a role.
var castingFlags = []string{"model", "agent", "role", "responses", "executor-cmd", "executors", "config"}

// recallFlags sets the run's flags that were not given now, and reports whether
// those that were given differ from them.
func (p *pipelineProject) recallFlags(ctx context.Context) (changed bool, err error) {
	sealed, err := p.store.Launch(ctx, p.current.ID)
	if err != nil {
		return false, err
	}
	note, trusted := p.openLaunchNote(sealed, p.current.ID)
	if !trusted {
		wasCast := note.Partial || slices.ContainsFunc(note.Flags, func(flag [2]string) bool { return slices.Contains(castingFlags, flag[0]) })
		if wasCast && !slices.ContainsFunc(castingFlags, p.flags.set.Changed) { // the config's models would take over unasked
			return false, errors.New(`the project has moved, or a flag held a secret, so the flags that chose the pipeline's models cannot be used; choose again, as with "morphogen pipeline run --model PROVIDER/ID"`)
		}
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

// staffAgain gives the job the run's agent layer, and its budgets and prices where it has none of its own.
func (p *pipelineProject) staffAgain(ctx context.Context, recorded *receipt.Receipt) (*crew, *job, error) {
	c, j, err := p.staffPipeline(ctx, recorded)
	if err != nil {
		return nil, nil, err
	}
	for key, limit := range p.past.Host.Get("budgets").Members() {
		if j.host.Budgets.Get(key).IsZero() {
			j.host.Budgets = j.host.Budgets.With(key, limit)
		}
	}
	prices := receipt.Prices{}
	maps.Copy(prices, p.past.Prices())
	maps.Copy(prices, j.host.Prices)
	j.host.Prices = prices
	return c, j, p.governAgain(ctx, c, j, p.past)
}
