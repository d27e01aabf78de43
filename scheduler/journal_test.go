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

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A mishap is what befalls a process at one of its commits.
type mishap string

const (
	kill      mishap = "kill"      // that commit and all after it are lost
	interrupt mishap = "interrupt" // its context ends
	hiccup    mishap = "hiccup"    // that commit fails, and later ones do not
)

var errDisk = errors.New("the disk is gone")

// A saga is one run over many processes. It is their journal, and their world,
// which knows what really happened.
type saga struct {
	t     *testing.T
	name  string
	world randomWorld
	store slowStore

	mu        sync.Mutex
	entries   []receipt.Effect
	decisions []receipt.Effect
	written   map[receipt.EffectID]scheduler.Answer
	spent     map[string]organism.Allowance

	// Of the present process:
	mishap mishap
	fuse   int // commits until the mishap
	stop   context.CancelFunc
	dead   bool
	polled int
}

func newSaga(t *testing.T, w randomWorld, what mishap) *saga {
	return &saga{
		t: t, name: fmt.Sprintf("seed %d, %s", w.seed, what), world: w, store: slowStore{timing: w.timing}, mishap: what,
		written: map[receipt.EffectID]scheduler.Answer{}, spent: map[string]organism.Allowance{},
	}
}

func (s *saga) errorf(format string, args ...any) {
	s.t.Helper()
	s.t.Errorf("%s: %s", s.name, fmt.Sprintf(format, args...))
}

func (s *saga) Begin(context.Context, *receipt.Receipt) ([]receipt.Effect, error) {
	return receipt.ParseEffects(receipt.EncodeEffects(s.entries))
}

func (s *saga) Append(_ context.Context, entries []receipt.Effect) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fuse--; s.fuse == 0 {
		if s.mishap == hiccup {
			return errDisk
		}
		s.dead = s.mishap == kill
		s.stop()
	}
	if s.dead {
		return errDisk
	}
	s.entries = append(s.entries, entries...)
	return nil
}

func (s *saga) WriteSlot(ctx context.Context, w scheduler.SlotWrite, entry receipt.Effect) error {
	s.store.pause(w.Name, w.Key, w.Value)
	if held, _ := s.store.Memory.Slot(ctx, w.Name, w.Key); w.Seen != nil && !held.IsZero() && held.Digest() != *w.Seen {
		s.errorf("a slot conflict with no other run, at %s", entry.EffectID)
	}
	if s.isAnswered(entry.EffectID) {
		s.errorf("a slot was written twice, at %s", entry.EffectID)
	}
	if err := s.Append(ctx, []receipt.Effect{entry}); err != nil {
		return err
	}
	return s.store.Memory.SetSlot(ctx, w.Name, w.Key, w.Value)
}

func (s *saga) Decisions(context.Context) ([]receipt.Effect, error) {
	fresh := slices.Clone(s.decisions[s.polled:])
	s.polled = len(s.decisions)
	return fresh, nil
}

func (*saga) LockSlots(context.Context, []string) error { return nil }
func (*saga) UnlockSlots()                              {}

func (s *saga) isAnswered(id receipt.EffectID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.entries, func(e receipt.Effect) bool { return e.EffectID == id && e.Status != receipt.StatusWaiting })
}

func (s *saga) answer(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	if s.isAnswered(r.EffectID) {
		s.errorf("an answered request was asked again: %s", r)
	}
	answer, err := s.world.answer(ctx, r)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Kind == receipt.KindModel:
		s.charge(r, answer.Usage)
	case !r.Writes(), s.dead && dice(s.world.timing, r.EffectID).IntN(2) == 0: // a kill stops half of the writes in flight
	default:
		if _, again := s.written[r.EffectID]; again && r.Tool.Effect == organism.Write {
			s.errorf("a write happened twice: %s", r)
		}
		if err != nil {
			answer.Error = organism.Failf(organism.ToolFailed, "%v", err)
		}
		s.written[r.EffectID] = answer
	}
	return answer, err
}

func (s *saga) charge(r *scheduler.Request, usage *scheduler.Usage) {
	for owner, limit := range r.Budgets() {
		sum := s.spent[owner].Plus(organism.Allowance{Calls: 1, Tokens: usage.Tokens(), Cost: randomPrices["dice"].Of(usage)})
		if s.spent[owner] = sum; limit.Calls != organism.NoLimit && sum.Calls > limit.Calls ||
			limit.Tokens != organism.NoLimit && sum.Tokens > limit.Tokens || limit.Cost != organism.NoLimit && sum.Cost > limit.Cost {
			s.errorf("a budget was passed: %q spent %+v of %+v", owner, sum, limit)
		}
	}
}

