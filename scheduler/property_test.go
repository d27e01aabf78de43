package scheduler_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

var seeds = flag.Uint64("seeds", 600, "how many random organisms the property tests try")

func randomRun(t *testing.T, seed uint64) (*organism.Organism, *receipt.Receipt) {
	t.Helper()
	o := randomOrganism(t, seed, true)
	var patience time.Duration
	if seed%10 == 0 {
		patience = 1500 * time.Millisecond
	}
	return o, randomWorld{seed, seed, true}.run(t, o, []int{1, 2, 16, 16}[seed%4], patience)
}

// redeliver gives a fresh machine the receipt's answers in a random order.
func redeliver(t *testing.T, o *organism.Organism, r *receipt.Receipt, whole map[receipt.EffectID]value.Value, order *rand.Rand) *receipt.Receipt {
	t.Helper()
	m, err := scheduler.New(o, r.Args, scheduler.Options{Prices: r.Prices()})
	if err != nil {
		t.Fatal(err)
	}
	left := map[receipt.EffectID]receipt.Effect{}
	for _, e := range r.Effects {
		if e.Status != receipt.StatusWaiting {
			left[e.EffectID] = e
		}
	}
	var out []*scheduler.Request
	for {
		for request := m.Next(); request != nil; request = m.Next() {
			out = append(out, request)
		}
		if len(out) == 0 {
			break
		}
		i := order.IntN(len(out))
		request := out[i]
		out = slices.Delete(out, i, i+1)
		e, answered := left[request.EffectID]
		if !answered {
			m.Park(request)
			continue
		}
		if delete(left, e.EffectID); !e.OutputDigest.IsZero() {
			e.Output = whole[e.EffectID]
		}
		m.Answer(request, e.Answer)
	}
	for _, e := range left {
		m.Keep(e)
	}
	return m.Receipt()
}

func TestAnyOrderOfAnswersGivesTheSameReceipt(t *testing.T) {
	t.Parallel()
	met := map[string]int{}
	for seed := range *seeds {
		o, r := randomRun(t, seed)
		parsed, err := receipt.Parse("receipt", r.Bytes())
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if canonical, _ := value.ParseWrapped(r.Bytes(), 32); canonical.String() != string(r.Bytes()) {
			t.Fatalf("seed %d: the receipt is not canonical: %s", seed, r.Bytes())
		}
		whole := map[receipt.EffectID]value.Value{}
		result, err := verify.Observe(parsed, cells.Builtins(), verify.Observer{
			Effect: func(request *scheduler.Request, a scheduler.Answer) { whole[request.EffectID] = a.Output },
		})
		if err != nil || !result.OK || r.Outcome == receipt.Stuck {
			t.Fatalf("seed %d: %s: %v %v\n%s", seed, r.Outcome, err, result.Divergence, r.Bytes())
		}
		for round := range uint64(5) {
			again := redeliver(t, o, r, whole, rand.New(rand.NewPCG(seed, round)))
			if !bytes.Equal(again.Bytes(), r.Bytes()) {
				t.Fatalf("seed %d, order %d: %+v\n%s", seed, round, receipt.Diff(r, again), r.Bytes())
			}
		}
		for _, mark := range marks {
			if bytes.Contains(r.Bytes(), []byte(mark)) {
				met[mark]++
			}
		}
	}
	for _, mark := range marks {
		if t.Logf("%4d runs with %s", met[mark], mark); met[mark] == 0 && *seeds >= 300 {
			t.Errorf("no run had %s, so the generator has lost its reach", mark)
		}
	}
}

// marks are the hard cases, as they show in a receipt.
var marks = []string{
	`"outcome":"complete"`, `"outcome":"failed"`, `"outcome":"waiting"`,
	`"status":"cancelled"`, `"sent":true`, `"status":"refused"`, `"status":"skipped"`, `"unused":true`,
	`raise budgets.maxSteps`, `raise budgets.maxWork`, `raise budgets.maxAgentCalls`, `raise its budget.maxAgentCalls`,
	`"outputDigest":`, `"outputDigests":`, `"attempt":1`, `"call":1`, `"kind":"spawn","output"`, `/i3/`, `/r2/`,
	`raise budgets.maxTokens`, `raise its budget.maxTokens`, `raise budgets.maxCostUsd`, `raise its budget.maxCostUsd`,
	`"sent":true,"spent":`, `"unknown":true`, `"calls":`, `"call":2`, `"trimmed":true`, `"droppedTurns":`,
	`CHECK_FAILED`, `"attempt":1,"call":`, `"attempt":2,"executor":"dice","kind":"tool"`,
}

