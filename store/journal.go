package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// ErrFinished is the error for a run that has no journal, because it has ended.
var ErrFinished = errors.New("the run has ended")

// Journal is one process's hold on one run: a [scheduler.Journal]. Until it is
// closed, no other can drive that run.
type Journal struct {
	store  *Store
	id     string
	owner  *flock.Flock // nil if the journal is only looked at
	opened time.Time

	isNew  bool
	parent string
	launch []byte

	// Source, if it is set before a new run begins, keeps the run out of lists.
	Source string
	// Header is what the run was given. It is nil until a new run begins.
	Header *receipt.Receipt
	past   []receipt.Effect
	times  timeLog

	entries      atomic.Int64
	lastDecision int64
	finished     bool

	locking   chan struct{}
	slotLocks []*flock.Flock
}

var (
	_ scheduler.Journal  = (*Journal)(nil)
	_ scheduler.Deferrer = (*Journal)(nil)
)

func (s *Store) journal(id string, owner *flock.Flock) *Journal {
	return &Journal{store: s, id: id, owner: owner, opened: time.Now(), locking: make(chan struct{}, 1)}
}

// ID returns the run's.
func (j *Journal) ID() string { return j.id }

// Start returns the journal of a new run. parent is the run whose answers it
// reuses, if any. launch is the caller's note of how to resume it.
func (s *Store) Start(ctx context.Context, id, parent string, launch []byte) (*Journal, error) {
	owner, err := s.own(ctx, id)
	if err != nil {
		return nil, err
	}
	j := s.journal(id, owner)
	j.isNew, j.parent, j.launch = true, parent, launch
	return j, nil
}

// Adopt returns the journal of a run that is to go on. Its errors include
// [ErrOwned], [ErrFinished] and [*RemoteError].
func (s *Store) Adopt(ctx context.Context, id string) (*Journal, error) {
	if err := s.refuseRemote(ctx, id); err != nil {
		return nil, err
	}
	owner, err := s.own(ctx, id)
	if err != nil {
		return nil, err
	}
	j := s.journal(id, owner)
	if err := j.read(ctx); err != nil {
		j.finished = errors.Is(err, ErrFinished)
		j.Close()
		return nil, err
	}
	return j, nil
}

// Peek returns a journal as it stands, even while another process drives the
// run. Whatever is appended to it is dropped.
func (s *Store) Peek(ctx context.Context, id string) (*Journal, error) {
	j := s.journal(id, nil)
	return j, j.read(ctx)
}

func (j *Journal) read(ctx context.Context) error {
	type row struct {
		entry int64
		times []byte
		record
	}
	rows, err := list(ctx, j.store, func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.entry, &r.checksum, &r.body, &r.times)
		return r, err
	}, `SELECT entry, checksum, body, times FROM journal WHERE run = ? ORDER BY entry`, j.id)
	if err == nil && len(rows) == 0 {
		return ErrFinished
	}
	for i, r := range rows {
		if err != nil || !r.intact() || (i == 0) != (r.entry == 0) {
			return damaged("the journal of the run " + j.id)
		}
		var effects []receipt.Effect
		if i == 0 {
			j.Header, err = receipt.Parse(j.id, r.body)
		} else {
			effects, err = receipt.ParseEffects(r.body)
		}
		j.past = append(j.past, effects...)
		j.times.marks = append(j.times.marks, r.times...)
		j.times.taken = len(j.times.marks)
		j.entries.Store(r.entry)
	}
	return err
}

// Begin implements [scheduler.Journal]. It leaves the sync to the first intent,
// since the world is unchanged until then.
func (j *Journal) Begin(ctx context.Context, header *receipt.Receipt) ([]receipt.Effect, error) {
	if j.owner == nil {
		return j.past, nil
	}
	return j.past, j.store.writeUnsynced(ctx, func(tx *writer) error {
		if j.Header != nil {
			_, err := tx.exec(ctx, `UPDATE runs SET outcome = ? WHERE id = ?`, Running, j.id)
			return err
		}
		run := Run{ID: j.id, Manifest: header.ManifestDigest, Title: header.Title(), Outcome: Running, Started: j.opened, Parent: j.parent, Source: j.Source}
		if err := insertRun(ctx, tx, run, j.launch); err != nil {
			return err
		}
		j.Header = header
		return insertRows(ctx, tx, journalRow{j.id, 0, header.Bytes(), nil})
	})
}

func (j *Journal) row(entries ...receipt.Effect) journalRow {
	return journalRow{j.id, j.entries.Add(1), receipt.EncodeEffects(entries), j.times.take()}
}

// Append implements [scheduler.Journal].
func (j *Journal) Append(_ context.Context, entries []receipt.Effect) error {
	if j.owner == nil {
		return nil
	}
	return j.store.append(j.row(entries...))
}

// AppendUnsynced implements [scheduler.Deferrer].
func (j *Journal) AppendUnsynced(ctx context.Context, entries []receipt.Effect) error {
	if j.owner == nil {
		return nil
	}
	return j.store.writeUnsynced(ctx, func(tx *writer) error { return insertRows(ctx, tx, j.row(entries...)) })
}

// WriteSlot implements [scheduler.Journal].
func (j *Journal) WriteSlot(ctx context.Context, w scheduler.SlotWrite, entry receipt.Effect) error {
	return j.store.write(ctx, func(tx *writer) error {
		var current value.Digest
		err := tx.QueryRowContext(ctx, `SELECT checksum FROM slots WHERE name = ? AND key = ?`, w.Name, w.Key).Scan(digestColumn{&current})
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if err := w.Check(current); err != nil {
			return err
		}
		if err := setSlot(ctx, tx, w.Name, w.Key, w.Value); err != nil {
			return err
		}
		j.Clock([]receipt.Effect{entry}, nil)
		return insertRows(ctx, tx, j.row(entry))
	})
}

// Close lets another process have the run. It may be called again.
func (j *Journal) Close() {
	if j.owner == nil {
		return
	}
	_ = j.owner.Close() // which frees it even if it reports an error
	// Two processes could lock two files of one name, but neither can drive a run that has ended.
	if j.finished || j.isNew && j.Header == nil {
		_ = os.Remove(j.owner.Path())
	}
}
