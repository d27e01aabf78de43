package verify_test

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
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
		return scheduler.Answer{Status: receipt.StatusRefused, Refusal: &receipt.Refusal{Budget: budget, Limit: "maxAgentCalls", Spent: value.Int(spent)}}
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
		m, err := scheduler.New(o, value.Value{}, scheduler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, answer := range c.answers {
			m.Answer(m.Next(), answer)
		}
		result, err := morphogen.Verify(m.Receipt().Bytes())
		if err != nil {
			t.Fatal(err)
		}
		got := "ok"
		if !result.OK {
			got = strings.TrimSpace(result.Path + " " + result.Field + " " + result.Replayed.String())
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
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
