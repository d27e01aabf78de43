package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A Tab is the head of one conversation. The rest of that is kept as its parts.
type Tab struct {
	ID string
	// Revision grows with each change to any tab or part.
	Revision int64
	Head     value.Value // absent if it is damaged
}

// Tabs lists those that have changed since a revision, in the order of their changes.
func (s *Store) Tabs(ctx context.Context, since int64) ([]Tab, error) {
	return list(ctx, s, func(rows *sql.Rows) (tab Tab, err error) {
		var found record
		err = rows.Scan(&tab.ID, &tab.Revision, &found.checksum, &found.body)
		tab.Head, _ = found.parse("") // one damaged tab must not hide the others
		return tab, err
	}, `SELECT id, revision, checksum, body FROM tabs WHERE revision > ? ORDER BY revision`, since)
}

// ChangeTab replaces a tab's head and sets some of its parts, by key, while no
// other process can. A new tab has no head yet. The change is not synced.
func (s *Store) ChangeTab(ctx context.Context, id string, change func(Tab) (head value.Value, parts []value.Member, err error)) (revision int64, err error) {
	err = s.writeUnsynced(ctx, func(tx *writer) error {
		old, found := Tab{ID: id}, record{}
		err := tx.QueryRowContext(ctx, `SELECT revision, checksum, body FROM tabs WHERE id = ?`, id).Scan(&old.Revision, &found.checksum, &found.body)
		if err == nil {
			old.Head, err = found.parse("the tab " + id)
		}
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		head, parts, err := change(old)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if _, err := tx.exec(ctx, `INSERT OR REPLACE INTO tab_parts (tab, key, checksum, body) VALUES (?, ?, ?, ?)`,
				id, part.Name, part.Value.Digest().String(), part.Value.ReadOnlyBytes()); err != nil {
				return err
			}
		}
		return tx.QueryRowContext(ctx, `
			INSERT OR REPLACE INTO tabs (id, revision, checksum, body)
			VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM tabs), ?, ?) RETURNING revision`,
			id, head.Digest().String(), head.ReadOnlyBytes()).Scan(&revision)
	})
	return revision, err
}

// TabParts returns the parts of a tab, in the order of their keys.
func (s *Store) TabParts(ctx context.Context, id string) ([]value.Member, error) {
	return list(ctx, s, func(rows *sql.Rows) (part value.Member, err error) {
		var found record
		if err := rows.Scan(&part.Name, &found.checksum, &found.body); err != nil {
			return part, err
		}
		part.Value, err = found.parse("the part " + part.Name + " of the tab " + id)
		return part, err
	}, `SELECT key, checksum, body FROM tab_parts WHERE tab = ? ORDER BY key`, id)
}

// EmptyTab removes the parts of a tab, the runs of its turns, and what only they
// needed. Its head stays, so that other processes can be told that it has gone.
func (s *Store) EmptyTab(ctx context.Context, id string, runs []string) error {
	return s.write(ctx, func(tx *writer) error {
		q := sequence{ctx: ctx, tx: tx}
		var attached []string // which may have outlived the runs that were given them
		q.each(`DELETE FROM tab_parts WHERE tab = ? RETURNING body`, func(body string) {
			attached = slices.AppendSeq(attached, value.Mentions(body))
		}, id)
		q.exec(`DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))`, value.Texts(runs).String())
		q.dropPartsOfRemovedRuns()
		s.sweep(&q, new(Garbage), attached)
		return q.err
	})
}
