package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// reuseFlags say which answers a run need not ask for.
type reuseFlags struct {
	from      string
	redo, set []string
	dryRun    bool
	cache     bool
}

func (f *reuseFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "", "an earlier `RUN`, whose answers are reused where the request is unchanged")
	flags.StringArrayVar(&f.redo, "redo", nil, "the `PATH` of a cell to ask again, with those inside it (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "the answer of a model or tool cell, as `PATH=VALUE` (repeatable)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list what would be reused and asked, and do neither")
	flags.BoolVar(&f.cache, "cache-effects", false, "share the accepted answers of models with other runs")
}

func (f *reuseFlags) overrides() (reuse.Overrides, error) {
	overrides := reuse.Overrides{Redo: f.redo, Set: map[string]string{}}
	if len(f.redo) > 0 && f.from == "" && !f.cache {
		return overrides, errors.New("--redo needs --from or --cache-effects; without them every cell is asked anew")
	}
	for _, setting := range f.set {
		path, text, ok := strings.Cut(setting, "=")
		if !ok {
			return overrides, fmt.Errorf("--set %s: write PATH=VALUE", setting)
		}
		if _, given := overrides.Set[path]; given {
			return overrides, fmt.Errorf("--set %s is given twice", path)
		}
		overrides.Set[path] = text
	}
	return overrides, nil
}

// reusing is what one run takes from others.
type reusing struct {
	app      *app
	flags    *reuseFlags
	parentID string
	from     *receipt.Receipt // empty without --from
	redo     *reuse.Redo
	cache    reuse.Cache
}

func (a *app) openReuse(ctx context.Context, f *reuseFlags, j *job) (*reusing, error) {
	overrides, err := f.overrides()
	if err != nil {
		return nil, err
	}
	r := &reusing{app: a, flags: f, from: new(receipt.Receipt), cache: reuse.Cache{Bypass: overrides.Forces}}
	var from *reuse.Recording
	if f.from != "" {
		if from, r.parentID, err = a.openRecording(ctx, f); err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		if from.Ancestors, err = a.ancestorsOf(ctx, r.parentID, j); err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		r.from = from.Receipt
	}
	r.redo, err = reuse.NewRedo(j.organism, from, overrides)
	return r, err
}

// openRecording verifies the run of --from. If that is in the store, it makes
// the flag name its id, which means the same when a run is resumed.
func (a *app) openRecording(ctx context.Context, f *reuseFlags) (_ *reuse.Recording, id string, err error) {
	var r *receipt.Receipt
	name := f.from
	if name == "-" || isFile(name) {
		if r, err = a.findReceipt(ctx, name); err != nil {
			return nil, "", err
		}
		name = r.Digest.String()
	}
	run, _ := readStore(a, func(s *store.Store) (store.Run, error) { return s.FindRun(ctx, name) }) // it need not be there
	if run.Outcome == receipt.Waiting || run.Outcome == store.Running {
		if run, err = a.findRun(ctx, name); err != nil { // which refuses twins, since this one is to be retired
			return nil, "", err
		}
		s, err := a.snapshotOf(ctx, run.ID) // with what has been resolved since it stopped
		if err != nil {
			return nil, "", err
		}
		r = s.Receipt
	} else if r == nil {
		if r, err = a.findReceipt(ctx, name); err != nil {
			return nil, "", err
		}
	}
	f.from = cmp.Or(run.ID, f.from)
	from, err := reuse.Open(r, cells.Builtins())
	return from, run.ID, err
}

// retireParent ends the run of --from, if it could still go on.
func (r *reusing) retireParent(ctx context.Context) error {
	if r.parentID == "" {
		return nil
	}
	journal, err := r.app.store.Adopt(ctx, r.parentID)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--from %s: %w", r.parentID, err)
	}
	defer journal.Close()
	s, err := r.app.snapshotOf(ctx, r.parentID)
	if err != nil {
		return err
	}
	if s.Receipt.Digest != r.from.Digest {
		return fmt.Errorf("--from %s: the run has just gone on; try again", r.parentID)
	}
	if err = journal.Retire(ctx, s.Organism.Manifest, s.Receipt); err == nil {
		r.app.stderr.line("the run %s had not ended; this one takes its place", r.parentID)
	}
	return err
}

