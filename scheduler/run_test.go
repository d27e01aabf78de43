package scheduler_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// These tests run on synctest's fake clock, so their durations are exact, and
// a goroutine that outlives its run fails them.

func parse(t *testing.T, manifest string) *organism.Organism {
	t.Helper()
	o, err := morphogen.Parse([]byte(manifest), testTools...)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// A sleeper answers with the request's path, after the delay for that path.
type sleeper struct {
	delay func(path string) time.Duration

	mu           sync.Mutex
	asked, ended []string
	out, mostOut int
}

func (s *sleeper) note(list *[]string, path string, out int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list, s.out = append(*list, path), s.out+out
	s.mostOut = max(s.mostOut, s.out)
}

func (s *sleeper) answer(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	s.note(&s.asked, r.Path, +1)
	defer s.note(&s.ended, r.Path, -1)
	select {
	case <-time.After(s.delay(r.Path)):
	case <-ctx.Done():
		return scheduler.Answer{}, ctx.Err()
	}
	switch {
	case strings.HasSuffix(r.Path, "broken"):
		return scheduler.Answer{}, errors.New("no")
	case r.Tool != nil:
		return scheduler.Answer{Output: value.Object().With("y", value.Text(r.Path))}, nil
	}
	return scheduler.Answer{Output: value.Text(r.Path)}, nil
}

func seconds(byPath map[string]int) *sleeper {
	return &sleeper{delay: func(path string) time.Duration { return time.Duration(max(1, byPath[path])) * time.Second }}
}

func (s *sleeper) run(t *testing.T, o *organism.Organism, concurrency int) (r *receipt.Receipt, took time.Duration) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		r = mustRun(t, o, value.Value{}, scheduler.Host{
			Model: s.answer, Tools: map[string]scheduler.Executor{"look": s.answer, "send": s.answer}, Concurrency: concurrency,
		})
		took = time.Since(start)
	})
	return r, took
}

func mustRun(t *testing.T, o *organism.Organism, args value.Value, host scheduler.Host) *receipt.Receipt {
	t.Helper()
	r, err := scheduler.Run(t.Context(), o, args, host)
	if err != nil {
		t.Fatal(err)
	}
	if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
		t.Fatal(err, result.Divergence)
	}
	return r
}

const unevenJoin = `
cells:
  - {id: join, kind: agent, prompt: p, output: text, with: {all: [long3.out, short.out]}}
  - {id: long1, kind: agent, prompt: p, output: text}
  - {id: long2, kind: agent, prompt: p, output: text, with: {x: long1.out}}
  - {id: long3, kind: agent, prompt: p, output: text, with: {x: long2.out}}
  - {id: short, kind: agent, prompt: p, output: text}`

func TestAnUnevenJoinRunsOnceAfterBoth(t *testing.T) {
	o := parse(t, unevenJoin)
	inOrder := seconds(nil)
	want, _ := inOrder.run(t, o, 1)
	if got := strings.Join(inOrder.asked, " "); got != "long1 long2 long3 short join" {
		t.Errorf("one by one, the order is %s", got)
	}
	lastBeforeJoin := map[string]bool{}
	for seed := range uint64(100) {
		s := &sleeper{delay: func(path string) time.Duration {
			return time.Duration(dice(seed, receipt.EffectID{Path: path}).Int64N(1e9) * map[bool]int64{true: 3, false: 1}[path == "short"])
		}}
		if got, _ := s.run(t, o, 0); got.Digest != want.Digest || slices.Index(s.asked, "join") != 4 || len(s.asked) != 5 {
			t.Fatalf("seed %d: asked %v; %+v", seed, s.asked, receipt.Diff(want, got))
		}
		lastBeforeJoin[s.ended[3]] = true
	}
	if len(lastBeforeJoin) != 2 {
		t.Errorf("only %v ever finished last", lastBeforeJoin)
	}
}

func TestACellWaitsOnlyForItsOwnInputs(t *testing.T) {
	if _, took := seconds(map[string]int{"long3": 5, "short": 7}).run(t, parse(t, unevenJoin), 0); took != 8*time.Second {
		t.Errorf("took %v, and the longest path is 8 s", took)
	}
}

func eachOfTen(keys, cells string) string {
	return `
budgets: {maxAgentCalls: 100}
cells:
  - {id: all, kind: each, over: n, maxItems: 10, with: {n: {value: [a, b, c, d, e, f, g, h, i, j]}}, ` + keys + `
     manifest: {interface: {inputs: {n: in.n}}, cells: [{id: in, kind: input, outputs: {n: text}}, ` + cells + `]}}`
}

