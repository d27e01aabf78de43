package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
)

const studyHelp = `

The report holds every receipt. On a terminal this prints its figures, and into a
pipe the report. After an interrupt, a crash or a gate, the same command goes on
where it stopped.`

func (a *app) benchCommand() *cobra.Command {
	cmd := a.studyCommand(evidence.Bench, "Compare organisms on the same cases, by quality and cost")
	cmd.Example = "  morphogen bench init demo\n  morphogen bench demo/bench.yaml --html report.html\n  morphogen bench verify bench.report.json"
	cmd.AddCommand(a.benchInitCommand(), a.verifyReportCommand(), a.inspectReportCommand())
	return cmd
}

func (a *app) foundryCommand() *cobra.Command {
	cmd := a.studyCommand(evidence.Foundry, "Promote the best candidate, and try it on cases that were held out")
	for _, sub := range []*cobra.Command{a.verifyReportCommand(), a.inspectReportCommand(), a.packWinnerCommand()} {
		sub.Aliases = []string{"search-" + sub.Name()}
		cmd.AddCommand(sub)
	}
	cmd.AddCommand(a.studyCommand(evidence.Search, "Run a foundry over generations, whose generator sees the last scores"))
	return cmd
}

type studyFlags struct {
	job                 jobFlags
	out, html           string
	jobs                int
	fresh, trust, cache bool
	countFaults         bool
}

func (a *app) studyCommand(kind evidence.Kind, short string) *cobra.Command {
	var f studyFlags
	cmd := &cobra.Command{
		Use: string(kind) + " CONFIG", Short: short, Long: short + "." + studyHelp, Args: oneConfig,
		RunE: func(cmd *cobra.Command, args []string) error { return a.study(cmd.Context(), kind, args[0], &f) },
	}
	f.job.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", string(kind)+".report.json", "the `file` for the report; - for none but standard output")
	flags.StringVar(&f.html, "html", "", "a `file` for the report as a page that needs no server")
	flags.IntVarP(&f.jobs, "jobs", "j", 8, "how many cases may run at once")
	flags.BoolVar(&f.fresh, "fresh", false, "start over, and do not go on with what was interrupted")
	flags.BoolVar(&f.countFaults, "count-faults", false, "write the report despite the faults of providers, commands or the judge, and count those runs as no pass")
	flags.BoolVar(&f.trust, "trust", false, "let the config run its commands and call its models, this once")
	flags.BoolVar(&f.cache, "cache-effects", false, "share the accepted answers of models with other runs of a bench or foundry")
	return cmd
}

// oneConfig takes the first of two operands for a subcommand that was mistyped.
func oneConfig(cmd *cobra.Command, args []string) error {
	var known []string
	for _, sub := range cmd.Commands() {
		known = append(known, sub.Name())
	}
	if len(args) == 2 && len(known) > 0 && filepath.Ext(args[0]) == "" {
		return fmt.Errorf("%q has no command %q; %s", cmd.CommandPath(), args[0], document.Suggest(args[0], known))
	}
	return operands(1, 1)(cmd, args)
}

// powersOf returns what of a config needs trust. Its name was typed, but it
// looks like data, and so may not have been read.
func powersOf(doc *document.Document) *config.Config {
	return config.OfPowers(doc.Name, evidence.Powers(doc.Root().Value))
}

func (a *app) trustStudy(path string, revoke bool) error {
	doc, err := document.Read(path)
	if err != nil {
		return err
	}
	if doc.Root().Get("cases").Missing() {
		return fmt.Errorf("%s: this is not the config of a bench or foundry, since it has no cases", path)
	}
	if err := a.trustConfig(powersOf(doc), revoke); err != nil || revoke || a.json {
		return err
	}
	for place, spec := range evidence.Powers(doc.Root().Value).Members() {
		a.stdout.line("  %s", view.Flat(place+": "+spec.String()))
	}
	return nil
}

// plan reads a config, and readies all its entrants.
func (a *app) plan(ctx context.Context, kind evidence.Kind, path string, f *studyFlags) (*evidence.Plan, *studyRunner, error) {
	if f.jobs < 1 {
		return nil, nil, fmt.Errorf("--jobs %d: it must be at least 1", f.jobs)
	}
	doc, err := document.Read(path)
	if err != nil {
		return nil, nil, err
	}
	host, err := a.newStudyHost(ctx, &f.job, doc)
	if err != nil {
		return nil, nil, err
	}
	plan, err := evidence.ReadConfig(doc, kind, host)
	if err != nil {
		return nil, nil, err
	}
	if !f.trust && !powersOf(doc).Trusted() {
		return nil, nil, fmt.Errorf(`%s: its executors run commands or call models, and are new or have changed; read them, and then run "morphogen trust %[1]s", or add --trust`, path)
	}
	if f.out != "-" {
		err = checkDestination("report", "--out", f.out, host.files...)
	}
	if f.html != "" && isSamePlace(f.html, f.out) {
		err = errors.New("--html and --out name the same file")
	} else if f.html != "" {
		err = cmp.Or(err, checkDestination("page", "--html", f.html, host.files...))
	}
	runner := &studyRunner{studyHost: host, cache: f.cache, countFaults: f.countFaults, posts: map[*evidence.Entrant]*post{}}
	for _, e := range plan.Everyone() {
		if err == nil {
			err = runner.admit(e)
		}
	}
	return plan, runner, err
}

