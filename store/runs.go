package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Run describes one saved run.
type Run struct {
	ID       string          `json:"id"`
	Digest   value.Digest    `json:"digest,omitzero"` // of its receipt, which other runs may share
	Manifest value.Digest    `json:"manifest"`
	Title    string          `json:"title"`
	Outcome  receipt.Outcome `json:"outcome"`
	Started  time.Time       `json:"started"` // in UTC
	Elapsed  time.Duration   `json:"elapsedNs"`
	Work     receipt.Work    `json:"work"`
	Parent   string          `json:"parent,omitzero"` // the run whose answers it reused
	Source   string          `json:"source,omitzero"` // if it is an [Event], or part of a [Study]
}

// Running is the outcome of a run that a process has begun and not ended. That
// process may have died; see [Store.IsOwned].
const Running receipt.Outcome = "running"

// Killed is what to call a [Running] run that no process owns. It is never stored.
const Killed receipt.Outcome = "killed"

// Redone is the outcome of a run that had not ended when another took over its answers.
const Redone receipt.Outcome = "redone"

// Cancelled is the outcome of a run that someone ended before its time.
const Cancelled receipt.Outcome = "cancelled"

const (
	idLength = 12
	notHex   = "ghjkmnpqrstvwxyz"
	alphabet = "0123456789abcdef" + notHex // Crockford's base 32
)

// IsRunID reports whether a name has the form of a whole id.
func IsRunID(name string) bool {
	return len(name) == idLength && strings.Contains(notHex, name[:1]) && strings.Trim(name, alphabet) == ""
}

// NewRunID returns twelve random letters and digits. The first is no hex digit
// and none is an "l", so no prefix of an id reads as a digest or as "last".
func NewRunID() string {
	var seed value.Digest
	rand.Read(seed[:])
	return RunIDOf(seed)
}

// RunIDOf returns the id of a run that must be found again by what it is for.
func RunIDOf(purpose value.Digest) string {
	id := purpose[:idLength]
	for i, letters := 0, notHex; i < len(id); i, letters = i+1, alphabet {
		id[i] = letters[int(id[i])%len(letters)]
	}
	return string(id)
}

func insertRun(ctx context.Context, tx *writer, r Run, launch []byte) error {
	_, err := tx.exec(ctx, `INSERT INTO runs (`+runColumns+`, launch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.ID, r.Digest.String(), r.Manifest.String(), r.Title, r.Outcome, r.Started.UnixNano(), r.Elapsed,
		r.Work.Steps, r.Work.AgentCalls, r.Work.Units, r.Work.Tokens, r.Work.Cost, r.Parent, r.Source, launch)
	return err
}

// Unfinished lists the runs that are running or waiting and have a journal, newest first.
func (s *Store) Unfinished(ctx context.Context) ([]Run, error) {
	return list(ctx, s, scanRun, selectRuns+` WHERE id IN (`+resumable+`)`+newestFirst)
}

// Launch returns what [Store.Start] was given for a run.
func (s *Store) Launch(ctx context.Context, id string) (launch []byte, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT launch FROM runs WHERE id = ?`, id).Scan(&launch)
	return launch, explain(err)
}

const (
	runColumns  = `id, digest, manifest, title, outcome, started_ns, elapsed_ns, steps, agent_calls, units, tokens, cost, parent, source`
	selectRuns  = `SELECT ` + runColumns + ` FROM runs`
	notEvents   = ` WHERE source = ''`
	newestFirst = ` ORDER BY started_ns DESC, seq DESC`
)

func scanRun(rows *sql.Rows) (r Run, err error) {
	var started int64
	err = rows.Scan(&r.ID, digestColumn{&r.Digest}, digestColumn{&r.Manifest}, &r.Title, &r.Outcome,
		&started, &r.Elapsed, &r.Work.Steps, &r.Work.AgentCalls, &r.Work.Units, &r.Work.Tokens, &r.Work.Cost, &r.Parent, &r.Source)
	r.Started = time.Unix(0, started).UTC()
	return r, err
}

// Runs lists the runs that started last, newest first, and no [Event]. A limit of 0 lists all.
func (s *Store) Runs(ctx context.Context, limit int) ([]Run, error) {
	const noLimit = -1
	return list(ctx, s, scanRun, selectRuns+notEvents+newestFirst+` LIMIT ?`, cmp.Or(limit, noLimit))
}

// FindRun returns the run that a name stands for: "last", an id, or a unique
// prefix of an id or of a receipt's digest. A digest stands for the newest run
// that has it. If there is no such run, the error is [ErrNoRun].
func (s *Store) FindRun(ctx context.Context, name string) (Run, error) {
	runs, err := s.runsNamed(ctx, name)
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0:
		return Run{}, fmt.Errorf("%w: %q", ErrNoRun, name)
	case len(runs) == 1 || runs[0].ID == name:
		return runs[0], nil
	}
	candidates := make([]string, len(runs))
	for i, r := range runs {
		candidates[i] = r.ID + "  " + r.Digest.String()
	}
	return Run{}, ambiguous(name, "run", candidates)
}

// runsNamed puts a run whose whole id is name first.
func (s *Store) runsNamed(ctx context.Context, name string) ([]Run, error) {
	if name == "last" {
		return s.Runs(ctx, 1)
	}
	digest := withScheme(digestScheme, name)
	if digest == digestScheme {
		return nil, nil // no digit was given
	}
	return list(ctx, s, scanRun, selectRuns+` WHERE seq IN (
			SELECT seq FROM runs WHERE id BETWEEN ?1 AND ?2
			UNION ALL
			SELECT (SELECT seq FROM runs WHERE runs.digest = receipts.digest`+newestFirst+` LIMIT 1)
			FROM receipts WHERE digest BETWEEN ?3 AND ?4
		) ORDER BY id != ?1, id LIMIT ?5`,
		name, pastPrefix(name), digest, pastPrefix(digest), maxCandidates+1)
}
