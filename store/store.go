// Package store keeps runs, manifests, values and slots in one SQLite database,
// which any number of goroutines and processes may share.
//
// A write is on disk when its method returns, unless that says otherwise. Each
// document is kept with the digest of its bytes, so that damage is reported and
// never read as data.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	// patience is how long to wait for another process to finish a write.
	patience       = time.Minute
	maxConnections = 8
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db *sql.DB
	// turn holds a token while this Store writes. Its other writers queue
	// here, since SQLite would have them sleep and poll.
	turn    chan struct{}
	writer  writer
	dir     string // absolute
	appends appender
	commits commits
}

var _ scheduler.Store = (*Store)(nil)

// Open opens the store in a folder, and creates both on first use.
func Open(dir string) (*Store, error) {
	s, err := open(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, FileName), err)
	}
	return s, nil
}

func open(dir string) (*Store, error) {
	// Later connections must find the file even if the working folder changes.
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if err := createFile(path); err != nil {
		return nil, fmt.Errorf("cannot create the store: %w", err)
	}
	db, err := sql.Open("sqlite", dataSource(path))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)

	s := &Store{db: db, turn: make(chan struct{}, 1), dir: filepath.Dir(path)}
	if err := s.migrate(context.Background()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func dataSource(path string) string {
	return "file:" + url.PathEscape(path) + "?" + url.Values{
		"mode":          {"rw"},
		"_busy_timeout": {strconv.FormatInt(patience.Milliseconds(), 10)},
		"_synchronous":  {"FULL"},
	}.Encode()
}

// Close closes the store.
func (s *Store) Close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return explain(errors.Join(s.writer.close(), s.db.Close()))
}
