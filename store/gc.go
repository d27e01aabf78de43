package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
)

// Keep says which ended runs to keep: those that meet either condition.
type Keep struct {
	Newest int           // by their start, among all runs but events
	Within time.Duration // since their start
}

// Garbage counts what a collection removed.
type Garbage struct {
	Runs      int64 `json:"runs"`
	Reports   int64 `json:"reports,omitzero"` // of studies
	Receipts  int64 `json:"receipts"`
	Manifests int64 `json:"manifests"`
	Values    int64 `json:"values"`
	Files     int64 `json:"files"`
	Cached    int64 `json:"cachedAnswers"`
	Bytes     int64 `json:"bytes"`
	// Postponed counts the manifests, values and files that stay for now, because
	// a run was under way.
	Postponed int64 `json:"postponed,omitzero"`
}

var errDryRun = errors.New("rolled back")

// Collect removes old runs and what only they needed, and shrinks the file.
// A dry run does the same work, and rolls it back.
func (s *Store) Collect(ctx context.Context, keep Keep, dryRun bool) (Garbage, error) {
	var garbage Garbage
	err := s.write(ctx, func(tx *writer) error {
		c := collector{ctx: ctx, tx: tx}
		if !dryRun {
			c.each(`SELECT id FROM runs WHERE id NOT IN (`+resumable+`)`, s.runLockRemover())
		}
		// A run that starts after this look has to wait for the transaction.
		if garbage = c.collect(keep, s.isDriven()); c.err == nil && dryRun {
			return errDryRun
		}
		return c.err
	})
	switch {
	case errors.Is(err, errDryRun):
		return garbage, nil
	case err != nil:
		return Garbage{}, err
	}
	return garbage, s.shrink(ctx)
}

const (
	resumable = `SELECT run FROM journal WHERE entry = 0`
	runless   = `digest NOT IN (SELECT digest FROM runs)` // of a receipt
	usedBytes = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
)

func (c *collector) collect(keep Keep, driven bool) (g Garbage) {
	before, now := c.number(usedBytes), time.Now()
	g.Reports = c.exec(`
		DELETE FROM studies WHERE started_ns < ? AND checksum NOT NULL
			AND id NOT IN (SELECT id FROM studies WHERE checksum NOT NULL ORDER BY started_ns DESC LIMIT ?)`,
		now.Add(-keep.Within).UnixNano(), keep.Newest)
	g.Runs = c.exec(`
		DELETE FROM runs WHERE started_ns < ? AND outcome != ?
			AND source NOT IN (SELECT id FROM studies WHERE checksum IS NULL)
			AND seq NOT IN (SELECT seq FROM runs`+notEvents+newestFirst+` LIMIT ?)
			AND id NOT IN (`+resumable+` UNION SELECT parent FROM runs WHERE id IN (`+resumable+`))`,
		now.Add(-keep.Within).UnixNano(), receipt.Waiting, keep.Newest)
	c.exec(`DELETE FROM journal WHERE run NOT IN (SELECT id FROM runs)`)
	c.exec(`DELETE FROM decisions WHERE run NOT IN (SELECT id FROM runs)`)
	c.exec(`DELETE FROM run_times WHERE run NOT IN (SELECT id FROM runs)`)
	g.Cached = c.exec(`DELETE FROM effect_cache WHERE used_ns < (SELECT coalesce(min(started_ns), ?) FROM runs)`, now.Add(-keep.Within).UnixNano())

	c.findUnneeded()
	if driven {
		// A live run may have stored any of them again, and not yet said so in its
		// journal. One receipt stays for each, to lead the next collection to it.
		g.Postponed = c.number(`SELECT count(*) FROM unneeded`)
		g.Receipts = c.exec(`DELETE FROM receipts WHERE ` + runless + ` AND digest NOT IN (SELECT receipt FROM unneeded)`)
	} else {
		g.Receipts = c.exec(`DELETE FROM receipts WHERE ` + runless)
		g.Manifests = c.exec(`DELETE FROM manifests WHERE ref IN (SELECT ref FROM unneeded)`)
		g.Values = c.exec(`DELETE FROM stored_values WHERE digest IN (SELECT ref FROM unneeded)`)
		g.Files = c.exec(`DELETE FROM blobs WHERE digest IN (SELECT ref FROM unneeded)`)
	}
	c.exec(`DROP TABLE unneeded`)
	g.Bytes = max(before-c.number(usedBytes), 0)
	return g
}

// shrink gives free pages back to the system.
func (s *Store) shrink(ctx context.Context) error {
	var free int64
	err := s.db.QueryRowContext(ctx, `PRAGMA freelist_count`).Scan(&free)
	if err == nil && free > 0 {
		_, err = s.db.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	if err != nil {
		return fmt.Errorf("the old runs are gone, but their space could not be given back: %w", explain(err))
	}
	return nil
}

// A collector works in one transaction, and does nothing after its first error.
type collector struct {
	ctx context.Context
	tx  *writer
	err error
}

// exec returns how many rows the statement changed.
func (c *collector) exec(statement string, args ...any) (changed int64) {
	if c.err != nil {
		return 0
	}
	var result sql.Result
	if result, c.err = c.tx.exec(c.ctx, statement, args...); c.err == nil {
		changed, c.err = result.RowsAffected()
	}
	return changed
}

func (c *collector) number(query string, args ...any) (n int64) {
	if c.err == nil {
		c.err = c.tx.QueryRowContext(c.ctx, query, args...).Scan(&n)
	}
	return n
}

// each visits the one column of a query, and holds only one row at a time.
func (c *collector) each(query string, visit func(string), args ...any) {
	if c.err != nil {
		return
	}
	var rows *sql.Rows
	if rows, c.err = c.tx.query(c.ctx, query, args...); c.err != nil {
		return
	}
	defer rows.Close()
	for c.err == nil && rows.Next() {
		var column string
		if c.err = rows.Scan(&column); c.err == nil {
			visit(column)
		}
	}
	if c.err == nil {
		c.err = rows.Err()
	}
}
