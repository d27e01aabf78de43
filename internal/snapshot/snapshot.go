// Package snapshot says how a stored run stands now: its receipt so far, what it
// waits for, and what to call its state. It sends nothing, and changes nothing.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A Snapshot is a run as its journal and decisions now have it.
type Snapshot struct {
	Organism *organism.Organism
	Receipt  *receipt.Receipt
	// Waits are the requests that only a person can settle.
	Waits []*scheduler.Request
}

// Take runs the scheduler on a run's journal, interrupted from the start, so that
// nothing goes out. Whether a process is driving the run makes no difference. For
// a run that has ended, the error is [store.ErrFinished].
func Take(ctx context.Context, from *store.Store, id string) (s Snapshot, _ error) {
	journal, err := from.Peek(ctx, id)
	if err != nil {
		return s, fmt.Errorf("%s: %w", id, err)
	}
	header := journal.Header
	if s.Organism, err = replay.Organism(header); err != nil {
		return s, fmt.Errorf("%s: %w", id, err)
	}
	interrupted, interrupt := context.WithCancel(ctx)
	interrupt()
	var parked []*scheduler.Request
	s.Receipt, err = scheduler.Run(interrupted, s.Organism, header.Args, scheduler.Host{
		Journal: journal, Budgets: header.Host.Get("budgets"), Prices: header.Prices(),
		Waiting: func(r *scheduler.Request) { parked = append(parked, r) },
	})
	if err == nil {
		s.Waits = StillWaiting(s.Receipt, parked)
	}
	return s, err
}

// Receipt returns a run's receipt, whether or not it has ended.
func Receipt(ctx context.Context, from *store.Store, id string) (*receipt.Receipt, error) {
	if s, err := Take(ctx, from, id); !errors.Is(err, store.ErrFinished) {
		return s.Receipt, err
	}
	ended, err := from.FindRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return from.Receipt(ctx, ended.Digest)
}

// StillWaiting keeps the requests that need a person, and that the run did not
// go on to settle, in the receipt's order.
func StillWaiting(r *receipt.Receipt, parked []*scheduler.Request) (waits []*scheduler.Request) {
	forPerson := map[receipt.EffectID]*scheduler.Request{}
	for _, request := range parked {
		if request.NeedsPerson() {
			forPerson[request.EffectID] = request
		}
	}
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Status == receipt.StatusWaiting && forPerson[e.EffectID] != nil {
			waits = append(waits, forPerson[e.EffectID])
		}
	}
	return waits
}

// ForPerson leaves out the writes of a run that a process is driving, since those
// are in flight, and not in doubt.
func ForPerson(in *store.Store, id string, waits []*scheduler.Request) []*scheduler.Request {
	isWrite := func(r *scheduler.Request) bool { return !r.Kind.IsDecision() }
	if slices.ContainsFunc(waits, isWrite) && in.IsOwnedHere(id) {
		return slices.DeleteFunc(slices.Clone(waits), isWrite)
	}
	return waits
}

// Outcome is what to call a run. The store says "running" also of one that was
// killed, and of one whose process waits for a person.
func Outcome(stored receipt.Outcome, isOwned, waits bool) receipt.Outcome {
	switch {
	case stored != store.Running:
		return stored
	case !isOwned:
		return store.Killed
	case waits:
		return receipt.Waiting
	}
	return stored
}
