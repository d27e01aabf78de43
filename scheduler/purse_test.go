package scheduler_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// bareInput is the bound on the input of bareAgent, which makes a call of it
// with a reply of 896 tokens a round thousand.
const (
	bareAgent = `{id: ask, kind: agent, prompt: p, output: text, params: {maxOutputTokens: 896}}`
	bareInput = 104
)

// aDollarAThousand makes a budget of $1 the same as one of 1,000 tokens.
var aDollarAThousand = receipt.Prices{"scripted": {Input: 1000 * organism.Dollar, Output: 1000 * organism.Dollar}}

// A provider is a scripted model that takes a second, bills its input at the
// bound, and writes a reply of some length unless it is allowed less.
type provider struct {
	*sleeper
	tokensOut int64
}

func (p provider) reply(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	answer, err := p.answer(ctx, r)
	answer.Usage = &scheduler.Usage{TokensIn: r.LeastUsage().TokensIn, TokensOut: min(p.tokensOut, cmp.Or(r.MaxOutputTokens, p.tokensOut))}
	if err == nil && answer.Usage.TokensOut < p.tokensOut {
		err = organism.Failf(organism.ReplyTruncated, "cut")
	}
	return answer, err
}

func pricedHost(model scheduler.Executor) scheduler.Host {
	return scheduler.Host{
		Model: model, Prices: aDollarAThousand,
		Quote: func(*scheduler.Request) scheduler.Quote { return scheduler.Quote{Executor: "scripted"} },
	}
}

func budgeted(budgets string, cells ...string) string {
	return "budgets: {" + budgets + "}\ncells: [" + strings.Join(cells, ", ") + "]"
}

func timedRun(t *testing.T, manifest string, host scheduler.Host) (r *receipt.Receipt, took time.Duration) {
	t.Helper()
	o := parse(t, manifest)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		r = mustRun(t, o, value.Value{}, host)
		took = time.Since(start)
	})
	return r, took
}

func TestCallsInParallelShareTokensAndMoney(t *testing.T) {
	for _, c := range []struct {
		name              string
		budget, tokensOut int64
		want              string
	}{
		{"room for all at their worst", 10_000, 896, "10 calls, 10 at once, 10000 tokens, 0 refused, in 1s"},
		{"room for three", 3000, 896, "3 calls, 3 at once, 3000 tokens, 7 refused, in 1s"},
		{"too little is left for a fourth", 3119, 896, "3 calls, 3 at once, 3000 tokens, 7 refused, in 1s"},
		{"the fourth gets what is left, and is cut short", 3120, 896, "4 calls, 3 at once, 3120 tokens, 7 refused, in 2s"},
		{"calls wait for what those in flight do not use", 5000, 1, "10 calls, 5 at once, 1050 tokens, 0 refused, in 3s"},
		{"short replies fit where the worst case does not", 1100, 1, "10 calls, 1 at once, 1050 tokens, 0 refused, in 10s"},
		{"nothing to spend", 0, 1, "0 calls, 0 at once, 0 tokens, 10 refused, in 0s"},
	} {
		for _, budget := range []string{fmt.Sprint("maxTokens: ", c.budget), fmt.Sprint("maxCostUsd: ", float64(c.budget)/1000)} {
			p := provider{seconds(nil), c.tokensOut}
			r, took := timedRun(t, eachOfTen("onError: continue, budget: {"+budget+"},", bareAgent), pricedHost(p.reply))
			refused := strings.Count(string(r.Bytes()), `"status":"refused"`)
			got := fmt.Sprintf("%d calls, %d at once, %d tokens, %d refused, in %v", len(p.asked), p.mostOut, r.Work.Tokens, refused, took)
			if got != c.want || r.Outcome != receipt.Complete || r.Work.Cost != organism.Money(r.Work.Tokens)*organism.Dollar/1000 {
				t.Errorf("%s, with %s: %s for $%s\n got %s\nwant %s", c.name, budget, r.Outcome, r.Work.Cost.Value(), got, c.want)
			}
		}
	}
}

