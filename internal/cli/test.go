package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

type testFlags struct {
	job    jobFlags
	update bool
	junit  string
}

func (a *app) testCommand() *cobra.Command {
	f := testFlags{job: jobFlags{reuses: true}}
	cmd := &cobra.Command{
		Use:   "test [FOLDER | RECEIPT]",
		Short: "Replay saved receipts against today's manifests, offline",
		Long: `Replay each *.receipt.json in and below FOLDER, or one RECEIPT, against today's manifest,
and show the first request or output that changed. NAME.receipt.json and
NAME.CASE.receipt.json go with NAME.morphogen.yaml; run.receipt.json, which each run
overwrites, counts only when it is named. Nothing is called, except with
--update, which takes the flags of "run".`,
		Example: "  morphogen test\n  morphogen test --update --model ollama/qwen3",
		Args:    operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.test(cmd.Context(), append(args, ".")[0], &f)
		},
	}
	f.job.addFlags(cmd)
	cmd.Flags().BoolVar(&f.update, "update", false, "record again what changed, and rewrite those receipts")
	cmd.Flags().StringVar(&f.junit, "junit", "", "a `file` for a JUnit XML report")
	return cmd
}

type testStatus string

const (
	testPassed  testStatus = "ok"
	testFailed  testStatus = "failed"
	testUpdated testStatus = "updated"
)

type testResult struct {
	Receipt  string              `json:"receipt"`
	Manifest string              `json:"manifest,omitzero"`
	Status   testStatus          `json:"status"`
	Problem  string              `json:"problem,omitzero"`
	Change   *receipt.Difference `json:"change,omitzero"`
}

func (a *app) test(ctx context.Context, dir string, f *testFlags) error {
	files, err := reuse.Tests(dir)
	if err != nil {
		return err
	}
	if f.junit != "" {
		if err := checkDestination("report", "--junit", f.junit, files...); err != nil {
			return err
		}
	}
	if f.update {
		var leave func()
		ctx, leave = interruptible(ctx)
		defer leave()
	}
	budgets, _, err := f.job.overrides(organism.Budgets{})
	if err != nil {
		return err
	}
	suite := &reuse.Suite{Registry: cells.Builtins(), Modules: f.job.sources.modules, Budgets: budgets}
	var results []testResult
	var verdict error
	for _, file := range files {
		result := a.testReceipt(ctx, suite, file, f)
		if results = append(results, result); result.Status == testFailed {
			verdict = exitFailed
		}
		if ctx.Err() != nil {
			return exitInterrupted
		}
	}
	err = a.printTests(results, suite.Gaps(), verdict == nil)
	if f.junit != "" {
		err = errors.Join(err, writeJUnit(f.junit, results))
	}
	return cmp.Or(err, verdict)
}

func (a *app) testReceipt(ctx context.Context, suite *reuse.Suite, file string, f *testFlags) testResult {
	c := suite.Replay(file)
	result := testResult{file, c.Manifest, testFailed, c.Problem(), c.Change}
	if result.Problem == "" {
		result.Status = testPassed
	} else if f.update && c.Manifest != "" && !errors.Is(c.Err, reuse.ErrOverBudget) { // reused answers would cost the same
		if err := a.update(ctx, file, c, &f.job); err != nil {
			result.Problem += "\nnot updated: " + err.Error()
		} else {
			result.Status = testUpdated
			suite.Replay(file) // for what it now covers
		}
	}
	return result
}

// update rewrites a receipt, unless that would put a broken run in place of a good one.
func (a *app) update(ctx context.Context, file string, c reuse.Case, f *jobFlags) (err error) {
	r := c.Replayed
	if r == nil {
		if r, err = a.recordAgain(ctx, c, f); err != nil {
			return err
		}
	}
	if old := c.Recording.Receipt; ctx.Err() != nil || r.Outcome != receipt.Complete && !endAlike(old, r) {
		if r.Failure != nil {
			return fmt.Errorf("the new run failed at %s: %s", r.Failure.Path, r.Failure.Error())
		}
		return fmt.Errorf("the new run is %s", r.Outcome)
	}
	return writeFile(file, receiptFile(r))
}

func endAlike(a, b *receipt.Receipt) bool {
	return a.Outcome == b.Outcome && (a.Failure == nil || b.Failure == nil || a.Failure.Path == b.Failure.Path && a.Failure.Code == b.Failure.Code)
}

func (a *app) recordAgain(ctx context.Context, c reuse.Case, f *jobFlags) (*receipt.Receipt, error) {
	crew, err := a.hire(f) // for each receipt, so that queues of responses start over
	if err != nil {
		return nil, err
	}
	j, err := a.prepare(ctx, crew, c.Manifest)
	if err != nil {
		return nil, err
	}
	redo, err := reuse.NewRedo(j.organism, c.Recording, reuse.Overrides{})
	if err != nil {
		return nil, err
	}
	if err := a.furnish(ctx, j); err != nil {
		return nil, err
	}
	j.host.Budgets = c.Recording.BudgetsWith(j.host.Budgets)
	redo.Wrap(&j.host, crew.roster.Skip)
	j.host.Store = withSlots{j.host.Store, c.Recording.Slots(ctx)}
	r, err := scheduler.Run(ctx, j.organism, c.Recording.Receipt.Args, j.host)
	if err == nil {
		printReused(a.stderr, redo.Steps())
	}
	return r, err
}

// withSlots keeps a test from the user's own slots.
type withSlots struct {
	scheduler.Store
	slots *scheduler.Memory
}

func (s withSlots) Slot(ctx context.Context, name, key string) (value.Value, error) {
	return s.slots.Slot(ctx, name, key)
}

func (s withSlots) SetSlot(ctx context.Context, name, key string, v value.Value) error {
	return s.slots.SetSlot(ctx, name, key, v)
}

func (a *app) printTests(results []testResult, gaps []reuse.Gaps, ok bool) error {
	if a.json {
		return report(a.stdout, struct {
			OK        bool         `json:"ok"`
			Tests     []testResult `json:"tests"`
			Uncovered []reuse.Gaps `json:"uncovered"`
		}{ok, results, gaps})
	}
	p, tally := a.stdout, map[testStatus]int{}
	for _, result := range results {
		tally[result.Status]++
		p.line("%-7s %s", result.Status, view.Flat(result.Receipt))
		for line := range strings.Lines(result.Problem) {
			p.line("  %s", strings.TrimSuffix(line, "\n"))
		}
	}
	for _, g := range gaps {
		p.line("no receipt covers, in %s:", view.Flat(g.Manifest))
		for _, cell := range g.Cells {
			p.line("  cell %s", view.Flat(cell))
		}
		for _, edge := range g.Edges {
			p.line("  edge %s", view.Flat(edge))
		}
	}
	p.line("%d passed, %d failed, %d updated", tally[testPassed], tally[testFailed], tally[testUpdated])
	return nil
}
