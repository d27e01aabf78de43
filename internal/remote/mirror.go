package remote

import (
	"context"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A Mirror copies a cluster's runs into a store, where every command and the
// studio read them as they do local ones. The cluster alone decides anything.
type Mirror struct {
	Cluster
	Local   *store.Store
	Compile func(header *receipt.Receipt) (*organism.Organism, error)
}

// Pull brings the copy of a run up to date, or makes one. It leaves alone a run
// that has ended, or that is driven anywhere else.
func (m *Mirror) Pull(ctx context.Context, id string) error {
	run, copied, err := m.find(ctx, id)
	if err != nil || run.ID != "" && !SamePlace(copied.Place, m.Place()) {
		return err
	}
	status, err := m.Status(ctx, id, copied.Entries)
	if errors.Is(err, ErrNoRun) && run.ID != "" {
		return fmt.Errorf(`%w any more; "morphogen cancel %s %s" ends its copy`, err, id, m.Place())
	} else if err != nil {
		return err
	}
	return m.keep(ctx, id, copied.Entries, status)
}

// find returns a zero run if the store has none of that id.
func (m *Mirror) find(ctx context.Context, id string) (store.Run, store.Remote, error) {
	run, err := m.Local.FindRun(ctx, id)
	if errors.Is(err, store.ErrNoRun) || err == nil && run.ID != id {
		return store.Run{}, store.Remote{}, nil
	} else if err != nil {
		return run, store.Remote{}, err
	}
	copied, err := m.Local.Remote(ctx, id)
	return run, copied, err
}

// keep puts into the store a status whose entries begin at since.
func (m *Mirror) keep(ctx context.Context, id string, since int, status Status) error {
	run, copied, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	if run.ID == "" {
		header := status.Header
		if status.Receipt != nil {
			header = status.Receipt.Header(status.Receipt.Args)
		}
		if header == nil {
			return fmt.Errorf("the copy of the run has left the store: %w", store.ErrNoRun)
		}
		if err := m.fetchFiles(ctx, header.Args); err != nil {
			return err
		}
		if err := m.Local.CopyRun(ctx, store.Run{ID: id, Started: status.Started}, m.Place(), header); err != nil {
			return err
		}
		if run, copied, err = m.find(ctx, id); err != nil { // which another process may have copied first
			return err
		}
	}
	if !SamePlace(copied.Place, m.Place()) { // another process has seen it end
		return nil
	}
	if skip := copied.Entries - since; skip >= 0 && skip < len(status.Entries) {
		fresh := status.Entries[skip:]
		if err := errors.Join(m.fetchKept(ctx, fresh), m.Local.CopyEntries(ctx, id, copied, fresh)); err != nil {
			return err
		}
		copied.Entries, run.Outcome = copied.Entries+len(fresh), store.Running
	}
	isCurrent := copied.Entries == since+len(status.Entries)
	if status.Ended || status.Idle && isCurrent && run.Outcome != receipt.Waiting {
		return m.keepReceipt(ctx, id, copied, status)
	}
	return nil
}

func (m *Mirror) keepReceipt(ctx context.Context, id string, copied store.Remote, status Status) (err error) {
	r := status.Receipt
	if r == nil {
		r, err = m.receiptSoFar(ctx, id)
	} else {
		err = m.fetchKept(ctx, r.Effects)
	}
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	o, err := m.Compile(r)
	if err != nil {
		return err
	}
	run := store.Run{ID: id, Outcome: r.Outcome, Elapsed: status.Elapsed}
	if status.Cancelled && r.Outcome == receipt.Waiting {
		run.Outcome = store.Cancelled
	}
	return m.Local.CopyReceipt(ctx, run, copied, o.Manifest, r)
}

func (m *Mirror) receiptSoFar(ctx context.Context, id string) (*receipt.Receipt, error) {
	journal, err := m.Local.Peek(ctx, id)
	if err != nil {
		return nil, err
	}
	o, err := m.Compile(journal.Header)
	if err != nil {
		return nil, err
	}
	entries, err := journal.Begin(ctx, journal.Header)
	if err != nil {
		return nil, err
	}
	return scheduler.Rebuild(o, journal.Header, entries)
}
