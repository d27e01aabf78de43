package store

import (
	"context"
	"database/sql"
	"errors"
)

// A writer is the one connection through which a Store changes the database.
// It prepares each statement once. Only whoever has the turn may use it.
type writer struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	unsynced bool // the connection's setting
}

// write runs change in one transaction. If it alters no row, nothing is synced.
func (s *Store) write(ctx context.Context, change func(*writer) error) error {
	return s.transact(ctx, false, change)
}

// writeUnsynced is write without the wait for the disk. The change outlives its
// process at once, and a loss of power after the next write, which syncs the same log.
func (s *Store) writeUnsynced(ctx context.Context, change func(*writer) error) error {
	return s.transact(ctx, true, change)
}

func (s *Store) transact(ctx context.Context, unsynced bool, change func(*writer) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w := &s.writer
	if err := w.connect(ctx, s.db, unsynced); err != nil {
		return explain(err)
	}
	committed := false
	defer func() {
		if !committed { // also after BEGIN, which may have gone through just as ctx ended
			w.rollBack(ctx)
		}
	}()
	// A transaction that began by reading could not wait to write.
	if _, err := w.exec(ctx, `BEGIN IMMEDIATE`); err != nil {
		return explain(err)
	}
	if err := change(w); err != nil {
		return explain(err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := w.exec(context.WithoutCancel(ctx), `COMMIT`) // so that its outcome is known
	if committed = err == nil; committed {
		s.commits.announce()
	}
	return explain(err)
}

func (w *writer) connect(ctx context.Context, db *sql.DB, unsynced bool) (err error) {
	if w.conn == nil {
		if w.conn, err = db.Conn(ctx); err != nil {
			return err
		}
		w.prepared = map[string]*sql.Stmt{}
	}
	if w.unsynced == unsynced {
		return nil
	}
	pragma := `PRAGMA synchronous = FULL`
	if unsynced {
		pragma = `PRAGMA synchronous = NORMAL`
	}
	// This takes effect as it is prepared, so it is not kept.
	if _, err = w.conn.ExecContext(context.WithoutCancel(ctx), pragma); err == nil {
		w.unsynced = unsynced
	}
	return err
}

func (w *writer) rollBack(ctx context.Context) {
	_, _ = w.conn.ExecContext(context.WithoutCancel(ctx), `ROLLBACK`) // after some errors SQLite has done so itself
}

func (w *writer) close() (err error) {
	for _, statement := range w.prepared {
		err = errors.Join(err, statement.Close())
	}
	if w.conn != nil {
		err = errors.Join(err, w.conn.Close())
	}
	*w = writer{}
	return err
}

func (w *writer) prepare(ctx context.Context, text string) (statement *sql.Stmt, err error) {
	if statement = w.prepared[text]; statement == nil {
		if statement, err = w.conn.PrepareContext(ctx, text); err == nil {
			w.prepared[text] = statement
		}
	}
	return statement, err
}

func (w *writer) exec(ctx context.Context, text string, args ...any) (sql.Result, error) {
	statement, err := w.prepare(ctx, text) //nolint:sqlclosecheck // the writer keeps it
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (w *writer) query(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	statement, err := w.prepare(ctx, text) //nolint:sqlclosecheck // the writer keeps it
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// QueryRowContext is named as in database/sql, whose Row only that package can make.
func (w *writer) QueryRowContext(ctx context.Context, text string, args ...any) *sql.Row {
	statement, err := w.prepare(ctx, text) //nolint:sqlclosecheck // the writer keeps it
	if err != nil {
		return w.conn.QueryRowContext(ctx, text, args...) // which fails in the same way
	}
	return statement.QueryRowContext(ctx, args...)
}
