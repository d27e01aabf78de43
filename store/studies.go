package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A Study is many runs that end in one report. Its runs have its id as their
// source, and no collection removes them until it has ended.
type Study struct {
	ID      string
	Subject string // what it is a study of; one study of a subject goes on at a time
	Title   string
	Started time.Time
	Ended   bool
	Summary string // of its report
}

const studyPrefix = "study-"

// IsOfStudy reports whether a run is part of a [Study].
func (r Run) IsOfStudy() bool { return strings.HasPrefix(r.Source, studyPrefix) }

// OpenStudy returns the id of the subject's study that has not ended, or else begins one.
func (s *Store) OpenStudy(ctx context.Context, subject, title string) (id string, isNew bool, err error) {
	err = s.write(ctx, func(tx *writer) error {
		err := tx.QueryRowContext(ctx, `SELECT id FROM studies WHERE subject = ? AND checksum IS NULL`, subject).Scan(&id)
		if isNew = errors.Is(err, sql.ErrNoRows); isNew {
			id = studyPrefix + NewRunID()
			_, err = tx.exec(ctx, `INSERT INTO studies (id, subject, title, started_ns) VALUES (?, ?, ?, ?)`, id, subject, title, time.Now().UnixNano())
		}
		return err
	})
	return id, isNew, err
}

// EndStudy keeps a study's report. Without a report, it forgets the study.
// Either way, it removes those of its runs that have not ended, which nothing would resume.
func (s *Store) EndStudy(ctx context.Context, id, summary string, report []byte) error {
	return s.write(ctx, func(tx *writer) error {
		q := sequence{ctx: ctx, tx: tx}
		q.exec(`DELETE FROM runs WHERE source = ? AND id IN (`+resumable+`)`, id)
		q.dropPartsOfRemovedRuns()
		if report == nil {
			q.exec(`DELETE FROM studies WHERE id = ?`, id)
		} else {
			q.exec(`UPDATE studies SET summary = ?, checksum = ?, body = ? WHERE id = ?`, summary, value.Sum(report).String(), report, id)
		}
		return q.err
	})
}

// Studies lists them all, newest first.
func (s *Store) Studies(ctx context.Context) ([]Study, error) {
	return list(ctx, s, func(rows *sql.Rows) (study Study, err error) {
		var started int64
		err = rows.Scan(&study.ID, &study.Subject, &study.Title, &started, &study.Ended, &study.Summary)
		study.Started = time.Unix(0, started).UTC()
		return study, err
	}, `SELECT id, subject, title, started_ns, checksum NOT NULL, summary FROM studies ORDER BY started_ns DESC`)
}

// StudyReport returns the report of a study that has ended. Without one, the error is [fs.ErrNotExist].
func (s *Store) StudyReport(ctx context.Context, id string) ([]byte, error) {
	found, err := s.record(ctx, `SELECT checksum, body FROM studies WHERE id = ? AND checksum NOT NULL`, id)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, fmt.Errorf("the report of %q: %w", id, fs.ErrNotExist)
	case !found.intact():
		return nil, damaged("the report of " + id)
	}
	return found.body, nil
}
