package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

type object = map[string]any

// A generator builds random organisms. Every one has the interface x, k -> y; k is a key for slots.
type generator struct {
	*rand.Rand
	tight bool // whether budgets may run out
}

var testTools = []organism.Callable{
	organism.Tool{Name: "look", Effect: organism.Read, Inputs: jsonPort("x"), Outputs: jsonPort("y"), Cost: 7},
	organism.Tool{Name: "put", Effect: organism.Idempotent, Attempts: 3, Inputs: jsonPort("x"), Outputs: jsonPort("y")},
	organism.Tool{Name: "send", Inputs: jsonPort("x"), Outputs: jsonPort("y")},
}

func jsonPort(name string) []organism.Port { return []organism.Port{{Name: name, Type: organism.JSON}} }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) manifest(depth int) object {
	cells := []object{{"id": "in", "kind": "input", "outputs": object{
		"x": object{"type": "json", "optional": true}, "k": object{"type": "text", "default": "one"},
	}}}
	ends := []string{"in.x"}
	for i := range 1 + g.IntN(7-2*depth) {
		cell, input, output := g.cell(depth)
		id := fmt.Sprintf("c%d", i)
		cell["id"] = id
		if input != "" {
			with, _ := cell["with"].(object)
			if with == nil {
				with = object{}
			}
			with[input] = g.source(ends, cell["kind"] == "each")
			if cell["fn"] == "coalesce.v1" {
				with["b"] = g.source(ends, false)
			}
			cell["with"] = with
		}
		if g.oneIn(8) {
			cell["after"] = []string{strings.Split(ends[g.IntN(len(ends))], ".")[0]}
		}
		cells, ends = append(cells, cell), append(ends, id+"."+output)
	}
	if g.oneIn(2) {
		g.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	}
	return object{"cells": cells, "interface": object{"inputs": object{"x": "in.x", "k": "in.k"}, "outputs": object{"y": ends[len(ends)-1]}}}
}

func (g generator) source(ends []string, asList bool) object {
	source := object{"from": ends[g.IntN(len(ends))]}
	switch g.IntN(12) {
	case 0, 1:
		source["on"] = "fail"
	case 2:
		source["when"] = "value != 'b'"
	}
	if asList {
		source["select"] = []string{"[]", "[value]", "[value, 1, 2]", "[value, 'a', 2, 3]"}[g.IntN(4)]
	}
	return source
}

func (g generator) cell(depth int) (cell object, input, output string) {
	kinds := 16
	if depth == 2 {
		kinds = 11
	}
	choice := object{"kind": "choice", "labels": []string{"a", "b"}}
	switch g.IntN(kinds) {
	case 0:
		return object{"kind": "fn", "fn": "coalesce.v1"}, "a", "value"
	case 1:
		return object{"kind": "fn", "fn": []string{"echo.v1", "inc.v1"}[g.IntN(2)]}, "value", "value"
	case 2:
		return object{"kind": "expr", "expr": "{'seen': x}"}, "x", "out"
	case 3, 4:
		agent := object{"kind": "agent", "prompt": "p", "output": "text", "retry": object{"attempts": 2}}
		if g.oneIn(3) {
			agent["check"], agent["params"] = "value != 'b'", object{"maxOutputTokens": 300}
		}
		return agent, "x", "out"
	case 5:
		budget := object{"maxTurns": 4, "maxContextBytes": []int{600, 1e6}[g.IntN(2)]}
		return object{"kind": "agent", "prompt": "p", "output": "text", "tools": []string{"look", "send", "put", "echo.v1"}, "budget": budget}, "x", "out"
	case 6:
		return object{"kind": "classifier", "prompt": "p", "output": choice}, "x", "out"
	case 7:
		return object{"kind": "gate", "prompt": "p", "output": choice}, "x", "out"
	case 8:
		return object{"kind": "tool", "tool": []string{"look", "send", "put"}[g.IntN(3)]}, "x", "y"
	case 9:
		return g.slot(object{"mode": "read", "default": 0}), "", "data"
	case 10:
		return g.slot(object{"mode": "write"}), "data", "data"
	case 11:
		return g.nest(depth, object{"kind": "organism"}), "x", "y"
	case 12:
		return g.nest(depth, object{"kind": "repeat", "maxRounds": 3, "carry": object{"y": "x"}}), "x", "y"
	case 13:
		with := object{"manifest": object{"value": g.manifest(depth + 1)}}
		allow := object{"tools": []string{"look", "send", "put"}, "slots": []string{"s0", "s1"}}
		with["args"] = object{"value": object{"x": 1}}
		return object{"kind": "spawn", "allow": allow, "with": with}, "", "data"
	}
	each := object{"kind": "each", "over": "x", "maxItems": 4, "onError": []string{"fail", "continue"}[g.IntN(2)]}
	if g.oneIn(2) {
		each["concurrency"] = 1 + g.IntN(2)
	}
	return g.nest(depth, each), "x", []string{"y", "results"}[g.IntN(2)]
}

