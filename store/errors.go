package store

import (
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/morphogen-go/morphogen/organism"
)

// The errors of a name that matches nothing.
var (
	ErrNoRun      = errors.New("no such run")
	ErrNoManifest = errors.New("no such manifest")
)

var errDamaged = errors.New("the store is damaged, or is no store at all; restore it from a backup, or move it aside to start a new one")

// maxRow is the ceiling that SQLite was compiled with.
const maxRow = sqlite3.SQLITE_MAX_LENGTH

// explain words SQLite's errors for people. It names no file, since the error
// of an effect enters a receipt.
func explain(err error) error {
	switch resultCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return errDamaged
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("another process has held the store for %.0f s; let it finish, or end it", patience.Seconds())
	case sqlite3.SQLITE_TOOBIG:
		return fmt.Errorf("the store cannot hold a document of over %d bytes", maxRow)
	case sqlite3.SQLITE_FULL:
		return errors.New("the store's disk is full")
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return errors.New("cannot use the store; check that you may write to its file and its folder")
	}
	return err
}

// resultCode returns SQLite's primary result code, or 0 for any other error.
func resultCode(err error) int {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		return failed.Code() & 0xff
	}
	return 0
}

func damaged(what string) error {
	return organism.Failf(organism.DigestMismatch, "the store's copy of %s is damaged", what)
}

// maxCandidates is how many matches of an ambiguous prefix an error lists.
const maxCandidates = 8

func ambiguous(prefix, what string, candidates []string) error {
	if len(candidates) > maxCandidates {
		candidates = append(candidates[:maxCandidates], "and more")
	}
	return fmt.Errorf("%q matches more than one %s; give more of it:\n  %s", prefix, what, strings.Join(candidates, "\n  "))
}
