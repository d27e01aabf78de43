package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/store"
)

type pipelineFlags struct {
	job          jobFlags
	roles        []string
	manifests    string
	checkTimeout time.Duration
	checkEnv     []string
	wait, plain  bool
	widget       bool

	set *pflag.FlagSet
}

// addSetupFlags leaves out the flags that only matter while the pipeline is driven.
func (f *pipelineFlags) addSetupFlags(cmd *cobra.Command) {
	f.job.addFlags(cmd)
	f.set = cmd.Flags()
	f.set.StringArrayVar(&f.roles, "role", nil, "the model of one role, as `ROLE=MODEL` (repeatable)")
	f.set.StringVar(&f.manifests, "manifests", "", "a `folder` from \"pipeline eject\", in place of the built-in manifests")
	f.set.DurationVar(&f.checkTimeout, "check-timeout", forge.DefaultTimeLimit, "the `time` that one check or git hook may take")
	f.set.StringArrayVar(&f.checkEnv, "check-env", nil, "a `variable` that checks get although it looks like a secret (repeatable)")
}

func (f *pipelineFlags) addFlags(cmd *cobra.Command) {
	f.addSetupFlags(cmd)
	f.set.BoolVar(&f.wait, "wait", false, "without a terminal, stay at each gate and print its page's address")
	f.set.BoolVar(&f.plain, "plain", false, "on a terminal, print lines in place of mission control")
	f.set.BoolVar(&f.widget, "widget", false, widgetUsage)
}

func (a *app) pipelineCommand() *cobra.Command {
	cmd := family("pipeline", "Take an idea to a release on a branch, with teams of agents",
		a.pipelineRunCommand(),
		a.phaseCommand(pipeline.PlanPhase, "Go on until the work spec is approved"),
		a.phaseCommand(pipeline.WorkPhase, "Go on until every task is done"),
		a.phaseCommand(pipeline.ReviewPhase, "Go on until the review lets the work ship"),
		a.phaseCommand(pipeline.ShipPhase, "Go on until the release is on the pipeline's branch"),
		a.pipelineStatusCommand(), a.pipelineGateCommand(), a.pipelineTeamCommand(), a.pipelineResetCommand(), a.pipelineEjectCommand(), a.pipelineDemoCommand())
	cmd.Long = `Take an idea through spark, plan, work, review and ship, in the git repository that
you are in. The work goes on a branch of its own: your files, index, stash and branch
are never touched, and nothing is pushed.

Start with "morphogen pipeline demo DIR", which needs no key.`
	return cmd
}

func (a *app) pipelineRunCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:   "run [IDEA]",
		Short: "Start a pipeline, or go on with this project's",
		Long: `Start a pipeline from an IDEA, or from @FILE. Without one, go on with this project's
pipeline after a gate, a crash or a failure, with the flags that it had unless you give
them again. Nothing that was answered is asked again.`,
		Example: `  morphogen pipeline run "Add a --json flag to the report command" --model anthropic/MODEL
  morphogen pipeline run --max-cost-usd 20`,
		RunE: func(cmd *cobra.Command, words []string) error {
			idea, err := readIdea(words)
			if err != nil {
				return err
			}
			return a.inProject(cmd.Context(), &f, func(p *pipelineProject) error { return p.run(cmd.Context(), idea, pipeline.ShipPhase) })
		},
	}
	f.addFlags(cmd)
	return cmd
}

// readIdea returns "" if none was given.
func readIdea(words []string) (string, error) {
	idea := strings.Join(words, " ")
	if file, named := strings.CutPrefix(idea, "@"); named && (isFile(file) || !strings.Contains(file, " ")) {
		text, err := readText(file)
		if err != nil {
			return "", err
		}
		idea = text.TextOrEmpty()
	}
	const longest = 64 << 10
	if idea = strings.TrimSpace(idea); idea == "" && len(words) > 0 {
		return "", errors.New("the idea is empty; say what to build")
	} else if !utf8.ValidString(idea) {
		return "", errors.New("the idea is not UTF-8 text; put it in a file in that encoding, and give @FILE")
	} else if len(idea) > longest {
		return "", errors.New("the idea is over 64 KiB; commit the details in a file of the project, and name that in the idea")
	}
	return idea, nil
}

