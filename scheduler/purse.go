package scheduler

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A purse holds model calls to their allowances. It sets aside the most that a
// call can use before the call goes out, so calls in parallel cannot overshoot.
type purse struct {
	prices receipt.Prices
	quote  func(*Request) Quote

	root  account
	inner map[string]*account // by the path of the cell that owns the allowance
	holds map[*Request]hold
}

type account struct {
	spent, held organism.Allowance
	lost        organism.Allowance // the part of spent that has no answer
}

// A hold is what is set aside for one call in flight.
type hold struct {
	executor string
	most     Usage
	// short says that a budget gave the call fewer tokens than it wanted.
	short bool
}

type verdict int

const (
	granted verdict = iota
	later           // it may fit once the calls in flight have returned
	denied
)

func (p *purse) account(owner string) *account {
	if owner == "" {
		return &p.root
	}
	if p.inner == nil {
		p.inner = map[string]*account{}
	}
	if p.inner[owner] == nil {
		p.inner[owner] = new(account)
	}
	return p.inner[owner]
}

// book charges a call of an earlier process to every allowance that may cover it.
func (p *purse) book(e *receipt.Effect, lost bool) {
	used := organism.Allowance{Calls: 1, Tokens: e.Usage.Tokens(), Cost: p.prices[e.Executor].Of(e.Usage)}
	for owner := range receipt.Enclosing(e.Path) {
		a := p.account(owner)
		if a.spent = a.spent.Plus(used); lost {
			a.lost = a.lost.Plus(used)
		}
	}
}

// withLosses brings an earlier process's refusal of a call up to date. It counted
// the calls then in flight, and those may since have been lost.
func (p *purse) withLosses(refusal receipt.Refusal) *receipt.Refusal {
	a := p.account(refusal.Budget)
	claimed, _ := refusal.Spent.Float()
	known, _ := refusal.Lost.Float()
	if lost := claimed - float64(a.spent.Calls-a.lost.Calls); lost > known {
		refusal.Lost = value.Float(lost)
	}
	return &refusal
}

// reserve decides whether a request may go out. If it is denied, that is its
// answer. Where several budgets cannot bear it, the outermost refuses.
func (p *purse) reserve(r *Request) (Answer, verdict) {
	if !r.Kind.IsAgentCall() {
		return Answer{}, granted
	}
	var refusal *receipt.Refusal
	metered := false
	for owner, limit := range r.Budgets() {
		if a := p.account(owner); limit.Calls != organism.NoLimit && a.spent.Calls >= limit.Calls {
			refusal = a.refusal(owner, organism.LimitCalls)
		}
		metered = metered || limit.Tokens != organism.NoLimit || limit.Cost != organism.NoLimit
	}
	if refusal != nil {
		return Answer{Status: receipt.StatusRefused, Refusal: refusal}, denied
	}
	r.MaxOutputTokens = r.Cell.Model.Params.MaxOutputTokens
	answer, verdict := Answer{}, granted
	if metered && r.Kind == receipt.KindModel {
		answer, verdict = p.hold(r)
	}
	if verdict == granted || answer.Error != nil { // an error is recorded as an attempt
		for owner := range r.Budgets() {
			p.account(owner).spent.Calls++
		}
	}
	return answer, verdict
}

func (a *account) refusal(owner, limit string) *receipt.Refusal {
	return &receipt.Refusal{Budget: owner, Limit: limit, Spent: a.spent.Part(limit), Lost: a.lost.Part(limit)}
}

