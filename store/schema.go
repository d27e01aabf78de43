package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// migrations lead from each version of the schema to the next, and a store's
// user_version counts those that it has had. Add to the list; never edit it.
//
// A checksum is the digest of the body beside it. Bodies come last, so that
// reading the other columns does not page through them.
var migrations = []string{`
	CREATE TABLE stored_values (
		digest     TEXT PRIMARY KEY,
		legacy_ref TEXT NOT NULL,
		body       BLOB NOT NULL
	) STRICT;
	CREATE INDEX values_by_legacy_ref ON stored_values (legacy_ref);

	CREATE TABLE blobs (
		digest TEXT PRIMARY KEY,
		body   BLOB NOT NULL
	) STRICT;

	CREATE TABLE manifests (
		ref      TEXT PRIMARY KEY,
		title    TEXT NOT NULL,
		cells    INTEGER NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL
	) STRICT;

	CREATE TABLE slots (
		name     TEXT NOT NULL,
		key      TEXT NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL,
		PRIMARY KEY (name, key)
	) STRICT;

	CREATE TABLE receipts (
		digest   TEXT PRIMARY KEY,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL
	) STRICT;

	CREATE TABLE runs (
		seq         INTEGER PRIMARY KEY,
		id          TEXT NOT NULL UNIQUE,
		digest      TEXT NOT NULL,
		manifest    TEXT NOT NULL,
		title       TEXT NOT NULL,
		outcome     TEXT NOT NULL,
		started_ns  INTEGER NOT NULL,
		elapsed_ns  INTEGER NOT NULL,
		steps       INTEGER NOT NULL,
		agent_calls INTEGER NOT NULL,
		units       INTEGER NOT NULL,
		tokens      INTEGER NOT NULL,
		cost        INTEGER NOT NULL, -- in billionths of a dollar
		parent      TEXT NOT NULL DEFAULT '', -- the run whose answers it reused
		launch      BLOB -- the host's own note of how to resume it
	) STRICT;
	CREATE INDEX runs_by_start ON runs (started_ns);
	CREATE INDEX runs_by_digest ON runs (digest, started_ns);

	-- Only a run that can go on has rows in these two. Entry 0 of a journal is the
	-- header, a receipt; each other is a list of effects.
	CREATE TABLE journal (
		run      TEXT NOT NULL,
		entry    INTEGER NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL,
		PRIMARY KEY (run, entry)
	) STRICT, WITHOUT ROWID;

	CREATE TABLE effect_cache (
		key      TEXT PRIMARY KEY,
		used_ns  INTEGER NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL
	) STRICT;

	CREATE TABLE decisions (
		seq        INTEGER PRIMARY KEY AUTOINCREMENT,
		run        TEXT NOT NULL,
		effect     TEXT NOT NULL,
		decided_ns INTEGER NOT NULL,
		checksum   TEXT NOT NULL,
		body       BLOB NOT NULL,
		UNIQUE (run, effect)
	) STRICT;
`, `
	-- When a run's effects happened: in its journal, and here once it has ended.
	ALTER TABLE journal ADD COLUMN times BLOB;
	CREATE TABLE run_times (
		run      TEXT PRIMARY KEY,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL
	) STRICT;
`, `
	-- An event is a run with a source, which keeps only so many bytes of receipts.
	ALTER TABLE runs ADD COLUMN source TEXT NOT NULL DEFAULT '';
	ALTER TABLE runs ADD COLUMN receipt_size INTEGER NOT NULL DEFAULT 0;
	CREATE INDEX events_by_source ON runs (source, seq, receipt_size) WHERE source != '';
`, `
	-- The runs that have not ended, and of which the store has only a copy.
	CREATE TABLE remote_runs (
		run     TEXT PRIMARY KEY,
		place   TEXT NOT NULL,
		entries INTEGER NOT NULL
	) STRICT;
`, `
	CREATE TABLE tabs (
		id       TEXT PRIMARY KEY,
		revision INTEGER NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL
	) STRICT;
	CREATE INDEX tabs_by_revision ON tabs (revision);
	CREATE TABLE tab_parts (
		tab      TEXT NOT NULL,
		key      TEXT NOT NULL,
		checksum TEXT NOT NULL,
		body     BLOB NOT NULL,
		PRIMARY KEY (tab, key)
	) STRICT;
`, `
	-- A study's runs have its id as their source. It has no report until it has ended.
	CREATE TABLE studies (
		id         TEXT PRIMARY KEY,
		subject    TEXT NOT NULL,
		title      TEXT NOT NULL,
		started_ns INTEGER NOT NULL,
		summary    TEXT NOT NULL DEFAULT '',
		checksum   TEXT,
		body       BLOB
	) STRICT;
`}

// migrate brings the schema up to date. It only reads a store that is so
// already, or that is newer.
func (s *Store) migrate(ctx context.Context) error {
	if pending, err := pendingMigrations(ctx, s.db); len(pending) == 0 {
		return explain(err)
	}
	if err := s.switchToWAL(ctx); err != nil {
		return explain(err)
	}
	return s.write(ctx, func(tx *writer) error {
		pending, err := pendingMigrations(ctx, tx) // another process may have been quicker
		if len(pending) == 0 {
			return err
		}
		for _, migration := range pending {
			if _, err := tx.exec(ctx, migration); err != nil {
				return err
			}
		}
		_, err = tx.exec(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func pendingMigrations(ctx context.Context, db rowQuerier) ([]string, error) {
	var version int
	switch err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); {
	case err != nil:
		return nil, err
	case version < 0:
		return nil, errDamaged
	case version > len(migrations):
		return nil, fmt.Errorf("the store has version %d, and this program reads up to %d; upgrade morphogen, or use another store",
			version, len(migrations))
	}
	return migrations[version:], nil
}

// switchToWAL does its own waiting. The switch turns a read lock into a write
// lock, and there SQLite gives up at once rather than risk a deadlock.
func (s *Store) switchToWAL(ctx context.Context) error {
	const pause = 2 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		_, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Since(start) > patience {
			return err
		}
	}
}