func (a *app) phaseCommand(last pipeline.Phase, short string) *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use: string(last), Short: short,
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 {
				return fmt.Errorf(`"morphogen pipeline %s" takes no idea, and goes on with this project's; start one with "morphogen pipeline run IDEA"`, last)
			}
			return a.inProject(cmd.Context(), &f, func(p *pipelineProject) error { return p.run(cmd.Context(), "", last) })
		},
	}
	f.addFlags(cmd)
	return cmd
}

// enterProject goes to the top of the repository, where a pipeline's store is.
func (a *app) enterProject(ctx context.Context, flags *pflag.FlagSet) (*forge.Repo, error) {
	repo, err := forge.Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	// A run that came with a clone could claim that any command had been approved.
	if file, err := repo.Tracked(ctx, store.DefaultFolder, board.Folder); err != nil {
		return nil, err
	} else if file != "" {
		return nil, fmt.Errorf(`%s is in git, so it cannot be trusted to hold your own pipeline; move it away, and take it out with "git rm -r --cached"`, view.Flat(file))
	}
	dir := a.dir
	if err := a.moveTo(repo.Root, flags); err != nil {
		return nil, err
	}
	if dir == store.DefaultFolder {
		if a.dir = dir; repo.Up != "" {
			a.storeFlag = " --dir " + repo.Up + dir
		}
	}
	return repo, nil
}

// currentPipeline returns the run of the project that has been entered, if it has one.
func (a *app) currentPipeline(ctx context.Context) (run store.Run, found bool, err error) {
	run, err = readStore(a, func(s *store.Store) (store.Run, error) {
		id, err := s.Slot(ctx, board.Slot, "")
		if err != nil || id.TextOrEmpty() == "" {
			return store.Run{}, err
		}
		return s.FindRun(ctx, id.TextOrEmpty())
	})
	if errors.Is(err, store.ErrNoRun) { // gc has removed it
		err = nil
	}
	return run, run.ID != "", err
}

// resumePipeline is resume for the run of a pipeline, with the flags that it shares.
func (a *app) resumePipeline(ctx context.Context, id string, sealed []byte, given *pflag.FlagSet) (err error) {
	if note, trusted := a.openLaunchNote(sealed, id); trusted {
		err = a.moveTo(note.Folder, given)
	}
	var f pipelineFlags
	f.addFlags(new(cobra.Command))
	given.Visit(func(flag *pflag.Flag) {
		if flag.Name == "dir" || flag.Name == "json" {
			return
		}
		for _, v := range valuesOf(flag) {
			if f.set.Set(flag.Name, v) != nil {
				err = fmt.Errorf(`--%s is not for a pipeline's run; see "morphogen pipeline run --help"`, flag.Name)
			}
		}
	})
	if err != nil {
		return err
	}
	return a.inProject(ctx, &f, func(p *pipelineProject) error { return p.runToGoal(ctx) })
}

func (a *app) pipelineEjectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "eject [DIR]",
		Short: "Copy the pipeline's manifests into a folder, to edit them",
		Args:  operands(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			folder, files := append(args, "pipeline")[0], pipeline.Files()
			entries, _ := fs.ReadDir(files, ".") // embedded, so it is there
			for _, entry := range entries {
				path := filepath.Join(folder, entry.Name())
				if _, err := os.Lstat(path); err == nil {
					return fmt.Errorf("%s is there already, so nothing was written; name another folder", path)
				}
			}
			if err := os.CopyFS(folder, files); err != nil {
				return err
			}
			a.stdout.line("wrote %s to %s", view.Count(len(entries), "manifest"), folder)
			a.stderr.line("check them with \"morphogen check %s\", and use them with \"morphogen pipeline run --manifests %s\"", filepath.Join(folder, pipeline.RootFile), folder)
			return nil
		},
	}
}
