package store_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func record(t *testing.T, s *store.Store, source string, given value.Value, writes ...store.Slot) string {
	t.Helper()
	e := store.Event{ID: store.NewRunID(), Source: source, Started: time.Now(), Receipt: mentioning(t, given), Writes: writes, Unsynced: true}
	must(t, s.Record(t.Context(), e))
	return e.ID
}

func TestEventsStayOutOfTheWay(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	s := open(t, dir)
	saveOldRun(t, s, "own", value.Null())
	id := record(t, s, "board", value.Int(1), store.Slot{Name: "state", Value: value.Int(1)})
	holds(t, value.Int(1))(s.Slot(ctx, "state", ""))

	last, lastErr := s.FindRun(ctx, "last")
	event, eventErr := s.FindRun(ctx, id)
	found, searchErr := s.Search(ctx, store.Search{Among: 1, Limit: 9})
	damage, checkErr := store.Check(ctx, dir)
	must(t, errors.Join(lastErr, eventErr, searchErr, checkErr))
	if last.ID != "own" || event.Source != "board" || len(found) != 1 || found[0].ID != "own" || len(damage) > 0 {
		t.Errorf("last is %s, the event is from %q, a search finds %v, and the damage is %v", last.ID, event.Source, found, damage)
	}
	collects(t, s, store.Keep{Newest: 1}, store.Garbage{Runs: 1, Receipts: 1})
	must(t, errorOf(s.FindRun(ctx, "own")))
}

func TestOldEventsGo(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	s := open(t, dir)
	quiet := record(t, s, "quiet", value.Int(0)) // shares its receipt with the first of the others
	for n := range store.MaxEvents + 5 {
		record(t, s, "busy", value.Int(n))
	}
	if runs, receipts := rowsIn(t, dir, "runs"), rowsIn(t, dir, "receipts"); runs != store.MaxEvents+1 || receipts != runs {
		t.Errorf("%d runs and %d receipts are left", runs, receipts)
	}

	huge := record(t, s, "busy", value.Text(strings.Repeat("x", store.MaxEventBytes)), store.Slot{Name: "state", Key: "k", Value: value.Null()})
	if left, err := s.Events(ctx, "busy", 9); err != nil || len(left) != 1 || left[0].ID != huge {
		t.Errorf("after a huge event, these are left: %v, %v", left, err)
	}

	must(t, s.Forget(ctx, "busy", "state"))
	if last, err := s.Events(ctx, "quiet", 9); err != nil || len(last) != 1 || last[0].ID != quiet || rowsIn(t, dir, "receipts") != 1 || rowsIn(t, dir, "slots") != 0 {
		t.Errorf("after forgetting, the last events are %v, %v", last, err)
	}
}
