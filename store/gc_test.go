package store_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// mentioning returns the receipt of a run that was given v.
func mentioning(t *testing.T, v value.Value) *receipt.Receipt {
	t.Helper()
	r, err := scheduler.Run(t.Context(), load(t, nested), value.Object().With("in", value.Object().With("n", v)), scheduler.Host{})
	must(t, err)
	return r
}

func saveOldRun(t *testing.T, s *store.Store, id string, given value.Value) {
	t.Helper()
	must(t, s.SaveRun(t.Context(), id, time.Now().Add(-time.Hour), 0, load(t, nested).Manifest, mentioning(t, given)))
}

// stored keeps v, and returns its reference.
func stored(t *testing.T, s *store.Store, v value.Value) value.Value {
	t.Helper()
	must(t, s.PutValue(t.Context(), v))
	return value.Text(v.Digest().String())
}

func collects(t *testing.T, s *store.Store, keep store.Keep, want store.Garbage) {
	t.Helper()
	for _, dryRun := range []bool{true, false} {
		got, err := s.Collect(t.Context(), keep, dryRun)
		if got.Bytes = 0; err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("dry run %t: got %+v, %v; want %+v", dryRun, got, err, want)
		}
	}
}

func TestCollectSparesWhatIsReferredTo(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	file, err := s.PutBlob(ctx, []byte("a file"))
	must(t, err)
	inner := value.List(value.Text(file.String()))
	outer := value.List(stored(t, s, inner))
	byOwn, unneeded := value.Text("needed by a user's own value"), value.Text("unneeded")
	own := value.List(stored(t, s, byOwn))
	stored(t, s, own)
	saveOldRun(t, s, "old", value.List(stored(t, s, outer), outer, inner, own, stored(t, s, unneeded)))
	must(t, s.SetSlot(ctx, "state", "", value.Text(outer.LegacyRef())))

	collects(t, s, store.Keep{Within: 2 * time.Hour}, store.Garbage{})
	collects(t, s, store.Keep{Newest: 1}, store.Garbage{})
	collects(t, s, store.Keep{}, store.Garbage{Runs: 1, Receipts: 1, Manifests: 2, Values: 1})
	for _, v := range []value.Value{inner, outer, own, byOwn} {
		holds(t, v)(s.Value(ctx, v.Digest().String()))
	}
	holds(t, value.Value{})(s.Value(ctx, unneeded.Digest().String()))
}

func TestCollectSparesAResumableRun(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	given, answered := stored(t, s, value.Int(1)), stored(t, s, value.Int(2))
	saveOldRun(t, s, "old", value.List(given, answered))
	saveOldRun(t, s, "parent", value.Null())
	j, err := s.Start(ctx, "killed", "parent", nil)
	must(t, err)
	_, err = j.Begin(ctx, mentioning(t, given))
	must(t, err)
	must(t, j.Append(ctx, []receipt.Effect{{Kind: receipt.KindTool, Answer: receipt.Answer{Output: answered}}}))
	j.Close()
	must(t, s.CacheAnswer(ctx, value.Digest{}, value.Null())) // since the killed run began

	collects(t, s, store.Keep{Newest: 3}, store.Garbage{})
	collects(t, s, store.Keep{}, store.Garbage{Runs: 1, Receipts: 1, Cached: 1, Killed: []string{"killed"}})
	_, err = s.FindRun(ctx, "parent")
	must(t, err)
	j, err = s.Adopt(ctx, "killed")
	must(t, err)
	j.Close()
}

func TestCollectSparesManifestsForARunThatHasSpawned(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	saveOldRun(t, s, "old", value.Null())
	header, err := scheduler.Run(ctx, load(t, `cells: [{id: in, kind: input, outputs: {n: json}}]`), value.MustParse(`{"in": {"n": 1}}`), scheduler.Host{})
	must(t, err)
	j, err := s.Start(ctx, "spawner", "", nil)
	must(t, err)
	_, err = j.Begin(ctx, header)
	must(t, err)
	must(t, j.Append(ctx, []receipt.Effect{{Kind: receipt.KindSpawn}}))
	j.Close()
	collects(t, s, store.Keep{}, store.Garbage{Runs: 1, Receipts: 1, Killed: []string{"spawner"}})
}

