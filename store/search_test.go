package store_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

func TestSearch(t *testing.T) {
	dir := t.TempDir()
	s, o := open(t, dir), load(t, nested)
	for n, id := range []string{"ga", "gb", "hc", "hd"} { // all but the last at one instant
		must(t, s.SaveRun(t.Context(), id, noon, time.Second, o.Manifest, receiptOf(t, o, n)))
	}
	execute(t, dir, `UPDATE runs SET title = '100% sure_thing', outcome = 'failed' WHERE id = 'gb';
		UPDATE runs SET started_ns = started_ns + 1 WHERE id = 'hd'`)
	digest := receiptOf(t, o, 2).Digest.String()
	for _, c := range []struct {
		search store.Search
		want   string
	}{
		{store.Search{}, "hd hc gb"},
		{store.Search{Before: "gb"}, "ga"},
		{store.Search{Among: 1}, "hd"},
		{store.Search{Text: "UTE"}, "hd hc ga"},
		{store.Search{Text: "%"}, "gb"},
		{store.Search{Text: "_"}, "gb"},
		{store.Search{Text: `\`}, ""},
		{store.Search{Text: "h"}, "hd hc gb"},
		{store.Search{Text: "c"}, ""},
		{store.Search{Text: digest[:15]}, "hc"},
		{store.Search{Text: strings.TrimPrefix(digest, "blake3:")}, "hc"},
		{store.Search{Outcome: receipt.Failed, IDs: []string{"hd"}}, "hd gb"},
		{store.Search{IDs: []string{}}, ""},
		{store.Search{Text: "outer", Outcome: receipt.Complete, Before: "hd"}, "hc ga"},
	} {
		c.search.Limit = 3
		runs, err := s.Search(t.Context(), c.search)
		must(t, err)
		var ids []string
		for _, run := range runs {
			ids = append(ids, run.ID)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.search, got, c.want)
		}
	}
}

func TestWatchSeesCommitsAndOwnersLeaving(t *testing.T) {
	dir := t.TempDir()
	watcher, other := open(t, dir), open(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	states := make(chan string, 100)
	watching.Go(func() {
		_ = watcher.Watch(ctx, func() {
			switch revisions, _ := watcher.Revisions(ctx); {
			case revisions["g"] == 0:
				states <- "none"
			case watcher.IsOwned("g"):
				states <- "driven"
			default:
				states <- "left"
			}
		})
	})
	await := func(want string) {
		t.Helper()
		for state := ""; state != want; {
			select {
			case state = <-states:
			case <-time.After(time.Minute):
				t.Fatalf("never told of the state %q", want)
			}
		}
	}
	await("none")
	journal, err := other.Start(ctx, "g", "", nil)
	must(t, err)
	_, err = journal.Begin(ctx, receiptOf(t, load(t, nested), 0))
	must(t, err)
	await("driven")
	journal.Close() // which writes nothing
	await("left")
}