// hold sets aside tokens and money. A call that cannot have all that it wants
// waits for those in flight; and if there are none, it takes what is left.
func (p *purse) hold(r *Request) (Answer, verdict) {
	var quote Quote
	if p.quote != nil {
		quote = p.quote(r)
	}
	price, priced := p.prices[quote.Executor]
	for _, limit := range r.Budgets() {
		if limit.Cost != organism.NoLimit && !priced {
			return Answer{Executor: quote.Executor, Error: organism.Failf(organism.EffectUnbound,
				"the executor %q has no price, so maxCostUsd cannot be kept; give it one", quote.Executor)}, denied
		}
	}
	least := r.LeastUsage()
	if refusal := p.cannotBear(r, least, price); refusal != nil {
		return Answer{Status: receipt.StatusRefused, Executor: quote.Executor, Refusal: refusal}, denied
	}
	wanted := max(cmp.Or(r.MaxOutputTokens, quote.MaxOutputTokens, DefaultMaxOutputTokens), least.TokensOut)
	h := hold{executor: quote.Executor, most: Usage{TokensIn: least.TokensIn, TokensOut: wanted}}
	for owner, limit := range r.Budgets() {
		a := p.account(owner)
		taken := organism.Allowance{Tokens: a.spent.Tokens + a.held.Tokens, Cost: a.spent.Cost + a.held.Cost}
		switch tokens, _ := affordable(limit, taken, least, price); {
		case tokens >= wanted:
		case a.held.Tokens > 0:
			return Answer{}, later
		default:
			h.most.TokensOut, h.short = min(h.most.TokensOut, tokens), true
		}
	}
	if p.holds == nil {
		p.holds = map[*Request]hold{}
	}
	p.holds[r], r.MaxOutputTokens = h, h.most.TokensOut
	for owner := range r.Budgets() {
		held := &p.account(owner).held
		held.Tokens, held.Cost = held.Tokens+h.most.Tokens(), held.Cost+price.AtMost(&h.most)
	}
	return Answer{}, granted
}

// cannotBear returns the refusal of the outermost budget that has too little
// left for even a short answer, or nil.
func (p *purse) cannotBear(r *Request, least Usage, price receipt.Price) (refusal *receipt.Refusal) {
	for owner, limit := range r.Budgets() {
		a := p.account(owner)
		if tokens, key := affordable(limit, a.spent, least, price); tokens < least.TokensOut {
			refusal = a.refusal(owner, key)
		}
	}
	return refusal
}

// affordable returns how many output tokens the rest of an allowance buys after
// a call's input, and the key of the limit that decides it.
func affordable(limit, spent organism.Allowance, least Usage, price receipt.Price) (tokens int64, key string) {
	tokens = organism.Unbounded
	if limit.Tokens != organism.NoLimit {
		tokens, key = limit.Tokens-spent.Tokens-least.TokensIn, organism.LimitTokens
	}
	if limit.Cost != organism.NoLimit {
		if bought := price.Buys(limit.Cost-spent.Cost, least.TokensIn); bought < tokens {
			tokens, key = bought, organism.LimitCost
		}
	}
	return tokens, key
}

func (p *purse) unhold(r *Request) {
	h, held := p.holds[r]
	if !held {
		return
	}
	delete(p.holds, r)
	for owner := range r.Budgets() {
		a := &p.account(owner).held
		a.Tokens, a.Cost = a.Tokens-h.most.Tokens(), a.Cost-p.prices[h.executor].AtMost(&h.most)
	}
}

// release undoes a reserve that was granted.
func (p *purse) release(r *Request) {
	if p.unhold(r); r.Kind.IsAgentCall() {
		for owner := range r.Budgets() {
			p.account(owner).spent.Calls--
		}
	}
}

// settle books what a call used in place of what was held for it, and returns
// the answer as it is to be recorded.
func (p *purse) settle(r *Request, answer Answer) Answer {
	if r.Kind != receipt.KindModel {
		return answer
	}
	h, held := p.holds[r]
	if !held {
		if answer.Usage != nil && answer.Usage.Unknown {
			answer.Usage = estimate(r, answer, cmp.Or(r.MaxOutputTokens, DefaultMaxOutputTokens))
		}
		return answer
	}
	p.unhold(r)
	price, priced := p.prices[h.executor]
	if priced || answer.Executor == "" {
		answer.Executor = h.executor // whose price the budget went by
	}
	if answer.Usage == nil && !answer.Error.WasFree() || answer.Usage != nil && answer.Usage.Unknown {
		answer.Usage = estimate(r, answer, h.most.TokensOut)
	}
	answer.Usage = plausible(answer.Usage)
	for owner := range r.Budgets() {
		a := p.account(owner)
		a.spent.Tokens, a.spent.Cost = a.spent.Tokens+answer.Usage.Tokens(), a.spent.Cost+price.Of(answer.Usage)
	}
	if h.short && answer.Error != nil && answer.Error.Code == organism.ReplyTruncated {
		// If it was a budget that cut the reply short, that one is now spent.
		if refusal := p.cannotBear(r, r.LeastUsage(), price); refusal != nil {
			answer.Status, answer.Sent, answer.Refusal = receipt.StatusRefused, true, refusal
		}
	}
	return answer
}
