package evidence

import (
	"slices"
	"testing"
)

// The rest of this package is tested through the command, in testdata/script.

func TestIntervals(t *testing.T) {
	for _, want := range []Rate{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}, {4, 4, 0.5101, 1}} {
		if got := newRate(want.Passed, want.Total); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAnIntervalIsRoundedOnce(t *testing.T) {
	for want, rate := range map[string]Rate{
		"20.7% to 100%": newRate(1, 1), "9.5% to 90.5%": newRate(1, 2), "68.1% to 91.3%": newRate(33, 40),
		"0% to 27.8%": newRate(0, 10), "0.002% to 0.06%": newRate(1, 10_000), "99.94% to 99.998%": newRate(9_999, 10_000),
	} {
		if got := rate.Interval(); got != want {
			t.Errorf("%s: got %s, want %s", rate.Count(), got, want)
		}
	}
}

func TestGaps(t *testing.T) {
	for _, want := range []Gap{{"", 0, 0, 1}, {"", 5, 0, 0.0625}, {"", 6, 0, 0.0313}, {"", 9, 1, 0.0215}, {"", 5000, 5000, 1}, {"", 5100, 4900, 0.0466}} {
		repeat := func(v Verdict, n int) []Result { return slices.Repeat([]Result{{Verdict: v}}, n) }
		leader := &Score{Results: slices.Concat(repeat(Passed, want.Lost), repeat(Failed, want.Won), repeat(Passed, 3))}
		other := &Score{Results: slices.Concat(repeat(Missed, want.Lost), repeat(Passed, want.Won), repeat(Passed, 3))}
		if got := gapBetween(leader, other); *got != want {
			t.Errorf("got %v, want %v", *got, want)
		}
	}
}

func TestTheFrontTakesNoUnknownCostForFree(t *testing.T) {
	for name, c := range map[string]struct {
		other   Spent
		measure Measure
		front   []string
	}{
		"cheaper, with more calls": {Spent{EffectCalls: 9, TokensIn: 900, Cost: 1}, Dollars, []string{"other", "priced"}},
		"the same":                 {Spent{EffectCalls: 4, TokensIn: 400, Cost: 50}, Dollars, []string{"other", "priced"}},
		"dearer":                   {Spent{EffectCalls: 4, TokensIn: 100, Cost: 51}, Dollars, []string{"priced"}},
		"without a price":          {Spent{EffectCalls: 4, TokensIn: 900, Unpriced: 4}, Tokens, []string{"priced"}},
		"without usage":            {Spent{EffectCalls: 5, Unknown: 5, Unpriced: 5}, Calls, []string{"priced"}},
	} {
		round := Round{Scores: []*Score{{ID: "priced", Spent: Spent{EffectCalls: 4, TokensIn: 400, Cost: 50}}, {ID: "other", Spent: c.other}}}
		if round.rank(); round.Measure != c.measure || !slices.Equal(round.Pareto, c.front) {
			t.Errorf("%s: by %s, the front is %v", name, round.Measure, round.Pareto)
		}
	}
}