func TestCollectKeepsMarksOnlyWhileACallMayBeInDoubt(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	for _, text := range []string{scheduler.MarkPrefix + "began", "a user's own"} {
		_, err := s.PutBlob(ctx, []byte(text))
		must(t, err)
	}
	r := mentioning(t, value.Null())
	j, err := s.Start(ctx, "killed", "", nil)
	must(t, err)
	_, err = j.Begin(ctx, r)
	must(t, err)
	must(t, j.Append(ctx, []receipt.Effect{{Kind: receipt.KindTool, Answer: receipt.Answer{Status: receipt.StatusWaiting, Sent: true}}}))
	j.Close()
	collects(t, s, store.Keep{Newest: 1}, store.Garbage{})

	j, err = s.Adopt(ctx, "killed")
	must(t, err)
	must(t, j.Finish(ctx, load(t, nested).Manifest, r))
	j.Close()
	collects(t, s, store.Keep{Newest: 1}, store.Garbage{Files: 1})
}

func TestCollectWaitsForWhatALiveRunMayHaveStored(t *testing.T) {
	s := open(t, t.TempDir())
	saveOldRun(t, s, "old", stored(t, s, value.Int(1)))
	live, err := s.Start(t.Context(), "live", "", nil)
	must(t, err)
	collects(t, s, store.Keep{}, store.Garbage{Runs: 1, Postponed: 3})
	live.Close()
	collects(t, s, store.Keep{}, store.Garbage{Receipts: 1, Manifests: 2, Values: 1})
}

func TestCollectGivesSpaceBack(t *testing.T) {
	const large = 1 << 20
	dir := t.TempDir()
	s := open(t, dir)
	j, err := s.Start(t.Context(), "old", "", nil)
	must(t, err)
	j.Close() // as if killed before it removed its lock
	saveOldRun(t, s, "old", stored(t, s, value.Text(strings.Repeat("x", large))))
	execute(t, dir, `INSERT INTO effect_cache VALUES ('stale', 1, '', x''), ('fresh', 1 << 62, '', x'')`)

	collects(t, s, store.Keep{}, store.Garbage{Runs: 1, Receipts: 1, Manifests: 2, Values: 1, Cached: 1})
	for _, file := range []string{fileIn(dir), fileIn(dir) + "-wal"} {
		info, err := os.Stat(file)
		must(t, err)
		if info.Size() > large/4 {
			t.Errorf("%s still has %d bytes", file, info.Size())
		}
	}
	if locks, err := os.ReadDir(filepath.Join(dir, "locks")); err != nil || len(locks) > 0 {
		t.Errorf("got the locks %v, %v; want none", locks, err)
	}
}

func TestEmptyTabRemovesWhatOnlyItNeeded(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	s := open(t, dir)
	own, shared := stored(t, s, value.Int(1)), stored(t, s, value.Int(2))
	saveOldRun(t, s, "turn", value.List(own, shared))
	saveOldRun(t, s, "other", shared)
	for _, id := range []string{"gone", "kept"} {
		file, err := s.PutBlob(ctx, []byte(id))
		must(t, err)
		_, err = s.ChangeTab(ctx, id, func(store.Tab) (value.Value, []value.Member, error) {
			return value.Object(), []value.Member{{Name: "attached", Value: value.Text(file.String())}}, nil
		})
		must(t, err)
	}
	must(t, s.EmptyTab(ctx, "gone", []string{"turn"}))
	for table, want := range map[string]int{"tabs": 2, "tab_parts": 1, "runs": 1, "receipts": 1, "stored_values": 1, "blobs": 1} {
		if got := rowsIn(t, dir, table); got != want {
			t.Errorf("%s has %d rows, want %d", table, got, want)
		}
	}
	holds(t, value.Int(2))(s.Value(ctx, shared.TextOrEmpty()))
	_, err := s.Blob(ctx, value.Sum([]byte("kept")))
	must(t, err)
}