// settle does what a truthful person would about a request that waits.
func (s *saga) settle(r *scheduler.Request) {
	switch answer, happened := s.written[r.EffectID]; {
	case r.Kind.IsDecision():
		if answer, err := (randomWorld{}).reply(r, dice(s.world.seed, r.EffectID).IntN(20)); err == nil {
			s.decisions = append(s.decisions, r.Record(answer))
		}
	case !r.InDoubt || r.Tool.Effect != organism.Write:
	case happened:
		s.entries = append(s.entries, r.Record(answer))
	default:
		s.entries = append(s.entries, r.Withdrawal())
	}
}

// process drives the run once, and returns its receipt if that ended it.
func (s *saga) process(o *organism.Organism, concurrency int) *receipt.Receipt {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	s.stop, s.dead, s.polled = stop, false, 0
	var waits []*scheduler.Request
	host := randomHost(s.answer, &s.store, concurrency)
	host.Journal, host.Waiting = s, func(r *scheduler.Request) { waits = append(waits, r) }
	r, err := scheduler.Run(ctx, o, randomArgs, host)
	if err != nil && (s.mishap == interrupt || s.fuse > 0) {
		s.errorf("the run broke: %v", err)
	}
	if s.dead {
		return nil
	}
	if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
		s.errorf("a receipt does not verify: %v %+v", err, result.Divergence)
	}
	if err == nil && r.Outcome != receipt.Waiting {
		return r
	}
	for _, request := range waits {
		if !s.isAnswered(request.EffectID) {
			s.settle(request)
		}
	}
	return nil
}

// brokenRun takes a run to its end through up to three mishaps.
func brokenRun(t *testing.T, o *organism.Organism, w randomWorld, what mishap) (s *saga, r *receipt.Receipt) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s = newSaga(t, w, what)
		rolls := rand.New(rand.NewPCG(w.seed, 2))
		for life := 0; r == nil; life++ {
			if s.fuse = 1 + rolls.IntN(6); life > int(w.seed/4%3) {
				s.fuse = 1 << 30
			}
			if life == 100 {
				t.Fatalf("%s: the run never ends", s.name)
			}
			s.world.timing++
			r = s.process(o, []int{1, 2, 16, 16}[w.seed%4])
		}
	})
	s.t = t
	if r.Outcome == receipt.Stuck {
		s.errorf("the run is stuck")
	}
	for id := range s.written {
		if !slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool { return e.EffectID == id && e.Status == "" }) {
			s.errorf("the receipt hides a write that happened: %s", id)
		}
	}
	return s, r
}

func TestABrokenRunRepeatsNothingAndKeepsItsBudgets(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		brokenRun(t, randomOrganism(t, seed, true), randomWorld{seed, seed, seed%5 == 0}, []mishap{kill, interrupt, hiccup}[seed/12%3])
	}
}

// This seed loses the answers of writes that then turn out to lie past the cut.
func TestACutHidesNoWriteInDoubt(t *testing.T) {
	const seed = 1123
	_, r := brokenRun(t, randomOrganism(t, seed, true), randomWorld{seed: seed, timing: seed}, kill)
	if !bytes.Contains(r.Bytes(), []byte("its outcome is unknown")) {
		t.Error("no write is left in doubt; if the generator has changed, find another seed")
	}
}

func TestABrokenRunEndsAsAnUnbrokenOneDoes(t *testing.T) {
	t.Parallel()
	compared := 0
	for seed := range *seeds / 2 {
		o, w := randomOrganism(t, seed, false), randomWorld{seed: seed}
		want := w.run(t, o, 1, 0)
		switch s, got := brokenRun(t, o, w, []mishap{kill, interrupt, hiccup}[seed/12%3]); {
		case !hasCancelled(want) && !hasCancelled(got):
			if compared++; got.Digest != want.Digest {
				s.errorf("another digest: %+v", receipt.Diff(want, got))
			}
		case len(o.Slots()) > 0: // a doomed part may or may not get as far as a slot
		case fmt.Sprint(got.Failure) != fmt.Sprint(want.Failure) || got.Failure == nil && !got.Outputs.Equal(want.Outputs):
			s.errorf("another result: got %v %s, want %v %s", got.Failure, got.Outputs, want.Failure, want.Outputs)
		}
	}
	if compared < int(*seeds)/4 {
		t.Errorf("only %d runs were compared whole", compared)
	}
}

