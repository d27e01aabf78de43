package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// This file begins, answers and ends runs, and keeps their copies in step.

// promptEnd is how long cancelling may take without a word.
const promptEnd = 2 * time.Second

// End cancels a run, and returns once it has ended. The copy of one that the
// server has deleted ends as it stands. say is told what holds it up.
func (m *Mirror) End(ctx context.Context, id string, say func(trouble string)) error {
	err := m.Cancel(ctx, id)
	if errors.Is(err, ErrNoRun) {
		return m.keep(ctx, id, 0, Status{Ended: true, Cancelled: true})
	} else if err != nil {
		return err
	}
	if err := m.Pull(ctx, id); err != nil {
		return fmt.Errorf("%w; the run has been told to stop, and will once a worker can go on with it", err)
	}
	journal, err := m.Local.Peek(ctx, id)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	o, err := m.Compile(journal.Header)
	if err != nil {
		return err
	}
	defer time.AfterFunc(promptEnd, func() { say("waiting for the run's calls in flight; a write is never abandoned") }).Stop()
	return m.Follow(ctx, id, o, journal.Header, scheduler.Host{Linger: func() bool { return true }}, say)
}

// Tell gives a run what a person says, and returns once its copy shows that.
func (m *Mirror) Tell(ctx context.Context, id string, entry receipt.Effect) error {
	err := m.Settle(ctx, id, entry)
	_ = m.Pull(ctx, id) // which the next command does again
	if errors.Is(err, scheduler.ErrSettled) || errors.Is(err, ErrEnded) {
		return store.ErrDecided
	}
	return err
}

// Begin submits a run, with all that it needs from the store.
func (m *Mirror) Begin(ctx context.Context, s Submission) error {
	if err := m.share(ctx, s.Header); err != nil {
		return err
	}
	if err := m.Submit(ctx, s); errors.Is(err, ErrSilent) {
		return fmt.Errorf(`%w; the run may have begun all the same, so see "morphogen show %s %s" before you submit it again`, err, s.ID, m.Place())
	} else if err != nil {
		return err
	}
	return m.Local.CopyRun(ctx, store.Run{ID: s.ID, Started: time.Now()}, m.Place(), s.Header)
}