func TestConcurrency(t *testing.T) {
	const (
		ask      = `{id: ask, kind: agent, prompt: p, output: text}`
		askTwice = ask + `, {id: again, kind: agent, prompt: p, output: text, with: {x: ask.out}}`
		progress = `{id: read, kind: slot, name: s, mode: read, default: 0, with: {KEY}},
			{id: ask, kind: agent, prompt: p, output: text, with: {x: read.data}},
			{id: write, kind: slot, name: s, mode: write, with: {data: ask.out, KEY}}`
	)
	for _, c := range []struct {
		name, keys, cells       string
		limit, mostOut, seconds int
	}{
		{"items run at once", "", ask, 0, 10, 1},
		{"the host's limit", "", ask, 4, 4, 3},
		{"the cell's limit", "concurrency: 2,", askTwice, 0, 2, 10},
		{"items that share a slot", "", strings.ReplaceAll(progress, "KEY", ""), 0, 1, 10},
		{"items with a key each", "", strings.ReplaceAll(progress, "KEY", "key: in.n"), 0, 10, 1},
		{"items that only end in one slot", "", ask + `, {id: w, kind: slot, name: s, mode: write, with: {data: ask.out}}`, 0, 10, 1},
	} {
		s := seconds(nil)
		r, took := s.run(t, parse(t, strings.ReplaceAll(eachOfTen(c.keys, c.cells), "\t", "  ")), c.limit)
		if r.Outcome != receipt.Complete || s.mostOut != c.mostOut || took != time.Duration(c.seconds)*time.Second {
			t.Errorf("%s: %s, with %d out at once, in %v", c.name, r.Outcome, s.mostOut, took)
		}
	}
}

func TestCallsInParallelCannotOvershootABudget(t *testing.T) {
	s := seconds(nil)
	r, _ := s.run(t, parse(t, eachOfTen("budget: {maxAgentCalls: 3}, onError: continue,", `{id: ask, kind: agent, prompt: p, output: text}`)), 0)
	if len(s.asked) != 3 || r.Work.AgentCalls != 3 || r.Outcome != receipt.Complete {
		t.Errorf("%s, having asked %v", r.Outcome, s.asked)
	}
}

