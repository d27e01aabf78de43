package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "End for good a run that waits, was killed or is on Temporal",
		Long: `End a run that has not ended. It keeps its receipt so far, and can be verified and
redone, but not resumed. On Temporal, its writes in flight are awaited first.`,
		Args:              operands(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := a.findRun(ctx, args[0])
			if err != nil {
				return err
			}
			if err := a.cancel(ctx, run.ID); err != nil {
				return fmt.Errorf("%s: %w", run.ID, err)
			}
			if run, err = a.store.FindRun(ctx, run.ID); err != nil || a.json {
				return errors.Join(err, report(a.stdout, run))
			}
			if run.Outcome == store.Cancelled {
				a.stdout.line("the run %s is cancelled", run.ID)
			} else {
				a.stdout.line("the run %s had nothing left to cancel, and is %s", run.ID, run.Outcome)
			}
			return nil
		},
	}
}

func (a *app) cancel(ctx context.Context, id string) error {
	mirror, err := a.mirrorOf(ctx, id)
	if err != nil {
		return err
	} else if mirror != nil {
		return mirror.End(ctx, id, func(trouble string) { notice("%s", trouble) })
	}
	if current, _, _ := a.currentPipeline(ctx); current.ID == id { // a slot that cannot be read names no run
		return errors.New(`this is the pipeline's run; use "morphogen pipeline reset"`)
	}
	journal, err := a.store.Adopt(ctx, id)
	if errors.Is(err, store.ErrOwned) {
		return fmt.Errorf("%w; interrupt that first", err)
	} else if err != nil {
		return err
	}
	defer journal.Close()
	s, err := a.snapshotOf(ctx, id)
	if err != nil {
		return err
	}
	if s.Receipt.Outcome != receipt.Waiting { // it was killed with every answer in hand
		return journal.Finish(ctx, s.Organism.Manifest, s.Receipt)
	}
	return journal.Cancel(ctx, s.Organism.Manifest, s.Receipt)
}
