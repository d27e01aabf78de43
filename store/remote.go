package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// A store can hold copies of runs that something else drives, so that all that
// reads a run reads those too. Once such a run has ended, it is like any other.

// Remote says where a run that has not ended is driven, and how much of its
// journal has been copied. It is zero for any other run.
type Remote struct {
	Place   string // in the caller's words
	Entries int
}

// RemoteError is the error for driving, or deciding for, a copy.
type RemoteError struct{ Place string }

func (e *RemoteError) Error() string { return "this run is driven elsewhere; add " + e.Place }

// Remote returns what the store has of a run that is driven elsewhere.
func (s *Store) Remote(ctx context.Context, id string) (Remote, error) {
	remote, err := remoteOf(ctx, s.db, id)
	return remote, explain(err)
}

func remoteOf(ctx context.Context, db rowQuerier, id string) (r Remote, err error) {
	err = db.QueryRowContext(ctx, `SELECT place, entries FROM remote_runs WHERE run = ?`, id).Scan(&r.Place, &r.Entries)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return r, err
}

func (s *Store) refuseRemote(ctx context.Context, id string) error {
	remote, err := s.Remote(ctx, id)
	if remote.Place != "" {
		return &RemoteError{remote.Place}
	}
	return err
}

// CopyRun begins the copy of a run, unless the store has a run of that id.
func (s *Store) CopyRun(ctx context.Context, run Run, place string, header *receipt.Receipt) error {
	run.Manifest, run.Title, run.Outcome = header.ManifestDigest, header.Title(), Running
	return s.writeUnsynced(ctx, func(tx *writer) error {
		var known bool
		if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM runs WHERE id = ?)`, run.ID).Scan(&known); err != nil || known {
			return err
		}
		if err := insertRun(ctx, tx, run, nil); err != nil {
			return err
		}
		if _, err := tx.exec(ctx, `INSERT INTO remote_runs (run, place, entries) VALUES (?, ?, 0)`, run.ID, place); err != nil {
			return err
		}
		return insertRows(ctx, tx, journalRow{run.ID, 0, header.Bytes(), nil})
	})
}

// CopyEntries adds to a copy that is still at from. If not, another process has
// been quicker, and it does nothing.
func (s *Store) CopyEntries(ctx context.Context, id string, from Remote, entries []receipt.Effect) error {
	return s.writeUnsynced(ctx, func(tx *writer) error {
		if now, err := remoteOf(ctx, tx, id); err != nil || now != from {
			return err
		}
		total := from.Entries + len(entries)
		if _, err := tx.exec(ctx, `UPDATE remote_runs SET entries = ? WHERE run = ?`, total, id); err != nil {
			return err
		}
		if _, err := tx.exec(ctx, `UPDATE runs SET outcome = ? WHERE id = ?`, Running, id); err != nil {
			return err
		}
		return insertRows(ctx, tx, journalRow{id, int64(total), receipt.EncodeEffects(entries), nil})
	})
}

// CopyReceipt gives a copy the run's outcome, elapsed time and receipt. That of a
// waiting run is taken only if the copy is still at from.
func (s *Store) CopyReceipt(ctx context.Context, run Run, from Remote, m *organism.Manifest, r *receipt.Receipt) error {
	return s.write(ctx, func(tx *writer) error {
		now, err := remoteOf(ctx, tx, run.ID)
		if err != nil || now.Place != from.Place || run.Outcome == receipt.Waiting && now != from {
			return err
		}
		if _, err := tx.exec(ctx, `UPDATE runs SET elapsed_ns = 0 WHERE id = ?`, run.ID); err != nil {
			return err
		}
		if err := keepOutcome(ctx, tx, run, m, r); err != nil || run.Outcome == receipt.Waiting {
			return err
		}
		_, err = tx.exec(ctx, `DELETE FROM remote_runs WHERE run = ?`, run.ID)
		return err
	})
}
