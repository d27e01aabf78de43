package store

import (
	"context"
	"runtime"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

// An appender lets the runs of one process share their syncs: whoever writes
// next takes along all the rows that have come meanwhile.
type appender struct {
	mu      sync.Mutex
	next    *batch
	writing sync.Mutex
	commits int // guarded by writing
}

type batch struct {
	rows []journalRow
	done chan struct{}
	err  error
}

type journalRow struct {
	run   string
	entry int64
	body  []byte
	times []byte
}

func insertRows(ctx context.Context, tx *writer, rows ...journalRow) error {
	for _, r := range rows {
		_, err := tx.exec(ctx, `INSERT INTO journal (run, entry, checksum, body, times) VALUES (?, ?, ?, ?, ?)`,
			r.run, r.entry, value.Sum(r.body).String(), r.body, r.times)
		if err != nil {
			return err
		}
	}
	return nil
}

// append returns once the row is on disk. It cannot be cancelled, since others
// may be counting on the same commit.
func (s *Store) append(row journalRow) error {
	a := &s.appends
	a.mu.Lock()
	b, leads := a.next, a.next == nil
	if leads {
		b = &batch{done: make(chan struct{})}
		a.next = b
	}
	b.rows = append(b.rows, row)
	a.mu.Unlock()
	if !leads {
		<-b.done
		return b.err
	}

	defer close(b.done)
	a.writing.Lock()
	defer a.writing.Unlock()
	runtime.Gosched() // the runs of the last commit are about to come back
	a.mu.Lock()
	a.next = nil
	a.mu.Unlock()
	a.commits++
	ctx := context.Background()
	b.err = s.write(ctx, func(tx *writer) error { return insertRows(ctx, tx, b.rows...) })
	return b.err
}
