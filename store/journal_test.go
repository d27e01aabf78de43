package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const chainLength = 200

// A chain is an organism of writes, each of which adds 1 to the last one's n.
type chain struct {
	*Store
	organism *organism.Organism
}

func newChain(tb testing.TB) chain {
	tb.Helper()
	manifest, source := "interface: {outputs: {state: c199.state}}\ncells:\n", `{value: {n: 0, text: `+strings.Repeat("x", 64)+`}}`
	for i := range chainLength {
		manifest += fmt.Sprintf("  - {id: c%d, kind: tool, tool: step, with: {state: %s}}\n", i, source)
		source = fmt.Sprintf("c%d.state", i)
	}
	state := []organism.Port{{Name: "state", Type: organism.JSON}}
	o, err := morphogen.Parse([]byte(manifest), organism.Tool{Name: "step", Inputs: state, Outputs: state})
	if err != nil {
		tb.Fatal(err)
	}
	s, err := Open(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { s.Close() })
	return chain{s, o}
}

func step(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	state := r.Data.Get("state")
	n, _ := state.Get("n").Int()
	return scheduler.Answer{Output: r.Data.With("state", state.With("n", value.Int(n+1)))}, nil
}

func (c chain) drive(ctx context.Context, journal scheduler.Journal, execute scheduler.Executor) (*receipt.Receipt, error) {
	return scheduler.Run(ctx, c.organism, value.Value{}, scheduler.Host{
		Store: c.Store, Journal: journal, Tools: map[string]scheduler.Executor{"step": execute},
	})
}

func (c chain) run(tb testing.TB, runs int) {
	var running sync.WaitGroup
	for range runs {
		running.Go(func() {
			journal, err := c.Start(tb.Context(), NewRunID(), "", nil)
			if err != nil {
				tb.Error(err)
				return
			}
			defer journal.Close()
			r, err := c.drive(tb.Context(), journal, step)
			if err == nil {
				err = journal.Finish(tb.Context(), c.organism.Manifest, r)
			}
			if err != nil || !r.Outputs.Get("state").Get("n").Equal(value.Int(chainLength)) {
				tb.Error(err, r)
			}
		})
	}
	running.Wait()
}

func TestAStepTakesOneCommitAndRunsShareThem(t *testing.T) {
	c := newChain(t)
	if c.run(t, 1); c.appends.commits != chainLength { // each intent, with the answer before it
		t.Errorf("%d commits for %d steps", c.appends.commits, chainLength)
	}
	const runs = 16
	c.appends.commits = 0
	if c.run(t, runs); c.appends.commits > runs*chainLength/2 {
		t.Errorf("%d commits for %d steps", c.appends.commits, runs*chainLength)
	}
}

func TestOnlyAnUnsyncedWriteSkipsTheSync(t *testing.T) {
	const normal, full = 1, 2
	s := newChain(t).Store
	for _, want := range []int{normal, full, full, normal, normal, full} {
		write := map[int]func(context.Context, func(*writer) error) error{normal: s.writeUnsynced, full: s.write}[want]
		var level int
		err := write(t.Context(), func(w *writer) error { return w.conn.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level) })
		if err != nil || level != want {
			t.Errorf("synchronous is %d (%v), want %d", level, err, want)
		}
	}
}

func TestACancelledWriteChangesNothingAndLeavesTheStoreUsable(t *testing.T) {
	s := newChain(t).Store
	ctx, cancel := context.WithCancel(t.Context())
	err := s.write(ctx, func(w *writer) error {
		defer cancel()
		return setSlot(ctx, w, "a", "", value.Int(1))
	})
	if got, _ := s.Slot(t.Context(), "a", ""); !errors.Is(err, context.Canceled) || !got.IsZero() {
		t.Errorf("got %v, and the slot holds %s", err, got)
	}
	// This one is interrupted within a statement.
	ctx, cancel = context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, cancel)
	if err := s.write(ctx, func(w *writer) error {
		_, err := w.exec(ctx, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO blobs SELECT i, x'' FROM n WHERE i < 0`)
		return err
	}); err == nil {
		t.Error("an endless statement ended")
	}
	if err := s.SetSlot(t.Context(), "a", "", value.Int(2)); err != nil {
		t.Error(err)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	c, id, writes := newChain(t), NewRunID(), 0
	counted := func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		writes++
		return step(ctx, r)
	}
	limitPages := func(more int) {
		var pages int
		err := c.db.QueryRowContext(t.Context(), "PRAGMA page_count").Scan(&pages)
		// The limit is a connection's.
		if _, failed := c.writer.conn.ExecContext(t.Context(), fmt.Sprintf("PRAGMA max_page_count = %d", pages+more)); errors.Join(err, failed) != nil {
			t.Fatal(err, failed)
		}
	}
	limitPages(15)
	journal, err := c.Start(t.Context(), id, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	stopped, err := c.drive(t.Context(), journal, counted)
	if journal.Close(); stopped == nil || stopped.Outcome != receipt.Waiting || !strings.Contains(fmt.Sprint(err), "disk is full") {
		t.Fatalf("after %d writes: %v", writes, err)
	}

	// The last write's answer did not fit, so it is in doubt, and is not repeated.
	limitPages(1000)
	if journal, err = c.Adopt(t.Context(), id); err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	before := writes
	if resumed, err := c.drive(t.Context(), journal, counted); err != nil || resumed.Outcome != receipt.Waiting || writes != before || len(resumed.Effects) != writes {
		t.Errorf("%v, after %d writes and then %d", err, before, writes)
	}
}

func BenchmarkDurableChain(b *testing.B) {
	for _, runs := range []int{1, 64} {
		b.Run(fmt.Sprint(runs, " at once"), func(b *testing.B) {
			c := newChain(b)
			c.run(b, 20) // a store that is already in use
			c.appends.commits = 0
			for b.Loop() {
				c.run(b, runs)
			}
			steps := float64(b.N * runs * chainLength)
			b.ReportMetric(steps/b.Elapsed().Seconds(), "steps/s")
			b.ReportMetric(float64(c.appends.commits)/steps, "commits/step")
		})
	}
}
