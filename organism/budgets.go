package organism

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Budgets bound a run. Only those of the root organism apply.
type Budgets struct {
	MaxSteps        int64
	MaxWork         int64
	MaxContextBytes int64
	MaxOutputBytes  int64
	MaxDepth        int64
	Allowance       Allowance
}

// Allowance is what model calls may use, in a run or inside one cell, or what
// they have used. A driver holds calls to it, since only it sends them.
type Allowance struct {
	Calls  int64
	Tokens int64
	Cost   Money
}

// The keys of the parts of an [Allowance], in a manifest and in a refusal.
const (
	LimitCalls  = "maxAgentCalls"
	LimitTokens = "maxTokens"
	LimitCost   = "maxCostUsd"
)

// NoLimit is a part of an [Allowance] that is not limited.
const NoLimit = -1

// Unlimited reports whether no part is limited.
func (a Allowance) Unlimited() bool { return a == Allowance{NoLimit, NoLimit, NoLimit} }

// Plus adds up two amounts that were used.
func (a Allowance) Plus(b Allowance) Allowance {
	return Allowance{a.Calls + b.Calls, a.Tokens + b.Tokens, a.Cost + b.Cost}
}

// Part returns the part that the key of a limit names.
func (a Allowance) Part(limit string) value.Value {
	switch limit {
	case LimitTokens:
		return value.Int(a.Tokens)
	case LimitCost:
		return a.Cost.Value()
	}
	return value.Int(a.Calls)
}

var (
	allowanceKeys = []string{LimitCalls, LimitTokens, LimitCost}
	budgetKeys    = slices.Concat([]string{"maxSteps", "maxWork", "maxContextBytes", "maxOutputBytes", "maxDepth"}, allowanceKeys)
)

// With returns the budgets with those replaced that n, like a manifest's
// budgets, gives.
func (b Budgets) With(n document.Node) (Budgets, error) {
	r := reader{Checker: &document.Checker{Code: string(ParseFailed)}}
	b = r.budgets(n, b)
	return b, r.Problems.Err()
}

func (r *reader) budgets(n document.Node, b Budgets) Budgets {
	if r.Object(n, budgetKeys...) {
		r.limit(n.Get("maxSteps"), &b.MaxSteps, 1, maxBudget)
		r.limit(n.Get("maxWork"), &b.MaxWork, 1, maxBudget)
		r.limit(n.Get("maxContextBytes"), &b.MaxContextBytes, 1, maxBudget)
		r.limit(n.Get("maxOutputBytes"), &b.MaxOutputBytes, 1, maxBudget)
		r.limit(n.Get("maxDepth"), &b.MaxDepth, 0, maxDepth)
		r.allowance(n, &b.Allowance)
	}
	return b
}

func (r *reader) allowance(n document.Node, a *Allowance) {
	r.limit(n.Get(LimitCalls), &a.Calls, 0, maxBudget)
	r.limit(n.Get(LimitTokens), &a.Tokens, 0, maxBudget)
	if cost := n.Get(LimitCost); !cost.Missing() {
		a.Cost = ReadMoney(cost, r.Checker)
	}
}

func (r *reader) limit(n document.Node, into *int64, least, most int64) {
	if !n.Missing() {
		*into = r.Int(n, least, most)
	}
}

func (b Budgets) normal() value.Value {
	var tokens, cost value.Value
	if b.Allowance.Tokens != NoLimit {
		tokens = value.Int(b.Allowance.Tokens)
	}
	if b.Allowance.Cost != NoLimit {
		cost = b.Allowance.Cost.Value()
	}
	return value.Object(
		member(LimitCalls, value.Int(b.Allowance.Calls)), member("maxContextBytes", value.Int(b.MaxContextBytes)),
		member(LimitCost, cost), member("maxDepth", value.Int(b.MaxDepth)),
		member("maxOutputBytes", value.Int(b.MaxOutputBytes)), member("maxSteps", value.Int(b.MaxSteps)),
		member(LimitTokens, tokens), member("maxWork", value.Int(b.MaxWork)))
}
