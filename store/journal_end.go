package store

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// Finish keeps the run's receipt and manifests. Unless the run is waiting, the
// receipt now holds all that the journal did, and that goes.
func (j *Journal) Finish(ctx context.Context, m *organism.Manifest, r *receipt.Receipt) error {
	return j.finish(ctx, m, r, r.Outcome)
}

// Retire ends a run as [Redone], with its receipt so far. If it could still go
// on, both it and its redo would make the writes that are left.
func (j *Journal) Retire(ctx context.Context, m *organism.Manifest, r *receipt.Receipt) error {
	return j.finish(ctx, m, r, Redone)
}

// Cancel ends a run as [Cancelled], with its receipt so far.
func (j *Journal) Cancel(ctx context.Context, m *organism.Manifest, r *receipt.Receipt) error {
	return j.finish(ctx, m, r, Cancelled)
}

func (j *Journal) finish(ctx context.Context, m *organism.Manifest, r *receipt.Receipt, outcome receipt.Outcome) error {
	err := j.store.write(ctx, func(tx *writer) error {
		if err := j.keepTimes(ctx, tx, outcome == receipt.Waiting); err != nil {
			return err
		}
		return keepOutcome(ctx, tx, Run{ID: j.id, Outcome: outcome, Elapsed: time.Since(j.opened)}, m, r)
	})
	j.finished = err == nil && outcome != receipt.Waiting
	return err
}

// keepOutcome adds the run's elapsed time to what it had.
func keepOutcome(ctx context.Context, tx *writer, run Run, m *organism.Manifest, r *receipt.Receipt) error {
	if err := putTree(ctx, tx, m); err != nil {
		return err
	}
	if err := putReceipt(ctx, tx, r); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `
		UPDATE runs SET digest = ?, outcome = ?, elapsed_ns = elapsed_ns + ?, steps = ?, agent_calls = ?, units = ?, tokens = ?, cost = ?
		WHERE id = ?`,
		r.Digest.String(), run.Outcome, run.Elapsed, r.Work.Steps, r.Work.AgentCalls, r.Work.Units, r.Work.Tokens, r.Work.Cost, run.ID)
	if err == nil && run.Outcome != receipt.Waiting {
		if _, err = tx.exec(ctx, `DELETE FROM journal WHERE run = ?`, run.ID); err == nil {
			_, err = tx.exec(ctx, `DELETE FROM decisions WHERE run = ?`, run.ID)
		}
	}
	return err
}