func TestARequestKeepsItsBudgetsAfterItsRun(t *testing.T) {
	var kept []*scheduler.Request
	host := scheduler.Host{Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		kept = append(kept, r)
		return scheduler.Answer{Output: value.Text("done")}, nil
	}}
	for _, calls := range []string{"3", "4"} {
		mustRun(t, parse(t, `
budgets: {maxAgentCalls: `+calls+`}
cells:
  - id: inner
    kind: organism
    budget: {maxAgentCalls: 2}
    manifest: {interface: {outputs: {out: a.out}}, cells: [{id: a, kind: agent, prompt: p, output: text}]}`), value.Value{}, host)
	}
	var got []string
	for _, r := range kept {
		for owner, allowance := range r.Budgets() {
			got = append(got, fmt.Sprint(owner, "=", allowance.Calls))
		}
	}
	if want := []string{"inner=2", "=3", "inner=2", "=4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailureCancelsReadsAndAwaitsWrites(t *testing.T) {
	r, took := seconds(map[string]int{"model": 60, "read": 60, "write": 5}).run(t, parse(t, `
cells:
  - {id: broken, kind: agent, prompt: p, output: text}
  - {id: model, kind: agent, prompt: p, output: text}
  - {id: read, kind: tool, tool: look, with: {x: {value: 1}}}
  - {id: write, kind: tool, tool: send, with: {x: {value: 1}}}
  - {id: next, kind: tool, tool: send, with: {x: write.y}}`), 0)
	got := fmt.Sprint(took, " ", r.Work.AgentCalls)
	for _, cell := range r.Cells {
		got += fmt.Sprint(" ", cell.Path, ":", cell.Status)
	}
	if want := "5s 2 broken:failed model:cancelled next:cancelled read:cancelled write:committed"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestATimeOutIsAnAnswer(t *testing.T) {
	r, took := seconds(map[string]int{"slow": 60}).run(t, parse(t,
		`cells: [{id: slow, kind: agent, prompt: p, output: text, retry: {attempts: 2}, budget: {maxEffectMs: 1500}}]`), 0)
	if took != 3*time.Second || r.Failure.Code != organism.BudgetExhausted || r.Work.AgentCalls != 2 {
		t.Errorf("took %v: %s", took, r.Bytes())
	}
}

func TestFaultsOfTheHostStayInTheirCell(t *testing.T) {
	o := parse(t, `cells: [{id: ask, kind: agent, prompt: p, output: text}]`)
	for want, model := range map[string]scheduler.Executor{
		"EFFECT_FAILED: the executor panicked: oops": func(context.Context, *scheduler.Request) (scheduler.Answer, error) { panic("oops") },
		"EFFECT_UNPARSEABLE: the answer is empty":    answering(scheduler.Answer{Status: receipt.StatusCancelled}, nil),
		"EFFECT_UNPARSEABLE: the answer: text is":    answering(scheduler.Answer{Output: value.Text("\xff")}, nil),
		"EFFECT_FAILED: a\uFFFDa":                    answering(scheduler.Answer{}, errors.New(strings.Repeat("a\xff", 1000))),
		"EFFECT_FAILED: waiting":                     answering(scheduler.Answer{}, scheduler.ErrWaiting),
		"EFFECT_UNBOUND":                             nil,
	} {
		if r := mustRun(t, o, value.Value{}, scheduler.Host{Model: model}); !strings.HasPrefix(r.Failure.Error(), want) {
			t.Errorf("got %v, want %s", r.Failure, want)
		}
	}
}

func TestOnlyAModelHasUsage(t *testing.T) {
	look := answering(scheduler.Answer{Output: value.Object(), Usage: &scheduler.Usage{Unknown: true}}, nil)
	r := mustRun(t, parse(t, `cells: [{id: t, kind: tool, tool: look, with: {x: {value: 1}}}]`), value.Value{},
		scheduler.Host{Tools: map[string]scheduler.Executor{"look": look}})
	if r.Outcome != receipt.Complete || r.Effects[0].Usage != nil {
		t.Errorf("got %s", r.Bytes())
	}
}

func TestIdempotencyKeysBelongToOneCallOfOneRun(t *testing.T) {
	o := parse(t, eachOfTen("", `{id: t, kind: tool, tool: send, with: {x: {value: 1}}}`))
	keys := map[string]bool{}
	send := func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		keys[r.IdempotencyKey] = true
		return scheduler.Answer{Output: value.Object()}, nil
	}
	for _, id := range []string{"first", "first", "", ""} {
		mustRun(t, o, value.Value{}, scheduler.Host{Tools: map[string]scheduler.Executor{"send": send}, RunID: id, Concurrency: 1})
	}
	if len(keys) != 30 {
		t.Errorf("%d keys, want 10 for each of three runs", len(keys))
	}
}

func TestAnyExecutorCanKeepAFileWithoutAStore(t *testing.T) {
	o := parse(t, `cells: [{id: a, kind: agent, prompt: A, output: {kind: text}}]`)
	r := mustRun(t, o, value.Value{}, scheduler.Host{Model: func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		kept, _ := scheduler.KeepFile(ctx, r.Blobs, "a.txt", "text/plain", []byte("kept"))
		asJSON, _ := value.From(kept)
		file, _ := organism.ReadFileRef(asJSON)
		data, err := r.Blobs.Blob(ctx, file.Digest)
		return scheduler.Answer{Output: value.Text(string(data))}, err
	}})
	if r.Effects[0].Output.TextOrEmpty() != "kept" {
		t.Errorf("got %s", r.Bytes())
	}
}

func TestRunsWithoutAnIDAreToldApart(t *testing.T) {
	o := parse(t, `cells: [{id: a, kind: agent, prompt: A, output: {kind: text}}, {id: b, kind: agent, prompt: B, output: {kind: text}}]`)
	calls := map[string]int{}
	model := func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		calls[r.RunID()]++
		return scheduler.Answer{Output: value.Text("done")}, nil
	}
	for _, id := range []string{"first", "", ""} {
		mustRun(t, o, value.Value{}, scheduler.Host{Model: model, RunID: id, Concurrency: 1})
	}
	if len(calls) != 3 || calls["first"] != 2 {
		t.Errorf("got calls by run %v, want two for each of three", calls)
	}
}

