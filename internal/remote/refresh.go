package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/receipt"
)

// Refresh copies the newest runs, all that wait for a person, and what has
// become of those that were copied before. It goes on past one that it cannot read.
func (m *Mirror) Refresh(ctx context.Context, newest int) error {
	return m.refresh(ctx, newest, func(resting []string) []string { return resting })
}

// KeepFresh refreshes each second until ctx ends. say is told of each new trouble.
func (m *Mirror) KeepFresh(ctx context.Context, newest int, say func(trouble string)) {
	var turns rota
	for said := ""; ctx.Err() == nil; time.Sleep(time.Second) {
		trouble := ""
		if err := m.refresh(ctx, newest, turns.next); err != nil {
			trouble = err.Error()
		}
		if trouble != said && trouble != "" {
			say(trouble)
		}
		said = trouble
	}
}

// refresh asks only about those that pick chooses of the resting runs, which wait
// both in the list and in their copies. The list tells when one goes on or ends,
// though not when it has come to another gate meanwhile.
func (m *Mirror) refresh(ctx context.Context, newest int, pick func(resting []string) []string) error {
	listed, err := m.List(ctx, newest)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnlisted, err)
	}
	var ended, resting []string
	waits := map[string]bool{} // by the id of each open run
	for _, run := range listed {
		if run.Ended {
			ended = append(ended, run.ID)
		} else if run.Waits || len(waits) < newest {
			waits[run.ID] = run.Waits
		}
	}
	unfinished, err := m.Local.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, run := range unfinished { // of which Pull skips the local ones
		if waits[run.ID] && run.Outcome == receipt.Waiting {
			resting = append(resting, run.ID)
			delete(waits, run.ID)
		} else {
			waits[run.ID] = false
		}
	}
	open := append(slices.Sorted(maps.Keys(waits)), pick(resting)...)
	return errors.Join(m.pullAll(ctx, ended), m.pullAll(ctx, open)) // only the open need a worker
}

// A rota takes a few runs at a time, so that thousands which wait for weeks cost no more than those.
type rota struct{ at int }

func (r *rota) next(runs []string) []string {
	const most = 16
	if r.at >= len(runs) {
		r.at = 0
	}
	turn := runs[r.at:min(r.at+most, len(runs))]
	r.at += most
	return turn
}

func (m *Mirror) pullAll(ctx context.Context, runs []string) error {
	failures := make([]error, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, run := range runs {
		group.Go(func() error {
			err := m.Pull(ctx, run)
			if errors.Is(err, ErrSilent) {
				return err // as it would for each of the rest
			}
			if err != nil && ctx.Err() == nil {
				failures[i] = fmt.Errorf("%s: %w", run, err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(failures...))
}
