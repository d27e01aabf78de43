package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

const runHelp = `A RUN is a receipt file, a run's id, a unique prefix of an id or a digest, or "last".`

// findReceipt reads the receipt of a RUN.
func (a *app) findReceipt(ctx context.Context, name string) (*receipt.Receipt, error) {
	if name == "-" {
		text, err := readStdin(receipt.MaxSize)
		if err != nil {
			return nil, err
		}
		return receipt.Parse("stdin", text)
	}
	if isFile(name) {
		return receipt.Read(name)
	}
	run, err := a.storedRun(ctx, name)
	if err != nil {
		return nil, err
	}
	if a.warnOfCopies(ctx, run); run.Outcome == store.Running {
		s, err := a.snapshotOf(ctx, run.ID)
		return s.Receipt, err
	}
	return a.store.Receipt(ctx, run.Digest)
}

func (a *app) storedRun(ctx context.Context, name string) (store.Run, error) {
	run, err := readStore(a, func(s *store.Store) (store.Run, error) { return s.FindRun(ctx, name) })
	if run.ID == "" && (err == nil || errors.Is(err, store.ErrNoRun)) {
		err = fmt.Errorf(`%s: there is no such file, and no such run in %s; see "morphogen runs"`, name, a.dir)
	}
	return run, err
}

// findRun returns the one run that a RUN stands for, to act on it. Equal runs
// have equal receipts, so a receipt or its digest does not always name one.
func (a *app) findRun(ctx context.Context, name string) (store.Run, error) {
	key := name
	if isFile(name) {
		r, err := receipt.Read(name)
		if err != nil {
			return store.Run{}, err
		}
		key = r.Digest.String()
	}
	run, err := a.storedRun(ctx, key)
	if err != nil || key == "last" || strings.HasPrefix(run.ID, key) {
		return run, err
	}
	unfinished, err := a.store.Unfinished(ctx)
	var twins []string
	for _, other := range unfinished {
		if other.Digest == run.Digest {
			twins = append(twins, other.ID)
		}
	}
	if len(twins) > 1 {
		err = fmt.Errorf("%s is the receipt of several runs; name one of %s", name, some(twins))
	}
	return run, err
}

func (a *app) receiptCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "receipt RUN",
		Short:             "Print a run's receipt; for one that has not ended, as it now stands",
		Args:              operands(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.findReceipt(cmd.Context(), args[0])
			if err == nil {
				a.stdout.jsonLine(r.Bytes())
			}
			return err
		},
	}
}

// isFile reports whether a name is meant as a file, even one that is missing.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return strings.ContainsAny(name, `./\`) || err == nil && !info.IsDir() || err != nil && errors.Is(err, fs.ErrPermission)
}

func (a *app) completeRuns(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	runs, _ := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Runs(cmd.Context(), 20) })
	var names []cobra.Completion
	if len(runs) > 0 {
		names = append(names, "last")
	}
	for _, run := range runs {
		names = append(names, cobra.CompletionWithDesc(run.ID, view.Flat(run.Title+", "+string(run.Outcome))))
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) runsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs in the store, newest first",
		Args:  operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Runs(cmd.Context(), max(limit, 0)) })
			if err != nil {
				return err
			}
			a.warnOfCopies(cmd.Context(), runs...)
			return a.printRuns(cmd.Context(), runs, limit > 0 && len(runs) == limit)
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, "list at most this many; 0 for all")
	return cmd
}

func (a *app) printRuns(ctx context.Context, runs []store.Run, mayBeMore bool) error {
	if mayBeMore {
		a.stderr.line("these are the newest %d; --limit 0 lists all", len(runs))
	}
	for i, run := range runs {
		runs[i].Outcome = a.outcomeOf(ctx, run)
	}
	if a.json {
		return report(a.stdout, runs)
	}
	if len(runs) == 0 {
		a.stderr.line("there are no runs in %s yet", a.dir)
		return nil
	}
	rows := [][]string{{"RUN", "STARTED", "TOOK", "OUTCOME", "CALLS", "COST", "RECEIPT", "ORGANISM"}}
	for _, run := range runs {
		rows = append(rows, []string{
			run.ID, run.Started.Local().Format(time.DateTime), run.Elapsed.Round(time.Millisecond).String(),
			string(run.Outcome), fmt.Sprint(run.Work.AgentCalls), view.Dollars(run.Work.Cost), short(run.Digest), run.Title,
		})
	}
	a.stdout.table(rows)
	return nil
}

// outcomeOf returns the outcome that people see.
func (a *app) outcomeOf(ctx context.Context, run store.Run) receipt.Outcome {
	isOwned, waits := run.Outcome == store.Running && a.store.IsOwned(run.ID), false
	if isOwned {
		s, _ := a.snapshotOf(ctx, run.ID) // a run that cannot be replayed is still listed
		waits = len(snapshot.ForPerson(a.store, run.ID, s.Waits)) > 0
	}
	return snapshot.Outcome(run.Outcome, isOwned, waits)
}
