package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/store"
)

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
		runs[i] = a.upToDate(ctx, run)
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

func (a *app) isLive(run store.Run) bool {
	return run.Outcome == store.Running && a.store.IsOwned(run.ID)
}

// upToDate gives a run that has not ended the outcome that people see, and its work so far.
func (a *app) upToDate(ctx context.Context, run store.Run) store.Run {
	if run.Outcome != store.Running {
		return run
	}
	now, err := a.snapshotOf(ctx, run.ID)
	if err == nil { // a run that cannot be replayed is still listed
		run.Work = now.Receipt.Work
	}
	run.Outcome = snapshot.Outcome(run.Outcome, a.isLive(run), len(snapshot.ForPerson(a.store, run.ID, now.Waits)) > 0)
	return run
}