// isSamePlace compares paths whose files may not exist yet. It ignores case, as some file systems do.
func isSamePlace(a, b string) bool {
	folderA, errA := os.Stat(filepath.Dir(a))
	folderB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(folderA, folderB) && strings.EqualFold(filepath.Base(a), filepath.Base(b))
}

func (a *app) study(ctx context.Context, kind evidence.Kind, path string, f *studyFlags) error {
	plan, runner, err := a.plan(ctx, kind, path, f)
	if err != nil {
		return err
	}
	subject, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	subject = string(kind) + " " + subject
	unlock := a.store.TryLock(subject)
	if unlock == nil {
		return fmt.Errorf("%s: another process is running this %s", path, kind)
	}
	defer unlock()
	if runner.study, err = a.openStudy(ctx, subject, path, f.fresh); err != nil {
		return err
	}

	live, leave := interruptibleAwaiting(ctx, "call")
	defer leave()
	stopShowing := runner.showProgress()
	r, err := evidence.Conduct(live, plan, runner, f.jobs)
	stopShowing()
	switch {
	case errors.Is(err, evidence.ErrWaiting):
		return runner.stopped(ctx, live.Err() != nil)
	case errors.Is(err, evidence.ErrNoCandidates):
		a.stderr.line("%v", err)
		return cmp.Or(a.store.EndStudy(ctx, runner.study, "", nil), error(exitFailed))
	case err != nil:
		return err
	}
	if err := r.CheckJudges(); err != nil && !f.countFaults {
		a.stderr.line("%s", view.Flat(err.Error()))
		a.stderr.line("mend the judge, and the same command judges the runs that have ended; --count-faults would count them as no pass")
		return exitFailed
	}
	if n := runner.recalled.Load(); n > 0 {
		a.stderr.line("%s had ended before, and cost nothing now", view.Count(n, "run"))
	}
	if f.cache {
		a.stderr.line("took %s from the cache, and charged them as new", view.Count(runner.cached.Load(), "answer"))
	}
	return a.deliverReport(ctx, runner.study, r, path, f)
}

func (a *app) openStudy(ctx context.Context, subject, title string, fresh bool) (string, error) {
	id, isNew, err := a.store.OpenStudy(ctx, subject, title)
	switch {
	case err != nil || isNew:
	case !fresh:
		a.stderr.line("going on from where %s stopped; --fresh would start over", title)
	default:
		if err = a.store.EndStudy(ctx, id, "", nil); err == nil {
			id, _, err = a.store.OpenStudy(ctx, subject, title)
		}
	}
	return id, err
}

// stopped says how to go on with a study that has no report yet.
func (s *studyRunner) stopped(ctx context.Context, interrupted bool) error {
	const most = 5
	slices.SortFunc(s.waiting, func(a, b finished) int { return cmp.Compare(a.id, b.id) })
	for _, run := range s.waiting[:min(most, len(s.waiting))] {
		s.stderr.line("  %s", howToSettle(s.inHint(ctx, run.id), run.waits[0]))
	}
	s.stderr.line("%d of %s have ended; the same command goes on from here", s.done.Load(), view.Count(s.expected.Load(), "run"))
	if interrupted {
		return exitInterrupted
	}
	if len(s.faults) > 0 {
		s.stderr.line("the fault of a provider or command ended %s, such as %s", view.Count(len(s.faults), "run"), view.Flat(slices.Min(s.faults)))
		if s.putOff.Load() {
			s.stderr.line("after %d in a row, no more were begun with the same executors", mostFaultsInARow)
		}
		s.stderr.line("the calls that failed are then made again, unless you add --count-faults")
		return exitFailed
	}
	s.stderr.line(`first settle what waits for a person, which "morphogen gates" lists`)
	return exitWaiting
}

// deliverReport ends the study last, so that until the report is safe it can be made again for nothing.
func (a *app) deliverReport(ctx context.Context, study string, r *evidence.Report, title string, f *studyFlags) error {
	text := r.Bytes()
	if len(text) >= evidence.MaxSize {
		return fmt.Errorf("the report would be over the ceiling of %d MiB; take some cases out, and the rest are not run again", evidence.MaxSize>>20)
	}
	if f.out != "-" {
		if err := writeFile(f.out, append(slices.Clip(text), '\n')); err != nil {
			return fmt.Errorf("cannot write the report to %s: %w", f.out, err)
		}
	}
	if a.json || !a.stdout.isTerminal || f.out == "-" {
		a.stdout.jsonLine(text)
		printFindings(a.stderr, r)
	} else {
		printFigures(a.stdout, r)
	}
	if err := cmp.Or(a.stdout.flush(), writeReportPage(r, title, f.html)); err != nil {
		return err
	}
	if f.out != "-" {
		a.stderr.line("report %s, in %s", r.Digest, f.out) // whole, for verify --digest
	}
	return a.store.EndStudy(ctx, study, r.Summary(), text)
}

func (a *app) benchInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write an example that runs offline: four designs and twelve cases",
		Args:  operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if entries, _ := os.ReadDir(args[0]); len(entries) > 0 {
				return fmt.Errorf("%s is not empty, so nothing was written; name another folder", args[0])
			}
			files, err := fs.Sub(evidence.Example, "example")
			if err == nil {
				err = os.CopyFS(args[0], files)
			}
			config := filepath.Join(args[0], "bench.yaml")
			if err != nil {
				return err
			} else if a.json {
				return report(a.stdout, map[string]string{"config": config})
			}
			a.stdout.line("Wrote an example. Try:\n  morphogen bench %q --html report.html", config)
			return nil
		},
	}
}
