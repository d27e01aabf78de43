package view_test

import (
	"testing"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

func TestAnUnknownCostIsNeverShownAsNothing(t *testing.T) {
	nothing, unpriced, reported := receipt.Usage{}, receipt.Usage{TokensIn: 9}, receipt.Usage{TokensIn: 9, Cost: organism.Dollar}
	for want, calls := range map[string][]receipt.Usage{
		"$0":                                {nothing},
		"no price":                          {nothing, unpriced},
		"≥" + view.Dollars(organism.Dollar): {reported, unpriced},
	} {
		var spend view.Spend
		for _, usage := range calls {
			spend.Add(&receipt.Effect{Kind: receipt.KindModel, Answer: receipt.Answer{Usage: &usage}}, nil)
		}
		if got := spend.Dollars(); got != want {
			t.Errorf("%v: got %q, want %q", calls, got, want)
		}
	}
}
