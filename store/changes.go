package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

const watchInterval = 25 * time.Millisecond

// Watch calls changed soon after any process commits a write, or stops driving
// a run, as it does by dying. It returns when ctx ends or the store fails.
func (s *Store) Watch(ctx context.Context, changed func()) error {
	conn, err := s.db.Conn(ctx) // data_version counts the commits of every other connection
	if err != nil {
		return explain(err)
	}
	defer conn.Close()
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	var driven []string
	for seen := int64(-1); ; {
		var version int64
		if err := conn.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(&version); err != nil {
			return explain(err)
		}
		isFree := func(id string) bool { return !s.IsOwnedHere(id) }
		if version != seen || slices.ContainsFunc(driven, isFree) {
			if driven, err = list(ctx, s, scanID, `SELECT id FROM runs WHERE id IN (`+resumable+`) AND outcome = ?`, Running); err != nil {
				return err
			}
			seen, driven = version, slices.DeleteFunc(driven, isFree)
			changed()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
	}
}

func scanID(rows *sql.Rows) (id string, err error) {
	err = rows.Scan(&id)
	return id, err
}

// Revisions returns, for each run that has not ended, a number that grows with
// each answer and decision. What was worked out from a journal holds until then.
func (s *Store) Revisions(ctx context.Context) (map[string]int64, error) {
	revisions := map[string]int64{}
	_, err := list(ctx, s, func(rows *sql.Rows) (id string, err error) {
		var revision int64
		err = rows.Scan(&id, &revision)
		revisions[id] = revision
		return id, err
	}, `SELECT run, count(*) + (SELECT count(*) FROM decisions WHERE decisions.run = journal.run) FROM journal GROUP BY run`)
	return revisions, err
}