// inLives runs a manifest once for each given path, interrupted when that cell
// asks, and then once undisturbed. A cell fails if its path begins with "bad".
func inLives(t *testing.T, manifest string, interruptAt ...string) (r *receipt.Receipt) {
	t.Helper()
	o, journal := parse(t, manifest), newSaga(t, randomWorld{}, interrupt)
	for _, path := range append(interruptAt, "") {
		ctx, stop := context.WithCancel(t.Context())
		r, _ = scheduler.Run(ctx, o, value.Value{}, scheduler.Host{Journal: journal, Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			switch {
			case r.Path == path:
				stop()
				return scheduler.Answer{}, ctx.Err()
			case strings.HasPrefix(r.Path, "bad"):
				return scheduler.Answer{}, errors.New("the line is down")
			}
			return scheduler.Answer{Output: value.Text("a")}, nil
		}})
		stop()
		if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
			t.Fatalf("a receipt does not verify: %v %+v", err, result.Divergence)
		}
	}
	return r
}

func TestAnInterruptDoesNotChangeHowARunFails(t *testing.T) {
	for name, manifest := range map[string]string{
		"a cut": `
budgets: {maxSteps: 2}
cells:
  - {id: bad, kind: agent, prompt: p, output: text}
  - {id: b, kind: agent, prompt: p, output: text}
  - {id: c, kind: agent, prompt: p, output: text}`,
		"a later failure": `
cells:
  - {id: bad, kind: agent, prompt: p, output: text}
  - {id: b, kind: expr, expr: "1 / (size([]))"}`,
	} {
		if got, want := inLives(t, manifest, "bad"), inLives(t, manifest); got.Digest != want.Digest {
			t.Errorf("%s: got %s %v, want %s %v", name, got.Outcome, got.Failure, want.Outcome, want.Failure)
		}
	}
}

func TestARefusalOwnsUpToCallsThatWereLostAfterIt(t *testing.T) {
	o := parse(t, `
budgets: {maxAgentCalls: 1}
cells:
  - {id: a, kind: agent, prompt: p, output: text}
  - {id: b, kind: agent, prompt: p, output: text}`)
	synctest.Test(t, func(t *testing.T) {
		s := newSaga(t, randomWorld{}, kill)
		s.fuse = 2 // the first commit has a's intent and b's refusal
		for range 2 {
			host := randomHost(s.answer, &s.store, 2)
			host.Journal, s.stop, s.dead = s, func() {}, false
			r, _ := scheduler.Run(t.Context(), o, value.Value{}, host)
			if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
				t.Fatalf("a receipt does not verify: %v %+v", err, result.Divergence)
			}
		}
	})
}

// A syncLog notes, for each commit, whether it was synced.
type syncLog struct {
	scheduler.Journal
	commits string
}

func (*syncLog) Begin(context.Context, *receipt.Receipt) ([]receipt.Effect, error) {
	return nil, nil
}

func (*syncLog) Decisions(context.Context) ([]receipt.Effect, error) { return nil, nil }

func (*syncLog) UnlockSlots() {}

func (l *syncLog) Append(context.Context, []receipt.Effect) error {
	l.commits += "S"
	return nil
}

func (l *syncLog) AppendUnsynced(context.Context, []receipt.Effect) error {
	l.commits += "-"
	return nil
}

func TestOnlyWhatIsCheapToLoseGoesWithoutASync(t *testing.T) {
	for chain, want := range map[string]string{"rrr": "---", "www": "SSS-", "rwrr": "SS--", "rmr": "SS-"} {
		var cells []string
		for i, step := range chain {
			cell := fmt.Sprintf(`"kind":"tool","tool":"%c"`, step)
			if step == 'm' {
				cell = `"kind":"agent","prompt":"Say.","output":"text"`
			}
			if i > 0 {
				cell += fmt.Sprintf(`,"after":["c%d"]`, i-1)
			}
			cells = append(cells, fmt.Sprintf(`{"id":"c%d",%s}`, i, cell))
		}
		o, err := morphogen.Parse([]byte(`{"cells":[`+strings.Join(cells, ",")+`]}`),
			morphogen.Tool{Name: "r", Effect: organism.Read}, morphogen.Tool{Name: "w", Effect: organism.Write})
		if err != nil {
			t.Fatal(err)
		}
		answer := func(v value.Value) scheduler.Executor {
			return func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
				return scheduler.Answer{Output: v}, nil
			}
		}
		log, tool := new(syncLog), answer(value.Object())
		host := scheduler.Host{Journal: log, Model: answer(value.Text("said")), Tools: map[string]scheduler.Executor{"r": tool, "w": tool}}
		if _, err := scheduler.Run(t.Context(), o, value.Value{}, host); err != nil || log.commits != want {
			t.Errorf("%s: the commits were %s, want %s (%v)", chain, log.commits, want, err)
		}
	}
}
