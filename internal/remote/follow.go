package remote

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const followInterval = 250 * time.Millisecond

// Follow copies a run as it goes, and tells a host's listeners what they would
// hear of a local one. It returns when the run ends, when it waits for a person
// and the host does not linger, or when ctx ends. say is told what holds it up.
func (m *Mirror) Follow(ctx context.Context, id string, o *organism.Organism, header *receipt.Receipt, host scheduler.Host, say func(trouble string)) error {
	machine, err := scheduler.New(o, header.Args, scheduler.Options{Budgets: header.Host.Get("budgets"), Prices: header.Prices(), Trace: host.Trace})
	if err != nil {
		return err
	}
	echo := &echo{host: host, machine: machine, open: map[receipt.EffectID]*scheduler.Request{}}
	ended, stopAwaiting := context.WithCancel(ctx)
	defer stopAwaiting()
	go func() {
		m.Await(ended, id)
		stopAwaiting()
	}()
	lingers := func() bool { return host.Linger != nil && host.Linger() }
	var said []string
	for since, wake := 0, ended.Done(); ; {
		select {
		case <-time.After(followInterval):
		case <-wake:
			wake = nil
		}
		lingered := lingers() // before the status, which a decision just then would outdate
		status, err := m.Status(ctx, id, since)
		if err == nil {
			err = m.keep(ctx, id, since, status)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrSilent), errors.Is(err, ErrStuck):
			status = Status{Troubles: []string{err.Error() + "; the run is safe, and this goes on waiting"}}
		case err != nil:
			return err
		}
		for _, trouble := range status.Troubles {
			if !slices.Contains(said, trouble) {
				say(trouble)
			}
		}
		said, since = status.Troubles, since+len(status.Entries)
		if echo.hear(status); status.Ended || status.Idle && !lingered && !lingers() {
			return nil
		}
	}
}

// An echo runs a machine on the answers that the cluster's has had.
type echo struct {
	host    scheduler.Host
	machine *scheduler.Machine
	open    map[receipt.EffectID]*scheduler.Request
	waits   map[receipt.EffectID]bool
}

func (e *echo) hear(status Status) {
	entries := status.Entries
	if status.Receipt != nil {
		entries = status.Receipt.Effects // which also come after their causes
	}
	e.ask()
	for i := range entries {
		entry := &entries[i]
		if r := e.open[entry.EffectID]; r != nil && entry.Status != receipt.StatusWaiting && entry.OutputDigest.IsZero() {
			if delete(e.open, entry.EffectID); e.host.Answered != nil {
				e.host.Answered(r, entry.Answer)
			}
			e.machine.Answer(r, entry.Answer)
			e.ask()
		}
	}
	if len(status.Waits) == 0 || e.host.Waiting == nil {
		return
	}
	told := e.waits
	e.waits = map[receipt.EffectID]bool{}
	for _, id := range status.Waits {
		if r := e.open[id]; r != nil {
			if e.waits[id] = true; !told[id] {
				r.InDoubt = !r.Kind.IsDecision()
				e.host.Waiting(r)
			}
		}
	}
}

func (e *echo) ask() {
	for r := e.machine.Next(); r != nil; r = e.machine.Next() {
		e.machine.Park(r)
		e.open[r.EffectID] = r
	}
}