func TestARepeatKeepsItsLastWholeRound(t *testing.T) {
	const manifest = `
budgets: {%s}
interface: {outputs: {draft: loop.draft, why: loop.stopped}}
cells:
  - {id: loop, kind: repeat, maxRounds: 9, budget: {%s}, manifest: {interface: {outputs: {draft: ask.out}}, cells: [` + bareAgent + `]}}`
	for _, c := range []struct{ name, root, inner, want string }{
		{"the next round is refused", "", "maxCostUsd: 2.1", `2 calls for $2: {"draft":"loop/r1/ask","why":"budget"}`},
		{"its reply is cut short", "", "maxCostUsd: 2.5", `3 calls for $2.5: {"draft":"loop/r1/ask","why":"budget"}`},
		{
			"no round is whole", "", "maxCostUsd: 0.5",
			"1 calls for $0.5: loop has spent $0.5, and cannot afford the next call; raise its budget.maxCostUsd",
		},
		{
			"the root's budget is never caught", "maxTokens: 2500", "maxCostUsd: 2.5",
			"3 calls for $2.5: the run has used 2500 tokens, and cannot afford the next call; raise budgets.maxTokens",
		},
	} {
		r, _ := timedRun(t, fmt.Sprintf(manifest, c.root, c.inner), pricedHost(provider{seconds(nil), 896}.reply))
		result := r.Outputs.String()
		if r.Failure != nil {
			result = r.Failure.Message
		}
		if got := fmt.Sprintf("%d calls for $%s: %s", r.Work.AgentCalls, r.Work.Cost.Value(), result); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func answering(a scheduler.Answer, err error) scheduler.Executor {
	return func(context.Context, *scheduler.Request) (scheduler.Answer, error) { return a, err }
}

func TestAReplyCutShortByItsProviderIsNotTheBudgetsDoing(t *testing.T) {
	model := answering(scheduler.Answer{Usage: &scheduler.Usage{TokensIn: 5, TokensOut: 5}}, organism.Failf(organism.ReplyTruncated, "the window is full"))
	r, _ := timedRun(t, budgeted("maxTokens: 500", bareAgent), pricedHost(model))
	if r.Failure.Code != organism.ReplyTruncated {
		t.Errorf("got %v", r.Failure)
	}
}

func TestUnknownUsageIsNeverZero(t *testing.T) {
	const budget = "maxTokens: 5000"
	var (
		yes     = value.Text("yes") // 5 bytes
		unknown = &scheduler.Usage{Unknown: true}
		down    = errors.New("the line is down")
	)
	for _, c := range []struct {
		name, budgets, params string
		model                 scheduler.Executor
		tokensOut             int64
	}{
		{"a reply counts by its bytes", budget, "", answering(scheduler.Answer{Output: yes, Usage: unknown}, nil), 5},
		{"or by those of the raw reply", budget, "", answering(scheduler.Answer{Output: yes, Raw: value.List(yes), Usage: unknown}, nil), 7},
		{"also without a budget", "", "", answering(scheduler.Answer{Output: yes, Usage: unknown}, nil), 5},
		{"also if the executor says nothing", budget, "", answering(scheduler.Answer{Output: yes}, nil), 5},
		{"reasoning is out of sight", budget, "reasoningEffort: low,", answering(scheduler.Answer{Output: yes}, nil), 896},
		{"an error may have used it all", budget, "", answering(scheduler.Answer{}, down), 896},
		{"but no more than the budget allowed", "maxTokens: 500", "", answering(scheduler.Answer{}, down), 500 - bareInput},
	} {
		cell := strings.Replace(bareAgent, "params: {", "params: {"+c.params, 1)
		r, _ := timedRun(t, budgeted(c.budgets, cell), pricedHost(c.model))
		if got, want := r.Effects[0].Usage, (scheduler.Usage{TokensIn: bareInput, TokensOut: c.tokensOut, Unknown: true}); got == nil || *got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}

func TestACallThatIsCancelledInFlightIsPaidFor(t *testing.T) {
	for _, budgets := range []string{"", "maxTokens: 5000"} {
		p := provider{seconds(map[string]int{"ask": 60}), 1}
		r, _ := timedRun(t, budgeted(budgets, strings.Replace(bareAgent, "ask", "broken", 1), bareAgent), pricedHost(p.reply))
		if e := r.Effects[1]; e.Status != receipt.StatusCancelled || e.Usage.Tokens() != 1000 || !e.Usage.Unknown {
			t.Errorf("with budgets {%s}: %s, having used %+v", budgets, e.Status, e.Usage)
		}
	}
}

func TestACallThatReachedNoModelIsFree(t *testing.T) {
	model := answering(scheduler.Answer{}, organism.Failf(organism.ProviderRejected, "bad key"))
	if r, _ := timedRun(t, budgeted("maxTokens: 5000", bareAgent), pricedHost(model)); r.Work.Tokens != 0 {
		t.Errorf("it used %d tokens", r.Work.Tokens)
	}
}

func TestAProviderThatReportsTooMuchStopsTheNextCall(t *testing.T) {
	model := answering(scheduler.Answer{Output: value.Text("yes"), Usage: &scheduler.Usage{TokensIn: 9000}}, nil)
	r, _ := timedRun(t, budgeted("maxTokens: 5000", bareAgent, `{id: next, kind: agent, prompt: p, output: text, after: [ask]}`), pricedHost(model))
	if r.Work.Tokens != 9000 || r.Work.AgentCalls != 1 || r.Failure.Path != "next" {
		t.Errorf("%+v: %v", r.Work, r.Failure)
	}
}

func TestAnExecutorWithoutAPriceIsNotCalledUnderABudgetOfMoney(t *testing.T) {
	p := provider{seconds(nil), 1}
	host := pricedHost(p.reply)
	host.Prices = receipt.Prices{"another": {}}
	r, _ := timedRun(t, budgeted("maxCostUsd: 5", bareAgent), host)
	if len(p.asked) != 0 || r.Failure.Code != organism.EffectUnbound || !strings.Contains(r.Failure.Message, `"scripted" has no price`) {
		t.Errorf("%v, having asked %v", r.Failure, p.asked)
	}
}

func TestABudgetOfTokensKeepsTheExecutorsNameAndPrice(t *testing.T) {
	model := answering(scheduler.Answer{Output: value.Text("yes"), Executor: "scripted", Usage: &scheduler.Usage{TokensIn: 1000}}, nil)
	r, _ := timedRun(t, budgeted("maxTokens: 5000", bareAgent), scheduler.Host{Model: model, Prices: aDollarAThousand})
	if r.Effects[0].Executor != "scripted" || r.Work.Cost != organism.Dollar {
		t.Errorf("%q answered, for $%s", r.Effects[0].Executor, r.Work.Cost.Value())
	}
}

func TestTheHostsBudgetsReplaceTheRoots(t *testing.T) {
	host := pricedHost(provider{seconds(nil), 896}.reply)
	host.Budgets = value.MustParse(`{"maxTokens": 1000}`)
	r, _ := timedRun(t, budgeted("maxTokens: 0", bareAgent), host)
	if r.Outcome != receipt.Complete || !r.Host.Get("budgets").Equal(host.Budgets) {
		t.Errorf("%v, with the host %s", r.Failure, r.Host)
	}
	host.Budgets = value.MustParse(`{"maxToken": 1000}`)
	if _, err := scheduler.Run(t.Context(), parse(t, `cells: []`), value.Value{}, host); err == nil || !strings.Contains(err.Error(), `unknown key "maxToken"`) {
		t.Errorf("a misspelt budget gives %v", err)
	}
}
