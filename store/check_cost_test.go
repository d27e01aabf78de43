package store

import (
	"errors"
	"testing"

	"modernc.org/sqlite"
)

func TestCheckLooksUpNoReceiptByItself(t *testing.T) {
	const runs = 2000
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	conn, err := s.db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	pagesRead := func(query string, args ...any) (pages int) {
		_, err := conn.ExecContext(t.Context(), query, args...)
		err = errors.Join(err, conn.Raw(func(driver any) error {
			status, _ := driver.(sqlite.DBStatus)
			hits, _, unhit := status.Status(sqlite.DBStatusCacheHit, true)
			misses, _, unmissed := status.Status(sqlite.DBStatusCacheMiss, true)
			pages = hits + misses
			return errors.Join(unhit, unmissed)
		}))
		if err != nil {
			t.Fatal(err)
		}
		return pages
	}
	pagesRead(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO receipts SELECT hex(randomblob(32)), '', x'' FROM n`, runs)
	pagesRead(`INSERT INTO runs (` + runColumns + `) SELECT rowid, digest, '', '', 'complete', 0, 0, 0, 0, 0, 0, 0, '', 'a morph' FROM receipts`)
	if pages := pagesRead(missingParts); pages == 0 || pages > runs/2 {
		t.Errorf("looking for the parts of %d runs read %d pages", runs, pages)
	}
}
