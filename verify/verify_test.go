package verify_test

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// A dishonest driver's receipt replays byte for byte, so only the audit can catch it.
func TestTheDriverIsAudited(t *testing.T) {
	o, err := morphogen.Parse([]byte(`
budgets: {maxAgentCalls: 2}
cells:
  - {id: a, kind: agent, prompt: p, output: text}
  - id: inner
    kind: organism
    budget: {maxAgentCalls: 5}
    manifest: {interface: {}, cells: [{id: b, kind: agent, prompt: p, output: text}]}
  - {id: c, kind: agent, prompt: p, output: text}`))
	if err != nil {
		t.Fatal(err)
	}
	var (
		answered  = scheduler.Answer{Output: value.Text("yes")}
		illTyped  = scheduler.Answer{Output: value.Int(1)}
		cancelled = scheduler.Answer{Status: receipt.StatusCancelled}
	)
	refused := func(budget string, spent int64) scheduler.Answer {
		return scheduler.Answer{Status: receipt.StatusRefused, Refusal: &receipt.Refusal{Budget: budget, Limit: organism.LimitCalls, Spent: value.Int(spent)}}
	}
	for _, c := range []struct {
		answers [3]scheduler.Answer
		want    string
	}{
		{[...]scheduler.Answer{answered, answered, refused("", 2)}, "ok"},
		{[...]scheduler.Answer{illTyped, cancelled, cancelled}, "ok"},
		{[...]scheduler.Answer{answered, answered, answered}, `work.agentCalls "at most 2"`},
		{[...]scheduler.Answer{answered, answered, cancelled}, `c effect.status "no failure to cancel it"`},
		{[...]scheduler.Answer{answered, refused("", 2), cancelled}, `inner/b effect.status "no spent budget to refuse it"`},
		{[...]scheduler.Answer{answered, refused("inner", 5), answered}, `inner/b effect.status "no spent budget to refuse it"`},
		{[...]scheduler.Answer{answered, answered, refused("inner", 2)}, `c effect.status "no spent budget to refuse it"`},
		{[...]scheduler.Answer{answered, answered, refused("", 9)}, `c effect.status "no spent budget to refuse it"`},
	} {
		if got := verdictOn(t, o, scheduler.Options{}, c.answers[:]...); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

// verdictOn gives a machine its answers in declared order, and verifies the receipt.
func verdictOn(t *testing.T, o *organism.Organism, options scheduler.Options, answers ...scheduler.Answer) string {
	t.Helper()
	m, err := scheduler.New(o, value.Value{}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, answer := range answers {
		if r := m.Next(); answer.Status != receipt.StatusWaiting {
			m.Answer(r, answer)
		}
	}
	result, err := morphogen.Verify(m.Receipt().Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if result.OK {
		return "ok"
	}
	return strings.TrimSpace(result.Path + " " + result.Field + " " + result.Replayed.String())
}

func TestRefusalsOfTokensAndMoneyAreAudited(t *testing.T) {
	o, err := morphogen.Parse([]byte(`
cells:
  - {id: gate, kind: gate, prompt: p, output: text}
  - {id: a, kind: agent, prompt: p, output: text}
  - {id: b, kind: agent, prompt: p, output: text}`))
	if err != nil {
		t.Fatal(err)
	}
	const (
		tokens, cost = organism.LimitTokens, organism.LimitCost
		baseless     = `b effect.status "no spent budget to refuse it"`
	)
	waits := scheduler.Answer{Status: receipt.StatusWaiting}
	used := func(n int64) scheduler.Answer {
		return scheduler.Answer{Output: value.Text("yes"), Executor: "m", Usage: &scheduler.Usage{TokensOut: n}}
	}
	refused := func(limit string, spent float64) scheduler.Answer {
		return scheduler.Answer{Status: receipt.StatusRefused, Executor: "m", Refusal: &receipt.Refusal{Limit: limit, Spent: value.Float(spent)}}
	}
	cut := func(limit string, spent float64, n int64) scheduler.Answer {
		answer := refused(limit, spent)
		answer.Sent, answer.Usage = true, used(n).Usage
		return answer
	}
	// A token costs a dollar, and a call needs 120: 104 for its input, and 16.
	prices := receipt.Prices{"m": {Input: 1e6 * organism.Dollar, Output: 1e6 * organism.Dollar}}
	for _, c := range []struct {
		name, budget string
		a, b         scheduler.Answer
		want         string
	}{
		{"a token short", tokens, used(881), refused(tokens, 881), "ok"},
		{"just enough tokens", tokens, used(880), refused(tokens, 880), baseless},
		{"tokens that nobody used", tokens, used(10), refused(tokens, 990), baseless},
		{"a dollar short", cost, used(881), refused(cost, 881), "ok"},
		{"just enough money", cost, used(880), refused(cost, 880), baseless},
		{"money that nobody spent", cost, used(10), refused(cost, 990), baseless},
		{"a limit that is not set", cost, used(990), refused(tokens, 990), baseless},
		{"a limit that does not exist", tokens, used(990), refused("maxPatience", 990), baseless},
		{"spent by a call that was interrupted", tokens, waits, refused(tokens, 990), "ok"},
		{"a reply cut by the tokens", tokens, used(10), cut(tokens, 950, 940), "ok"},
		{"a reply cut by the money", cost, used(10), cut(cost, 950, 940), "ok"},
		{"a reply cut with tokens to spare", tokens, used(10), cut(tokens, 20, 10), baseless},
		{"a reply cut with money to spare", cost, used(10), cut(cost, 20, 10), baseless},
		{"a provider may report more than it was allowed", tokens, used(10), used(5000), "ok"},
	} {
		options := scheduler.Options{Budgets: value.Object().With(c.budget, value.Int(1000)), Prices: prices}
		if got := verdictOn(t, o, options, waits, c.a, c.b); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAReplayStaysInProportionToItsReceipt(t *testing.T) {
	manifest := `{"interface":{},"cells":[{"id":"leaf","kind":"const","outputs":{}}]}`
	for range 3 {
		manifest = `{"interface":{},"cells":[{"id":"loop","kind":"repeat","maxRounds":1000,"manifest":` + manifest + `}]}`
	}
	o, err := morphogen.Parse([]byte(`{"budgets":{"maxSteps":1e12,"maxWork":1e15},` + manifest[1:]))
	if err != nil {
		t.Fatal(err)
	}
	forged := receipt.Receipt{
		ManifestDigest: o.Manifest.Digest, Manifests: o.Manifest.Closure(),
		Host: value.Object(), Args: value.Object(), Outputs: value.Object(), Outcome: receipt.Complete,
	}
	forged.Seal()
	events := 0
	result, err := verify.Observe(&forged, nil, verify.Observer{Cell: func(scheduler.Event) { events++ }})
	if err != nil || result.OK || events > 1000 {
		t.Errorf("%v, %v, after %d events", result, err, events)
	}
}

func TestAVerifierMayHaveGainedFnsAndChangedTools(t *testing.T) {
	fn := func(name string) morphogen.Fn {
		return morphogen.Fn{Name: name, Run: func(morphogen.Inputs) (value.Value, error) { return value.Null(), nil }}
	}
	o, err := morphogen.Parse([]byte(`cells: [{id: s, kind: spawn, allow: {tools: [t]}, with: {manifest: {value: {cells: []}}}}]`),
		fn("a.v1"), morphogen.Tool{Name: "t"})
	if err != nil {
		t.Fatal(err)
	}
	r, err := morphogen.Run(t.Context(), o, value.Value{}, morphogen.Host{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := morphogen.Verify(r.Bytes(), fn("a.v1"), fn("a.v2"), morphogen.Tool{Name: "t", Description: "new"})
	if err != nil || !result.OK {
		t.Error(err, result.Divergence)
	}
}
