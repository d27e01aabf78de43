package store

import (
	"context"
	"strconv"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
)

// An Event is a run that is too short to need a journal, and one of many from its
// source. It is found like any run, but no list of runs shows it.
type Event struct {
	ID, Source, Title string
	Started           time.Time
	Receipt           *receipt.Receipt
	Writes            []Slot // which the run made, and which nobody has seen yet
	// Unsynced spares the wait for the disk, where a loss of power may take the event.
	Unsynced bool
}

// How many events each source keeps, and how many bytes of their receipts. The
// newest stays whatever its size.
const (
	MaxEvents     = 200
	MaxEventBytes = 8 << 20
)

// Record keeps an event and makes its writes, all or none. It removes the oldest
// events of the same source that are then too many.
func (s *Store) Record(ctx context.Context, e Event) error {
	r := e.Receipt
	return s.transact(ctx, e.Unsynced, func(tx *writer) error {
		for _, slot := range e.Writes {
			if err := setSlot(ctx, tx, slot.Name, slot.Key, slot.Value); err != nil {
				return err
			}
		}
		if err := putReceipt(ctx, tx, r); err != nil {
			return err
		}
		run := Run{
			ID: e.ID, Source: e.Source, Title: e.Title, Started: e.Started, Elapsed: time.Since(e.Started),
			Digest: r.Digest, Manifest: r.ManifestDigest, Outcome: r.Outcome, Work: r.Work,
		}
		if err := insertRun(ctx, tx, run, nil); err != nil {
			return err
		}
		q := sequence{ctx: ctx, tx: tx}
		q.exec(`UPDATE runs SET receipt_size = ? WHERE id = ?`, len(r.Bytes()), e.ID)
		for q.number(`SELECT count(*) > ?2 OR count(*) > 1 AND sum(receipt_size) > ?3 `+ofSource, e.Source, MaxEvents, MaxEventBytes) == 1 && q.err == nil {
			q.dropEvents(`SELECT min(seq) `+ofSource, e.Source)
		}
		return q.err
	})
}

// ofSource repeats the condition of its index, or SQLite could not use that.
const ofSource = `FROM runs INDEXED BY events_by_source WHERE source = ?1 AND source != ''`

// dropEvents removes the events whose seq a query selects, with their receipts.
func (q *sequence) dropEvents(query, source string) {
	var digests []string
	q.each(`DELETE FROM runs WHERE seq IN (`+query+`) RETURNING digest`, func(digest string) { digests = append(digests, digest) }, source)
	for _, digest := range digests {
		q.exec(`DELETE FROM receipts WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE digest = ?1)`, digest)
	}
}

// Events lists the last events of a source, newest first.
func (s *Store) Events(ctx context.Context, source string, limit int) ([]Run, error) {
	// SQLite would prepare the query a second time for a limit that is bound.
	return list(ctx, s, scanRun, `SELECT `+runColumns+` `+ofSource+` ORDER BY seq DESC LIMIT `+strconv.Itoa(limit), source)
}

// Forget removes the events of a source, and the named slots under all their keys.
func (s *Store) Forget(ctx context.Context, source string, slots ...string) error {
	return s.write(ctx, func(tx *writer) error {
		q := sequence{ctx: ctx, tx: tx}
		q.dropEvents(`SELECT seq `+ofSource, source)
		for _, name := range slots {
			q.exec(`DELETE FROM slots WHERE name = ?`, name)
		}
		return q.err
	})
}
