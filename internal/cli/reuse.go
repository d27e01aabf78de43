package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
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

func (f *reuseFlags) givesAnswers() bool { return f.from != "" || len(f.set) > 0 }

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

func (r *reusing) wrap(j *job, c *crew) error {
	if r.flags.cache {
		identify, err := c.modelIdentities()
		if err != nil {
			return fmt.Errorf("--cache-effects: %w", err)
		}
		r.cache.Shelf, r.cache.Model = r.app.store, identify
		r.cache.Wrap(&j.host)
	}
	if r.flags.givesAnswers() {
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