// ancestorsOf opens the runs that a stored one was redone from, as far as gc has
// left them. Only their writes matter.
func (a *app) ancestorsOf(ctx context.Context, id string, j *job) (ancestors []*reuse.Recording, err error) {
	for seen := map[string]bool{"": true}; !seen[id] && len(j.host.Tools) > 0; {
		run, err := a.store.FindRun(ctx, id)
		if errors.Is(err, store.ErrNoRun) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(seen) > 1 {
			r, err := a.findReceipt(ctx, id)
			if err != nil {
				return nil, err
			}
			ancestor, err := reuse.Open(r, cells.Builtins())
			if err != nil {
				return nil, fmt.Errorf("the run %s: %w", id, err)
			}
			ancestors = append(ancestors, ancestor)
		}
		seen[id], id = true, run.Parent
	}
	return ancestors, nil
}

func (r *reusing) wrap(j *job, c *crew) error {
	if r.flags.cache {
		identify, err := c.modelIdentities()
		if err != nil {
			return fmt.Errorf("--cache-effects: %w", err)
		}
		r.cache.Shelf, r.cache.Model = r.app.store, identify
		r.cache.Wrap(&j.host)
	}
	if r.flags.from != "" || len(r.flags.set) > 0 {
		r.redo.Wrap(&j.host, c.roster.Skip)
	}
	return nil
}

// modelIdentities tells executors apart by all that defines them, since the
// same name may stand for another endpoint or command tomorrow.
func (c *crew) modelIdentities() (func(*scheduler.Request) value.Value, error) {
	expanded := func(path string) (string, error) {
		if path == "" {
			return "", nil
		}
		text, err := os.ReadFile(path)
		return path + "\n" + os.ExpandEnv(string(text)) + string(text), err
	}
	answers := c.flags.answers
	configText, configErr := expanded(c.box.Config.Path)
	commands, commandsErr := expanded(answers.executors)
	folder, folderErr := os.Getwd()
	setting := value.Sum(fmt.Appendf(nil, "%q %q %q %q %q", configText, commands, answers.executorCmd, folder, config.ProviderURLs()))
	return func(request *scheduler.Request) value.Value {
		// An outside agent has settings of its own, and may read and change files unseen.
		if e := c.roster.Pick(request); e != nil && e.Agent == nil {
			return value.Texts([]string{e.Name, e.Model, setting.String()})
		}
		return value.Value{}
	}, errors.Join(configErr, commandsErr, folderErr)
}

func (a *app) dryRun(r *reusing, j *job, args value.Value) error {
	steps, whole, err := r.redo.Plan(j.organism, args, j.host.Budgets)
	if err != nil {
		return err
	}
	if a.json {
		return report(a.stdout, struct {
			Steps []reuse.Step `json:"steps"`
			Whole bool         `json:"whole"`
		}{steps, whole})
	}
	rows := [][]string{{"ACTION", "EFFECT", "KIND"}}
	for _, step := range steps {
		kind := string(step.Kind)
		if step.Writes && step.Kind == receipt.KindTool {
			kind += " (write)"
		}
		rows = append(rows, []string{string(step.Action), step.Effect, kind})
	}
	a.stdout.table(rows)
	if !whole {
		a.stdout.line("what depends on a new answer is not listed; it is asked only if its request changes")
	}
	return nil
}

func (r *reusing) report(p *printer) {
	if r.flags.from != "" {
		printReused(p, r.redo.Steps())
	}
	for _, path := range r.redo.Unreached() {
		p.line("warning: --set %s was not used, since the run did not ask that cell", view.Flat(path))
	}
	if r.flags.cache {
		hits, fault := r.cache.Result()
		if p.line("took %s from the cache", view.Count(hits, "answer")); fault != nil {
			p.line("warning: the cache failed: %v", fault)
		}
	}
}

func printReused(p *printer, steps []reuse.Step) {
	byAction, writes, models := map[reuse.Action]int{}, map[reuse.Action][]string{}, map[string]bool{}
	for _, step := range steps {
		if byAction[step.Action]++; step.Writes {
			writes[step.Action] = append(writes[step.Action], step.Effect)
		}
		if step.Action == reuse.Reuse && step.Kind == receipt.KindModel && step.Executor != "" {
			models[step.Executor] = true
		}
	}
	reused := view.Count(byAction[reuse.Reuse], "answer")
	if len(models) > 0 {
		reused += " (by " + some(slices.Sorted(maps.Keys(models))) + ")"
	}
	p.line("reused %s, asked for %d", view.Flat(reused), byAction[reuse.Ask])
	for _, effect := range slices.Sorted(slices.Values(writes[reuse.Reuse])) {
		p.line("not repeated: the write of %s", view.Flat(effect))
	}
	for _, effect := range slices.Sorted(slices.Values(writes[reuse.Hold])) {
		p.line("not repeated: the write of %s, whose outcome is unknown", view.Flat(effect))
	}
}
