package receipt_test

import (
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

const dollar = organism.Dollar

var price = receipt.Price{Input: 3 * dollar, Output: 15 * dollar, CacheRead: dollar / 4, CacheWrite: 4 * dollar}

func TestTheCostOfACall(t *testing.T) {
	for _, c := range []struct {
		name  string
		price receipt.Price
		usage *receipt.Usage
		want  organism.Money
	}{
		{"no usage", price, nil, 0},
		{"input and output", price, &receipt.Usage{TokensIn: 2e6, TokensOut: 1e6}, 21 * dollar},
		{"the cached parts of the input", price, &receipt.Usage{TokensIn: 7e6, CacheRead: 4e6, CacheWrite: 2e6}, (3 + 1 + 8) * dollar},
		{"a fraction is rounded up", receipt.Price{Input: 1}, &receipt.Usage{TokensIn: 1}, 1},
		{"past 64 bits", receipt.Price{Output: organism.MaxMoney}, &receipt.Usage{TokensOut: 1 << 36}, organism.MaxMoney},
	} {
		if got := c.price.Of(c.usage); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestAnAmountBuysAllThatItIsSureToPayFor(t *testing.T) {
	const in = 1000 // which costs 0.4 cents if all of it is written to the cache
	for amount, want := range map[organism.Money]int64{3_999_999: -1, 4_000_000: 0, 4_014_999: 0, 4_015_000: 1, dollar: 66_400} {
		if got := price.Buys(amount, in); got != want {
			t.Errorf("$%s buys %d tokens, want %d", amount.Value(), got, want)
		}
	}
	for _, cheap := range []receipt.Price{{}, {Output: 1}} {
		if got := cheap.Buys(organism.MaxMoney, in); got != organism.Unbounded {
			t.Errorf("at %+v, all the money buys %d tokens", cheap, got)
		}
	}
}

func TestReadPrice(t *testing.T) {
	for text, want := range map[string]receipt.Price{
		`{"input": 3, "output": 15, "cacheRead": 0.25, "cacheWrite": 4}`: price,
		`{"input": 4, "output": 0}`:                                      {Input: 4 * dollar, CacheRead: 4 * dollar, CacheWrite: 5 * dollar},
	} {
		var check document.Checker
		if got := receipt.ReadPrice(document.FromValue("", value.MustParse(text)).Root(), &check); got != want || len(check.Problems) > 0 {
			t.Errorf("%s: got %+v, %v", text, got, check.Problems)
		}
	}
	for _, text := range []string{`3`, `{"input": 3}`, `{"input": -1, "output": 1}`, `{"input": "$1", "output": 1}`, `{"input": 1, "output": 2e6}`} {
		var check document.Checker
		if receipt.ReadPrice(document.FromValue("", value.MustParse(text)).Root(), &check); len(check.Problems) == 0 {
			t.Errorf("%s is accepted", text)
		}
	}
}