func (g generator) slot(cell object) object {
	cell["kind"], cell["name"] = "slot", fmt.Sprintf("s%d", g.IntN(2))
	switch g.IntN(4) {
	case 0:
		cell["with"] = object{"key": object{"from": "in.x", "select": "value == 1 ? 'one' : 'other'"}}
	case 1:
		cell["with"] = object{"key": "in.k"}
	case 2:
		cell["with"] = object{"key": object{"value": "one"}}
	}
	return cell
}

func (g generator) nest(depth int, cell object) object {
	cell["manifest"] = g.manifest(depth + 1)
	if g.oneIn(2) {
		cell["with"] = object{"k": []any{"in.k", object{"value": "other"}}[g.IntN(2)]}
	}
	if g.tight && g.oneIn(2) {
		cell["budget"] = g.allowance()
	}
	return cell
}

// allowance limits calls, tokens, money or the last two, to about what a few calls use.
func (g generator) allowance() object {
	tokens, dollars := g.IntN(1200), float64(g.IntN(3000))/1e6
	return []object{
		{"maxAgentCalls": g.IntN(4)}, {"maxTokens": tokens}, {"maxCostUsd": dollars}, {"maxTokens": tokens, "maxCostUsd": dollars},
	}[g.IntN(4)]
}

func randomOrganism(t *testing.T, seed uint64, tight bool) *organism.Organism {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(seed, 1)), tight}
	for {
		manifest := g.manifest(0)
		budgets := object{"maxSteps": 1e6, "maxAgentCalls": 1e6, "maxWork": 1e9}
		switch pick := g.IntN(6); {
		case tight && pick == 0:
			budgets["maxSteps"] = 2 + g.IntN(25)
		case tight && pick == 1:
			budgets["maxWork"] = 300 + g.IntN(6000)
		case tight && pick <= 3:
			maps.Copy(budgets, g.allowance())
		}
		manifest["budgets"] = budgets
		text, err := json.Marshal(manifest, json.Deterministic(true))
		if err != nil {
			t.Fatal(err)
		}
		o, err := morphogen.Parse(text, testTools...)
		if err == nil {
			return o
		}
		if !strings.Contains(err.Error(), "can never run") && !strings.Contains(err.Error(), "cannot") {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
	}
}

func dice(salt uint64, id receipt.EffectID) *rand.Rand {
	h := fnv.New64()
	h.Write([]byte(id.String()))
	return rand.New(rand.NewPCG(salt, h.Sum64()))
}

// A randomWorld gives answers that depend only on seed and the request's
// identity, after delays that depend on timing.
type randomWorld struct {
	seed, timing uint64
	gatesWait    bool
}