// The random world keeps to what each call is allowed, so no budget may be passed.
func TestNoRunPassesAnyOfItsBudgets(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		_, r := randomRun(t, seed)
		limits, prices := map[string]organism.Allowance{}, r.Prices()
		_, err := verify.Observe(r, cells.Builtins(), verify.Observer{
			Effect: func(request *scheduler.Request, _ scheduler.Answer) { maps.Insert(limits, request.Budgets()) },
		})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for owner, limit := range limits {
			var sum organism.Allowance
			for _, e := range r.Effects {
				if owner == "" || strings.HasPrefix(e.Path, owner+"/") {
					sum.Tokens, sum.Cost = sum.Tokens+e.Usage.Tokens(), sum.Cost+prices[e.Executor].Of(e.Usage)
				}
			}
			if limit.Tokens != organism.NoLimit && sum.Tokens > limit.Tokens || limit.Cost != organism.NoLimit && sum.Cost > limit.Cost {
				t.Fatalf("seed %d: %q spent %+v of %+v\n%s", seed, owner, sum, limit, r.Bytes())
			}
		}
	}
}

// Timing decides how much of a failed part was done, and nothing else.
func TestTimingDoesNotChangeTheResult(t *testing.T) {
	t.Parallel()
	compared := 0
	for seed := range *seeds {
		o := randomOrganism(t, seed, false)
		inOrder := randomWorld{seed: seed}.run(t, o, 1, 0)
		for timing := range uint64(2) {
			r := randomWorld{seed: seed, timing: timing + 1}.run(t, o, 16, 0)
			// A doomed part may or may not get as far as a slot, which later cells can read.
			if hasCancelled(inOrder) || hasCancelled(r) {
				if len(o.Slots()) == 0 && (fmt.Sprint(r.Failure) != fmt.Sprint(inOrder.Failure) || r.Failure == nil && !r.Outputs.Equal(inOrder.Outputs)) {
					t.Fatalf("seed %d: got %v %s, want %v %s", seed, r.Failure, r.Outputs, inOrder.Failure, inOrder.Outputs)
				}
			} else if compared++; r.Digest != inOrder.Digest {
				t.Fatalf("seed %d: %+v\n%s", seed, receipt.Diff(inOrder, r), o.Manifest.Closure())
			}
		}
	}
	if compared < int(*seeds) {
		t.Errorf("only %d runs were compared whole", compared)
	}
}

func hasCancelled(r *receipt.Receipt) bool {
	return slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool { return e.Status == receipt.StatusCancelled })
}

// An edit is a receipt with one field changed, removed or added.
type edit struct {
	steps []string
	whole value.Value
}

func edits(v value.Value) []edit {
	all := []edit{{nil, value.Value{}}}
	switch v.Kind() {
	case value.KindObject:
		all = append(all, edit{nil, v.With("extra", value.Int(1))})
		for name, member := range v.Members() {
			for _, e := range edits(member) {
				all = append(all, edit{append([]string{name}, e.steps...), v.With(name, e.whole)})
			}
		}
	case value.KindList:
		items := slices.Collect(v.Items())
		all = append(all, edit{nil, v.Append(value.Null())})
		for i, item := range items {
			for _, e := range edits(item) {
				all = append(all, edit{append([]string{fmt.Sprint(i)}, e.steps...), value.List(slices.Concat(items[:i], []value.Value{e.whole}, items[i+1:])...)})
			}
		}
	case value.KindNumber:
		n, _ := v.Float()
		all = append(all, edit{nil, value.Float(n + 1)})
	case value.KindText:
		text, _ := v.Text()
		all = append(all, edit{nil, value.Text(strings.TrimSuffix(text, text[max(0, len(text)-1):]) + map[bool]string{true: "1", false: "0"}[strings.HasSuffix(text, "0")])})
	default:
		all = append(all, edit{nil, value.Bool(!v.Equal(value.Bool(true)))})
	}
	return all
}

// reseal recomputes the digest as docs/receipt.md describes it.
func reseal(doc value.Value) value.Value {
	body := doc.With("digest", value.Value{}).With("manifests", value.Value{})
	return doc.With("digest", value.Text(body.Digest().String()))
}

func TestAnyEditIsRefused(t *testing.T) {
	t.Parallel()
	tried, hidden := 0, 0
	for seed := range *seeds / 30 {
		_, r := randomRun(t, seed)
		if len(r.Bytes()) > 8<<10 {
			continue // every field of a small receipt, rather than some of a large one
		}
		doc := value.MustParse(string(r.Bytes()))
		if !reseal(doc).Equal(doc) {
			t.Fatalf("seed %d: the digest is not what the format says", seed)
		}
		for _, e := range edits(doc) {
			tried++
			if result, err := morphogen.Verify([]byte(e.whole.String())); err == nil && result.OK {
				t.Fatalf("seed %d: an edit at %v verifies", seed, e.steps)
			}
			if len(e.steps) < 2 || e.steps[0] != "cells" {
				continue
			}
			hidden++
			result, err := morphogen.Verify([]byte(reseal(e.whole).String()))
			if err != nil || result.OK || result.Path != e.steps[1] {
				t.Fatalf("seed %d: a hidden edit at %v gives %v, %v", seed, e.steps, result.Divergence, err)
			}
		}
	}
	if t.Logf("%d edits, %d of them also hidden", tried, hidden); hidden == 0 {
		t.Error("no record was edited")
	}
}
