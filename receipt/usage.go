package receipt

import (
	"math/big"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Usage is what one model call used.
type Usage struct {
	Model     string `json:"model,omitzero"` // as the provider named it
	TokensIn  int64  `json:"tokensIn"`       // all of the input, cached or not
	TokensOut int64  `json:"tokensOut"`      // reasoning included
	// The parts of TokensIn that were read from, and written to, a prompt cache.
	CacheRead  int64 `json:"cacheRead,omitzero"`
	CacheWrite int64 `json:"cacheWrite,omitzero"`
	// Cost is what the executor says that the call cost. It counts only where the
	// host has no price of its own.
	Cost organism.Money `json:"costUsd,omitzero"`
	// Unknown says that the provider gave no counts. An executor sets only this,
	// Model and Cost; the driver then fills in a cautious estimate.
	Unknown bool `json:"unknown,omitzero"`
}

// Tokens returns the input and output together, and 0 for nil.
func (u *Usage) Tokens() int64 {
	if u == nil {
		return 0
	}
	return u.TokensIn + u.TokensOut
}

const million = 1_000_000

// Price is what an executor charges for a million tokens.
type Price struct{ Input, Output, CacheRead, CacheWrite organism.Money }

// Of returns the cost of a call, rounded up, and 0 for nil.
func (p Price) Of(u *Usage) organism.Money {
	switch {
	case u == nil:
		return 0
	case p == Price{}:
		return u.Cost
	}
	total := big.NewInt(million - 1)
	add := func(tokens int64, price organism.Money) {
		total.Add(total, new(big.Int).Mul(big.NewInt(tokens), big.NewInt(int64(price))))
	}
	add(u.TokensIn-u.CacheRead-u.CacheWrite, p.Input)
	add(u.CacheRead, p.CacheRead)
	add(u.CacheWrite, p.CacheWrite)
	add(u.TokensOut, p.Output)
	if total.Div(total, big.NewInt(million)).Cmp(big.NewInt(int64(organism.MaxMoney))) > 0 {
		return organism.MaxMoney
	}
	return organism.Money(total.Int64())
}

// AtMost returns the most that a call of this size can cost, however it is cached.
func (p Price) AtMost(u *Usage) organism.Money {
	return Price{Input: max(p.Input, p.CacheRead, p.CacheWrite), Output: p.Output}.Of(&Usage{TokensIn: u.TokensIn, TokensOut: u.TokensOut})
}

// Buys returns how many output tokens an amount is sure to pay for after the
// input. It is negative if not even the input is paid for.
func (p Price) Buys(amount organism.Money, tokensIn int64) int64 {
	left := amount - p.AtMost(&Usage{TokensIn: tokensIn})
	switch {
	case left < 0:
		return -1
	case p.Output == 0:
		return organism.Unbounded
	}
	tokens := big.NewInt(int64(left))
	if tokens.Mul(tokens, big.NewInt(million)).Div(tokens, big.NewInt(int64(p.Output))); !tokens.IsInt64() {
		return organism.Unbounded
	}
	return tokens.Int64()
}

// ReadPrice reads {input, output, cacheRead?, cacheWrite?} in dollars, and adds
// its problems to check. A price that is left out errs on the dear side.
func ReadPrice(n document.Node, check *document.Checker) Price {
	if !check.Object(n, "input", "output", "cacheRead", "cacheWrite") || !check.Require(n, "input", "output") {
		return Price{}
	}
	read := func(key string, otherwise organism.Money) organism.Money {
		if n.Get(key).Missing() {
			return otherwise
		}
		return organism.ReadMoney(n.Get(key), check)
	}
	input := read("input", 0)
	return Price{input, read("output", 0), read("cacheRead", input), read("cacheWrite", min(input+input/4, organism.MaxMoney))}
}

// Prices holds the price of each executor, by its name.
type Prices map[string]Price

// Value returns the prices as a receipt holds them, or nothing if there are none.
func (p Prices) Value() value.Value {
	var all value.Value
	for name, price := range p {
		all = all.With(name, value.Object().
			With("cacheRead", price.CacheRead.Value()).With("cacheWrite", price.CacheWrite.Value()).
			With("input", price.Input.Value()).With("output", price.Output.Value()))
	}
	return all
}

// Prices returns the prices that the run used.
func (r *Receipt) Prices() Prices {
	prices := Prices{}
	for name, n := range document.FromValue("", r.Host.Get("prices")).Root().Members() {
		prices[name] = ReadPrice(n, new(document.Checker)) // a replay shows up one that reads badly
	}
	return prices
}