// A loop sends a model a history that grows by 1 KB a round, and carries 1 MB
// that never changes. It keeps both in slots too.
func TestAReceiptGrowsWithWhatHappened(t *testing.T) {
	large := value.Text("MARK" + strings.Repeat("x", 1<<20))
	entries := rand.New(rand.NewPCG(1, 1))
	host := scheduler.Host{Model: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return scheduler.Answer{Output: value.Text(fmt.Sprintf("%01000d", entries.Int()))}, nil
	}}
	rest := func(rounds int) float64 {
		o := parse(t, fmt.Sprintf(`
budgets: {maxSteps: 1e4, maxAgentCalls: 1e3, maxWork: 1e10, maxContextBytes: 1e6}
cells:
  - {id: in, kind: input, outputs: {large: text}}
  - {id: keep, kind: store, with: {data: in.large}}
  - id: loop
    kind: repeat
    maxRounds: %d
    carry: {history: history, large: large}
    with: {large: in.large, history: {value: []}, ref: keep.ref}
    manifest:
      interface: {inputs: {history: in.history, large: in.large, ref: in.ref}, outputs: {history: read.data, large: in.large}}
      cells:
        - {id: in, kind: input, outputs: {history: json, large: text, ref: ref}}
        - {id: ask, kind: agent, prompt: p, output: text, with: {history: in.history}}
        - {id: add, kind: fn, fn: push.v1, with: {list: in.history, item: ask.out}}
        - {id: write, kind: slot, name: history, mode: write, with: {data: add.value}}
        - {id: read, kind: slot, name: history, mode: read}
        - {id: load, kind: load, with: {ref: in.ref}}`, rounds))
		r := mustRun(t, o, value.Object().With("in", value.Object().With("large", large)), host)
		if copies := bytes.Count(r.Bytes(), []byte("MARK")); copies != 1 || r.Outcome != receipt.Complete {
			t.Fatalf("%v, with %d copies of the large value", r.Failure, copies)
		}
		return float64(len(r.Bytes()) - large.Size())
	}
	if ratio := rest(400) / rest(200); ratio < 1.8 || ratio > 2.1 {
		t.Errorf("twice the rounds take %.2f times the bytes", ratio)
	}
}

func TestARunawayGraphStopsAtItsBudget(t *testing.T) {
	manifest := `{interface: {}, cells: [{id: leaf, kind: const, outputs: {}}]}`
	for range 4 {
		manifest = `{interface: {}, cells: [{id: loop, kind: repeat, maxRounds: 1000, manifest: ` + manifest + `}]}`
	}
	started := 0
	r := mustRun(t, parse(t, "name: runaway\n"+strings.Replace(manifest[1:len(manifest)-1], ", ", "\n", 1)), value.Value{}, scheduler.Host{
		Trace: func(e scheduler.Event) {
			if e.Status == "" {
				started++
			}
		},
	})
	if r.Work.Steps != 256 || started != 2*256 {
		t.Errorf("%d steps, and %d cells started over both passes", r.Work.Steps, started)
	}
}

func TestStartingOverSpendsNoBudgetTwice(t *testing.T) {
	manifest := "budgets: {maxSteps: 10}\ncells:\n"
	for _, chain := range []string{"slow", "quick"} {
		source := "{value: 1}"
		for i := range 12 {
			manifest += fmt.Sprintf("  - {id: %s%d, kind: tool, tool: send, with: {x: %s}}\n", chain, i, source)
			source = fmt.Sprintf("%s%d.y", chain, i)
		}
	}
	s := seconds(map[string]int{"slow0": 60})
	if r, _ := s.run(t, parse(t, manifest), 0); len(s.asked) != 10 || r.Failure.Code != organism.BudgetExhausted {
		t.Errorf("%v, after the writes %v", r.Failure, s.asked)
	}
}

func TestHeldRequestWaitsWhileOthersGoOut(t *testing.T) {
	o := parse(t, `cells: [{id: held, kind: agent, prompt: p, output: text}, {id: free, kind: agent, prompt: p, output: text}]`)
	r, err := scheduler.Run(t.Context(), o, value.Object(), scheduler.Host{
		Hold: func(r *scheduler.Request) bool { return r.Path == "held" },
		Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: value.Text(r.Path)}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range r.Effects {
		if waits := e.Status == receipt.StatusWaiting; waits != (e.Path == "held") || e.Sent {
			t.Errorf("%s has the status %q, and sent is %t", e.Path, e.Status, e.Sent)
		}
	}
	if r.Outcome != receipt.Waiting || len(r.Effects) != 2 {
		t.Errorf("the run is %s, with %d effects", r.Outcome, len(r.Effects))
	}
}
