package store_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// nested has one child. Only the root has a legacy reference.
const nested = `
contract: morphogen.organism.v1
key: organism:outer
name: Outer
cells:
  - {id: in, kind: input, outputs: {n: json}}
  - id: inner
    kind: organism
    manifest:
      name: Inner
      cells: [{id: in, kind: input, outputs: {n: json}}]
      interface: {inputs: {n: in.n}, outputs: {n: in.n}}
    with: {n: in.n}
`

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, dir string) *store.Store {
	tb.Helper()
	s, err := store.Open(dir)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

func load(tb testing.TB, manifest string) *organism.Organism {
	tb.Helper()
	doc, err := document.Parse("manifest.yaml", []byte(manifest))
	must(tb, err)
	o, err := organism.Loader{}.LoadAlone(doc)
	must(tb, err)
	return o
}

// receiptOf runs nested. Each n gives another digest.
func receiptOf(tb testing.TB, o *organism.Organism, n int) *receipt.Receipt {
	tb.Helper()
	args := value.Object().With("in", value.Object().With("n", value.Int(n)))
	r, err := scheduler.Run(tb.Context(), o, args, scheduler.Host{})
	must(tb, err)
	return r
}

func fileIn(dir string) string { return filepath.Join(dir, "store.db") }

// database gives a test a way around the store.
func database(tb testing.TB, dir string) *sql.DB {
	tb.Helper()
	db, err := sql.Open("sqlite", fileIn(dir))
	must(tb, err)
	tb.Cleanup(func() { db.Close() })
	return db
}

func execute(tb testing.TB, dir, statements string) {
	tb.Helper()
	db := database(tb, dir)
	_, err := db.ExecContext(tb.Context(), statements)
	must(tb, errors.Join(err, db.Close()))
}

func rowsIn(tb testing.TB, dir, table string) (n int) {
	tb.Helper()
	must(tb, database(tb, dir).QueryRowContext(tb.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

// holds returns a check of what a look-up returned.
func holds(t *testing.T, want value.Value) func(value.Value, error) {
	return func(got value.Value, err error) {
		t.Helper()
		if err != nil || !got.Equal(want) {
			t.Errorf("got %q, %v; want %q", got.Excerpt(), err, want.Excerpt())
		}
	}
}
