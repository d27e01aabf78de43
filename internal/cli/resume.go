package cli

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) resumeCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a run that waits, was interrupted or was killed",
		Long: `Go on with a run, by default the newest that has not ended. Nothing that was
answered is asked again. It uses the folder and flags that the run began with,
except for those that you give now.`,
		Args:              operands(0, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.resume(cmd.Context(), append(args, "")[0], &f, cmd.Flags())
		},
	}
	f.job.withoutBudgets = true
	f.addFlags(cmd)
	return cmd
}

func (a *app) resume(ctx context.Context, name string, f *runFlags, flags *pflag.FlagSet) error {
	run, err := a.runToResume(ctx, name)
	if err != nil {
		return err
	}
	if run.IsOfStudy() {
		return fmt.Errorf("%s: this run is one case of a bench or foundry; give that command again, and it goes on", run.ID)
	}
	if run.Outcome == store.Redone {
		return fmt.Errorf(`%s: a redo has taken this run's place; see "morphogen runs"`, run.ID)
	}
	if run.Outcome == store.Cancelled {
		return fmt.Errorf(`%s: the run was cancelled; "morphogen run --from" reuses its answers`, run.ID)
	}
	if mirror, err := a.mirrorOf(ctx, run.ID); err != nil {
		return fmt.Errorf("%s: %w", run.ID, err)
	} else if mirror != nil {
		return a.followAgain(ctx, run.ID, f, flags)
	}
	note, err := a.store.Launch(ctx, run.ID)
	if err != nil {
		return err
	}
	if morphs.IsCall(note) && (run.Outcome == receipt.Waiting || run.Outcome == store.Running) {
		return a.resumeMorphCall(ctx, run.ID)
	}
	if current, _, _ := a.currentPipeline(ctx); current.ID == run.ID { // a slot that cannot be read names no run
		return a.resumePipeline(ctx, run.ID, note, flags)
	}
	if isTurn, err := a.resumeTurn(ctx, run.ID, note, f, flags); isTurn {
		return err
	}
	journal, err := a.store.Adopt(ctx, run.ID)
	ended := errors.Is(err, store.ErrFinished)
	if err != nil && !ended {
		return fmt.Errorf("%s: %w", run.ID, err)
	}
	if !ended {
		defer journal.Close()
	}
	if err := a.restoreFlags(note, run.ID, flags); err != nil {
		return fmt.Errorf("%s: %w", run.ID, err)
	}
	key, err := readSigningKey(f.sign)
	if err != nil {
		return err
	}
	if ended {
		return a.redeliver(ctx, run.ID, f.output, key)
	}
	f.job.reuses = f.reuse.givesAnswers()
	crew, err := a.hire(&f.job)
	if err != nil {
		return err
	}
	j, err := a.reopen(ctx, crew, journal.Header)
	if err != nil {
		return err
	}
	reusing, err := a.openReuse(ctx, &f.reuse, j)
	if err != nil {
		return err
	}
	if f.reuse.dryRun {
		return errors.New(`--dry-run is for run; "morphogen gates" lists what a run waits for`)
	}
	adopted := func() (*store.Journal, error) { return journal, nil }
	return a.complete(ctx, f, readied{crew, j, reusing, journal.Header.Args, adopted}, key)
}

// redeliver writes the receipt of a run that has ended, since a crash may have
// come between that and the file.
func (a *app) redeliver(ctx context.Context, id, output string, key ed25519.PrivateKey) error {
	r, err := a.findReceipt(ctx, id)
	if err != nil {
		return err
	}
	a.stderr.line("the run %s has ended already", id)
	unwritten := a.deliver(ctx, r, output, key)
	printOutcome(a.stderr, r)
	a.printHowToRetry(id, r)
	return cmp.Or(unwritten, statusOf(r, false))
}

func (a *app) runToResume(ctx context.Context, name string) (store.Run, error) {
	if name != "" {
		return a.findRun(ctx, name)
	}
	unfinished, err := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Unfinished(ctx) })
	if err != nil {
		return store.Run{}, err
	}
	if a.mirror != nil {
		unfinished = slices.DeleteFunc(unfinished, func(run store.Run) bool { return !a.hasCopy(ctx, run.ID) })
	}
	if len(unfinished) == 0 {
		return a.findRun(ctx, "last")
	}
	ownerless := slices.IndexFunc(unfinished, func(run store.Run) bool { return !run.IsOfStudy() && !a.store.IsOwned(run.ID) })
	return unfinished[max(0, ownerless)], nil
}

// reopen makes a job of what a run was given. Its manifests, signatures, budgets
// and prices are those that it began with, so what was approved is what runs.
func (a *app) reopen(ctx context.Context, c *crew, header *receipt.Receipt) (*job, error) {
	o, err := replay.Organism(header)
	if err != nil {
		return nil, err
	}
	if err := c.box.Reconnect(ctx, header); err != nil {
		return nil, err
	}
	p, err := a.newProject(ctx, ".", c.flags.sources)
	if err != nil {
		return nil, err
	}
	j, err := a.staff(ctx, c, o, p)
	if err != nil {
		return nil, err
	}
	j.host.Budgets, j.host.Prices = header.Host.Get("budgets"), header.Prices()
	return j, a.governAgain(ctx, c, j, header)
}
