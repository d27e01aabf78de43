package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// audit checks the driver's part in a receipt that replays: it cancelled only
// what was doomed, refused only under a spent budget, and passed no budget.
func (run *rerun) audit() *Divergence {
	spent, waiting := run.spending()
	for _, owner := range slices.Sorted(maps.Keys(run.limits)) {
		// Tokens and money are as the provider reported them, so they may pass a limit.
		if limit := run.limits[owner].Calls; limit != organism.NoLimit && spent[owner].Calls > limit {
			return &Divergence{owner, "work.agentCalls", value.Int(spent[owner].Calls), value.Text(fmt.Sprintf("at most %d", limit))}
		}
	}
	for _, stop := range run.stopped {
		e := stop.effect
		baseless := &Divergence{Path: e.Path, Field: "effect.status", Recorded: value.Text(e.Status)}
		switch {
		case e.Status == receipt.StatusCancelled && !run.machine.Doomed(stop.request):
			baseless.Replayed = value.Text("no failure to cancel it")
			return baseless
		case e.Status == receipt.StatusRefused && !run.justifies(stop, spent[e.Refusal.Budget], waiting[e.Refusal.Budget]):
			baseless.Replayed = value.Text("no spent budget to refuse it")
			return baseless
		}
	}
	return nil
}

// unanswered counts the calls that still wait under a budget.
type unanswered struct {
	calls  int64
	models int64 // among them; a gate uses no tokens
}

// justifies reports whether the budget that a refusal names could not bear the
// call. A call that still waits has had its share of the budget, of which the
// receipt does not give the size.
func (run *rerun) justifies(stop stop, total organism.Allowance, waiting unanswered) bool {
	e := stop.effect
	limit, covered := maps.Collect(stop.request.Budgets())[e.Refusal.Budget]
	claimed, _ := e.Refusal.Spent.Float()
	if !covered || !e.Kind.IsAgentCall() || claimed < 0 {
		return false
	}
	// What a crash lost is as the driver says, since no answer shows it.
	lost, _ := e.Refusal.Lost.Float()
	total = total.Plus(organism.Allowance{Calls: int64(min(lost, claimed)), Tokens: int64(min(lost, claimed)), Cost: organism.Dollars(lost)})
	least := stop.request.LeastUsage()
	switch e.Refusal.Limit {
	case organism.LimitCalls:
		return !e.Sent && claimed >= float64(limit.Calls) && claimed <= float64(limit.Calls)+lost && total.Calls+waiting.calls >= limit.Calls
	case organism.LimitTokens:
		tokens := int64(min(claimed, organism.Unbounded/2))
		return limit.Tokens != organism.NoLimit && e.Kind == receipt.KindModel && (tokens <= total.Tokens || waiting.models > 0) &&
			tokens+least.Tokens() > limit.Tokens
	case organism.LimitCost:
		cost := organism.Dollars(claimed)
		return limit.Cost != organism.NoLimit && e.Kind == receipt.KindModel && (cost <= total.Cost || waiting.models > 0) &&
			run.prices[e.Executor].Buys(limit.Cost-cost, least.TokensIn) < least.TokensOut
	}
	return false
}

// spending adds up the model calls under each budget.
func (run *rerun) spending() (spent map[string]organism.Allowance, waiting map[string]unanswered) {
	spent, waiting = map[string]organism.Allowance{}, map[string]unanswered{}
	for i := range run.effects {
		e := &run.effects[i]
		for owner := range receipt.Enclosing(e.Path) {
			switch _, limited := run.limits[owner]; {
			case limited && e.Counts():
				sum := spent[owner]
				spent[owner] = organism.Allowance{Calls: sum.Calls + 1, Tokens: sum.Tokens + e.Usage.Tokens(), Cost: sum.Cost + run.prices[e.Executor].Of(e.Usage)}
			case limited && e.Kind.IsAgentCall() && e.Status == receipt.StatusWaiting:
				count := waiting[owner]
				if count.calls++; e.Kind == receipt.KindModel {
					count.models++
				}
				waiting[owner] = count
			}
		}
	}
	return spent, waiting
}