func (w randomWorld) answer(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	select {
	case <-time.After(time.Duration(dice(w.timing, r.EffectID).Int64N(1e9))):
	case <-ctx.Done():
		return scheduler.Answer{Usage: &scheduler.Usage{Unknown: true}}, ctx.Err()
	}
	rolls := dice(w.seed, r.EffectID)
	answer, err := w.reply(r, rolls.IntN(20))
	if r.Kind != receipt.KindModel || err != nil {
		return answer, err
	}
	in, out := r.LeastUsage().TokensIn/2, 1+rolls.Int64N(200)
	if r.MaxOutputTokens > 0 && out > r.MaxOutputTokens {
		out, err = r.MaxOutputTokens, organism.Failf(organism.ReplyTruncated, "cut")
	}
	answer.Raw = value.Int(rolls.IntN(100))
	answer.Usage = []*scheduler.Usage{
		nil, {Model: "m", Unknown: true}, {TokensIn: in, TokensOut: out}, {TokensIn: in, TokensOut: out, CacheRead: in / 4, CacheWrite: in / 2},
	}[rolls.IntN(4)]
	return answer, err
}

func (w randomWorld) reply(r *scheduler.Request, roll int) (scheduler.Answer, error) {
	output := []string{`"a"`, `"b"`}[roll%2]
	switch {
	case roll == 0, roll < 7 && r.Kind == receipt.KindTool && r.Tool.Attempts > 1:
		return scheduler.Answer{}, errors.New("the line is down")
	case r.Kind == receipt.KindTool:
		output = `{"y":` + output + `}`
	case roll == 1:
		output = `17`
	case roll < 6 && r.Kind == receipt.KindGate && w.gatesWait:
		return scheduler.Answer{}, scheduler.ErrWaiting
	case roll < 5 && r.Cell.Kind == organism.KindAgent:
		output = `"` + strings.Repeat("long ", 1000) + `"`
	case roll < 9 && !r.Body.Get("tools").IsZero():
		output = callOf(r, roll).String()
	case roll < 15 && len(r.Cell.Model.Callees) > 0:
		return scheduler.Answer{Calls: value.List(callOf(r, roll), callOf(r, roll+1)), Executor: "dice"}, nil
	}
	return scheduler.Answer{Output: value.MustParse(output), Executor: "dice"}, nil
}

func callOf(r *scheduler.Request, roll int) value.Value {
	callees := r.Cell.Model.Callees
	return value.MustParse(fmt.Sprintf(`{"id":"%d","tool":%q,"inputs":{"x":1,"value":%q}}`, roll, callees[roll%len(callees)].Name, strings.Repeat("v", 8*roll)))
}

// A slowStore takes a random time over each slot, so that only the scheduler
// can keep their order.
type slowStore struct {
	scheduler.Memory
	timing uint64
}

func (s *slowStore) pause(name, key string, v value.Value) {
	time.Sleep(time.Duration(dice(s.timing, receipt.EffectID{Path: name + key + v.String()}).Int64N(1e9)))
}

func (s *slowStore) Slot(ctx context.Context, name, key string) (value.Value, error) {
	s.pause(name, key, value.Value{})
	return s.Memory.Slot(ctx, name, key)
}

func (s *slowStore) SetSlot(ctx context.Context, name, key string, v value.Value) error {
	s.pause(name, key, v)
	return s.Memory.SetSlot(ctx, name, key, v)
}

var randomArgs = value.MustParse(`{"in":{"x":1}}`)

var randomPrices = receipt.Prices{"dice": {Input: organism.Dollar, Output: 4 * organism.Dollar, CacheRead: organism.Dollar / 7, CacheWrite: 2 * organism.Dollar}}

func randomHost(answer scheduler.Executor, store scheduler.Store, concurrency int) scheduler.Host {
	return scheduler.Host{
		Model: answer, Gate: answer, Tools: map[string]scheduler.Executor{"look": answer, "send": answer, "put": answer},
		Quote: func(*scheduler.Request) scheduler.Quote {
			return scheduler.Quote{Executor: "dice", MaxOutputTokens: 250}
		},
		Prices: randomPrices, Store: store, Concurrency: concurrency,
	}
}

// run runs o on a fake clock, and interrupts it after patience unless that is 0.
func (w randomWorld) run(t *testing.T, o *organism.Organism, concurrency int, patience time.Duration) (r *receipt.Receipt) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		if patience > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, patience)
			defer cancel()
		}
		var err error
		r, err = scheduler.Run(ctx, o, randomArgs, randomHost(w.answer, &slowStore{timing: w.timing}, concurrency))
		if err != nil {
			t.Fatal(err)
		}
	})
	return r
}
