package store

import (
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"
)

// Watch rests between its looks, for longer the longer that nothing has changed.
const leastRest, mostRest, quietPerRest = 25 * time.Millisecond, 100 * time.Millisecond, 20

// commits wakes those who wait for one Store's next commit.
type commits struct {
	mu      sync.Mutex
	awaited chan struct{}
}

func (c *commits) next() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.awaited == nil {
		c.awaited = make(chan struct{})
	}
	return c.awaited
}

func (c *commits) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.awaited != nil {
		close(c.awaited)
		c.awaited = nil
	}
}

// Watch calls changed soon after any process commits a write, or stops driving
// a run, as it does by dying. It returns when ctx ends or the store fails.
func (s *Store) Watch(ctx context.Context, changed func()) error {
	conn, err := s.db.Conn(ctx) // data_version counts the commits of every other connection
	if err != nil {
		return explain(err)
	}
	defer conn.Close()
	var driven []string
	var changedAt time.Time
	for seen := int64(-1); ; {
		ownCommit := s.commits.next()
		var version int64
		if err := conn.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(&version); err != nil {
			return explain(err)
		}
		isFree := func(id string) bool { return !s.IsOwnedHere(id) }
		if version != seen || slices.ContainsFunc(driven, isFree) {
			if driven, err = list(ctx, s, scanText, `SELECT id FROM runs WHERE id IN (`+resumable+`) AND outcome = ?`, Running); err != nil {
				return err
			}
			seen, driven, changedAt = version, slices.DeleteFunc(driven, isFree), time.Now()
			changed()
		}
		rest := min(time.Since(changedAt)/quietPerRest, mostRest)
		if rest < leastRest {
			rest, ownCommit = leastRest, nil // so that many commits are told of as one
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ownCommit:
		case <-time.After(rest):
		}
	}
}

// Revisions returns, for each run that has not ended, a number that grows with
// each answer and decision. What was worked out from a journal holds until then.
func (s *Store) Revisions(ctx context.Context) (map[string]int64, error) {
	revisions := map[string]int64{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		var id string
		var revision int64
		err := rows.Scan(&id, &revision)
		revisions[id] = revision
		return err
	}, `SELECT run, count(*) + (SELECT count(*) FROM decisions WHERE decisions.run = journal.run) FROM journal GROUP BY run`)
	return revisions, err
}
