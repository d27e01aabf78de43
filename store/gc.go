package store

import (
	"context"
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
	// Killed lists the old runs that stay only because they were killed, and so
	// can be resumed. Once one is cancelled, it goes like any other.
	Killed []string `json:"killed,omitzero"`
}

var errDryRun = errors.New("rolled back")

// Collect removes old runs and what only they needed, and shrinks the file.
// A dry run does the same work, and rolls it back.
func (s *Store) Collect(ctx context.Context, keep Keep, dryRun bool) (Garbage, error) {
	var garbage Garbage
	err := s.write(ctx, func(tx *writer) error {
		q := sequence{ctx: ctx, tx: tx}
		if !dryRun {
			q.each(`SELECT id FROM runs WHERE id NOT IN (`+resumable+`)`, s.runLockRemover())
		}
		if garbage = s.collect(&q, keep); q.err == nil && dryRun {
			return errDryRun
		}
		return q.err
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
	// isOld is true of a run that a [Keep] does not ask for: ?1 is its time and ?2 its number.
	isOld     = `started_ns < ?1 AND seq NOT IN (SELECT seq FROM runs` + notEvents + newestFirst + ` LIMIT ?2)`
	usedBytes = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
)

func (s *Store) collect(q *sequence, keep Keep) (g Garbage) {
	before, since := q.number(usedBytes), time.Now().Add(-keep.Within).UnixNano()
	g.Reports = q.exec(`
		DELETE FROM studies WHERE started_ns < ? AND checksum NOT NULL
			AND id NOT IN (SELECT id FROM studies WHERE checksum NOT NULL ORDER BY started_ns DESC LIMIT ?)`,
		since, keep.Newest)
	g.Runs = q.exec(`
		DELETE FROM runs WHERE `+isOld+` AND outcome != ?3
			AND source NOT IN (SELECT id FROM studies WHERE checksum IS NULL)
			AND id NOT IN (`+resumable+` UNION SELECT parent FROM runs WHERE id IN (`+resumable+`))`,
		since, keep.Newest, receipt.Waiting)
	q.each(`SELECT id FROM runs WHERE id IN (`+resumable+`) AND `+isOld+` AND outcome = ?3 AND source = ''
		AND id NOT IN (SELECT run FROM remote_runs) ORDER BY seq`, func(id string) {
		if !s.IsOwnedHere(id) {
			g.Killed = append(g.Killed, id)
		}
	}, since, keep.Newest, Running)
	q.dropPartsOfRemovedRuns()
	// An old run that stays has its answers in its journal, and must not hold the cache for ever.
	g.Cached = q.exec(`DELETE FROM effect_cache WHERE used_ns < (SELECT coalesce(min(started_ns), ?1) FROM runs WHERE NOT (`+isOld+`))`, since, keep.Newest)

	s.sweep(q, &g, q.staleMarks())
	g.Bytes = max(before-q.number(usedBytes), 0)
	return g
}

func (q *sequence) dropPartsOfRemovedRuns() {
	for _, table := range []string{"journal", "decisions", "run_times"} {
		q.exec(`DELETE FROM ` + table + ` WHERE run NOT IN (SELECT id FROM runs)`)
	}
}

// sweep removes the receipts that have no run, and what only they needed. Those
// of the given files that nothing needs go too.
func (s *Store) sweep(q *sequence, g *Garbage, files []string) {
	q.findUnneeded(files)
	if s.isDriven() { // a run that starts after this look has to wait for the transaction
		// A live run may have stored any of them again, and not yet said so in its
		// journal. One receipt stays for each, to lead the next collection to it.
		g.Postponed = q.number(`SELECT count(*) FROM unneeded`)
		g.Receipts = q.exec(`DELETE FROM receipts WHERE ` + runless + ` AND digest NOT IN (SELECT receipt FROM unneeded)`)
	} else {
		g.Receipts = q.exec(`DELETE FROM receipts WHERE ` + runless)
		g.Manifests = q.exec(`DELETE FROM manifests WHERE ref IN (SELECT ref FROM unneeded)`)
		g.Values = q.exec(`DELETE FROM stored_values WHERE digest IN (SELECT ref FROM unneeded)`)
		g.Files = q.exec(`DELETE FROM blobs WHERE digest IN (SELECT ref FROM unneeded)`)
	}
	q.exec(`DROP TABLE unneeded`)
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
