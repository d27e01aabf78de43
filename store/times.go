package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Span is when a request went out, and when its answer came. Either is zero if
// that did not happen, or has not been saved yet.
type Span struct{ Asked, Answered time.Time }

// A timeLog lists when things happened to a run's effects. It costs no write of
// its own: what is new in it goes along with the next row of the journal, and the
// whole with the receipt that takes the journal's place.
//
// It is a list of marks, each the varints of a markKind, a Unix time in
// microseconds, turn, attempt, call, confirm and the path's length, and then the path.
type timeLog struct {
	mu    sync.Mutex
	marks []byte
	taken int
}

type markKind int64

const (
	markAsked       markKind = iota // a request that a crash lost is asked anew
	markAskedPerson                 // a person goes on waiting, however often the run resumes
	markAnswered
)

func (l *timeLog) add(kind markKind, at time.Time, id receipt.EffectID) {
	step := 0
	switch {
	case id.Confirm:
		step = 1
	case id.Layer:
		step = 2
	}
	l.marks = binary.AppendVarint(binary.AppendVarint(l.marks, int64(kind)), at.UnixMicro())
	for _, n := range [...]int{id.Turn, id.Attempt, id.Call, step, len(id.Path)} {
		l.marks = binary.AppendVarint(l.marks, int64(n))
	}
	l.marks = append(l.marks, id.Path...)
}

var _ scheduler.Timekeeper = (*Journal)(nil)

// Clock implements [scheduler.Timekeeper].
func (j *Journal) Clock(answered []receipt.Effect, asked []*scheduler.Request) {
	l := &j.times
	l.mu.Lock()
	defer l.mu.Unlock()
	now := j.opened.Add(time.Since(j.opened)) // which never goes back, even if the system's clock does
	for i := range answered {
		l.add(markAnswered, now, answered[i].EffectID)
	}
	for _, r := range asked {
		kind := markAsked
		if r.Kind.IsDecision() {
			kind = markAskedPerson
		}
		l.add(kind, now, r.EffectID)
	}
}

// take returns the marks that no row has taken yet.
func (l *timeLog) take() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := l.marks[l.taken:]
	l.taken = len(l.marks)
	return fresh
}

// keepTimes saves the marks of a run that ends, or the last of one that waits.
func (j *Journal) keepTimes(ctx context.Context, tx *writer, waits bool) (err error) {
	switch l := &j.times; {
	case waits && l.taken < len(l.marks):
		err = insertRows(ctx, tx, j.row())
	case !waits && len(l.marks) > 0:
		_, err = tx.exec(ctx, `INSERT INTO run_times (run, checksum, body) VALUES (?, ?, ?)`, j.id, value.Sum(l.marks).String(), l.marks)
	}
	return err
}

// Times says when the effects of a run happened, as far as it has come.
func (s *Store) Times(ctx context.Context, run string) (map[receipt.EffectID]Span, error) {
	spans := map[receipt.EffectID]Span{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		var found record
		var entry int64
		if err := rows.Scan(&entry, &found.checksum, &found.body); err != nil {
			return err
		}
		if entry == 0 && !found.intact() || !readMarks(found.body, spans) {
			return damaged("the record of times of the run " + run)
		}
		return nil
	}, `SELECT 0, checksum, body FROM run_times WHERE run = ?1
		UNION ALL SELECT entry, '', times FROM journal WHERE run = ?1 AND entry > 0 ORDER BY 1`, run)
	return spans, err
}

func readMarks(marks []byte, spans map[receipt.EffectID]Span) (ok bool) {
	for len(marks) > 0 {
		var numbers [7]int64
		for i := range numbers {
			var size int
			if numbers[i], size = binary.Varint(marks); size <= 0 {
				return false
			}
			marks = marks[size:]
		}
		kind, at, length := markKind(numbers[0]), time.UnixMicro(numbers[1]), numbers[6]
		if length < 0 || length > int64(len(marks)) {
			return false
		}
		id := receipt.EffectID{Path: string(marks[:length]), Turn: int(numbers[2]), Attempt: int(numbers[3]), Call: int(numbers[4]), Confirm: numbers[5] == 1, Layer: numbers[5] == 2}
		marks = marks[length:]
		switch span := spans[id]; {
		case kind == markAnswered:
			spans[id] = Span{span.Asked, at}
		case kind == markAsked || span.Asked.IsZero():
			spans[id] = Span{Asked: at}
		}
	}
	return true
}
