package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/telemetry"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A finished run has a receipt, even if that could not be stored.
type finished struct {
	id      string
	receipt *receipt.Receipt
	unsaved error
	waits   []*scheduler.Request // for a person
}

// execute runs a furnished job on a copy of its host, as a new run in the store.
func (a *app) execute(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, l launch) (finished, error) {
	journal, err := a.startJournal(ctx, l)
	if err != nil {
		return finished{}, err
	}
	return drive(ctx, o, host, args, journal)
}

func (a *app) startJournal(ctx context.Context, l launch) (*store.Journal, error) {
	id := store.NewRunID()
	return a.store.Start(context.WithoutCancel(ctx), id, l.parent, l.note.seal(a.dir, id))
}

// drive takes a run, new or not, as far as it can go, and closes its journal.
func drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (finished, error) {
	defer journal.Close()
	run, alsoWaiting := finished{id: journal.ID()}, host.Waiting
	host.RunID, host.Journal = run.id, journal
	host.Waiting = func(r *scheduler.Request) {
		if run.waits = append(run.waits, r); alsoWaiting != nil {
			alsoWaiting(r)
		}
	}
	export := func(*receipt.Receipt) error { return nil }
	if telemetry.Enabled() {
		if finish, err := telemetry.Watch(ctx, o, &host); err != nil {
			notice("warning: no traces are exported: %v", err)
		} else {
			export = finish
		}
	}
	r, err := scheduler.Run(ctx, o, args, host)
	if r == nil {
		return run, err
	}
	run.receipt, run.waits = r, snapshot.StillWaiting(r, run.waits)
	if err = errors.Join(err, journal.Finish(context.WithoutCancel(ctx), o.Manifest, r)); err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		run.unsaved = fmt.Errorf(`%s; once that is mended, "morphogen resume %s" goes on`, reason, run.id)
	}
	if err := export(r); err != nil {
		notice("warning: %v", err)
	}
	return run, nil
}

// attended drives a run for someone who may watch it, answer its gates and
// interrupt it. It also returns the exit status that the outcome calls for.
func (a *app) attended(ctx context.Context, j *job, args value.Value, f *jobFlags, journal *store.Journal) (run finished, status, err error) {
	ctx, leave := interruptible(ctx)
	defer leave()
	defer a.watch(ctx, j, f, journal.ID())()
	if run, err = drive(ctx, j.organism, j.host, args, journal); err != nil {
		return run, nil, err
	}
	return run, statusOf(run.receipt, ctx.Err() != nil), nil
}

func statusOf(r *receipt.Receipt, interrupted bool) error {
	switch {
	case r.Outcome == receipt.Complete:
		return nil
	case r.Outcome == receipt.Waiting && interrupted:
		return exitInterrupted
	case r.Outcome == receipt.Waiting:
		return exitWaiting
	}
	return exitFailed
}
