package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Rate is how many cases passed.
type Rate struct {
	Passed int `json:"passed"`
	Total  int `json:"total"`
	// Low and High are Wilson's score interval, at 95%.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func newRate(passed, total int) Rate {
	low, high := wilson(passed, total)
	return Rate{passed, total, rounded(low), rounded(high)}
}

func wilson(passed, total int) (low, high float64) {
	const z = 1.959964
	k, n := float64(passed), float64(total)
	centre, reach := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/max(1, n)+z*z/4)/(n+z*z)
	low, high = centre-reach, centre+reach
	if passed == 0 {
		low = 0
	}
	if passed == total {
		high = 1
	}
	return low, high
}

// Share is the rate, from 0 to 1.
func (r Rate) Share() float64 { return float64(r.Passed) / float64(max(1, r.Total)) }

// rounded drops the digits in which processors may differ.
func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// A Gap compares a score with the leader's, case by case.
type Gap struct {
	Leader string `json:"leader"`
	Lost   int    `json:"lost"` // cases that only the leader passed
	Won    int    `json:"won"`
	// P is the chance of so uneven a split between two that are equally good: McNemar's exact test.
	P float64 `json:"p"`
}

func gapBetween(leader, other *Score) *Gap {
	gap := Gap{Leader: leader.ID}
	for i, result := range other.Results {
		switch passed, led := result.Verdict == Passed, leader.Results[i].Verdict == Passed; {
		case passed && !led:
			gap.Won++
		case led && !passed:
			gap.Lost++
		}
	}
	gap.P = rounded(mcNemar(gap.Lost, gap.Won))
	return &gap
}

func mcNemar(lost, won int) float64 {
	logFactorial := func(n int) float64 { l, _ := math.Lgamma(float64(n + 1)); return l }
	n, tail := lost+won, 0.0
	for k := range min(lost, won) + 1 {
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
	}
	// It is often a short binary fraction, which would stand on the edge between two roundings.
	return min(1, 2*tail+1e-9)
}

// Spent is what some runs used.
type Spent struct {
	EffectCalls int64          `json:"effectCalls"` // of models, gates and tools
	AgentCalls  int64          `json:"agentCalls"`
	Steps       int64          `json:"steps"`
	Units       int64          `json:"units"`
	TokensIn    int64          `json:"tokensIn,omitzero"`
	TokensOut   int64          `json:"tokensOut,omitzero"`
	Cost        organism.Money `json:"costUsd,omitzero"`
	// How many model calls were scripted, have no usage, have an estimate for it, or have no price.
	Scripted  int `json:"scripted,omitzero"`
	Unknown   int `json:"unknown,omitzero"`
	Estimated int `json:"estimated,omitzero"`
	Unpriced  int `json:"unpriced,omitzero"`
}

func (s *Spent) add(t Spent) {
	*s = Spent{
		s.EffectCalls + t.EffectCalls, s.AgentCalls + t.AgentCalls, s.Steps + t.Steps, s.Units + t.Units,
		s.TokensIn + t.TokensIn, s.TokensOut + t.TokensOut, s.Cost + t.Cost,
		s.Scripted + t.Scripted, s.Unknown + t.Unknown, s.Estimated + t.Estimated, s.Unpriced + t.Unpriced,
	}
}

// onModels returns the part that a provider may have charged for.
func (s Spent) onModels() *view.Spend {
	spend := &view.Spend{TokensIn: s.TokensIn, TokensOut: s.TokensOut, Cost: s.Cost, Unknown: s.Unknown, Estimated: s.Estimated, Unpriced: s.Unpriced}
	if *spend != (view.Spend{}) {
		spend.Calls = int(s.AgentCalls) - s.Scripted
	}
	return spend
}

func readPrices(n document.Node, check *document.Checker) receipt.Prices {
	prices := receipt.Prices{}
	check.Object(n)
	for name, price := range n.Members() {
		prices[name] = receipt.ReadPrice(price, check)
	}
	return prices
}

// spentIn prices a call by its model, or else its executor, or else as its run did.
func spentIn(r *receipt.Receipt, by *Entrant, prices receipt.Prices) Spent {
	s := Spent{AgentCalls: r.Work.AgentCalls, EffectCalls: r.Work.AgentCalls, Steps: r.Work.Steps, Units: r.Work.Units}
	var spend view.Spend
	for i := range r.Effects {
		switch e := &r.Effects[i]; {
		case e.Kind == receipt.KindTool && !e.Layer && (e.Status == "" || e.Sent):
			s.EffectCalls++
		case e.Kind == receipt.KindModel && e.Executor == view.Scripted:
			s.Scripted++
		case view.Spends(e):
			applying, keys := r.Prices(), []string{e.Executor, by.Models[e.Executor]}
			if e.Usage != nil {
				keys = append(keys, e.Usage.Model)
			}
			for _, key := range keys {
				if price, known := prices[key]; known {
					applying[e.Executor] = price
				}
			}
			spend.Add(e, applying)
		}
	}
	s.TokensIn, s.TokensOut, s.Cost = spend.TokensIn, spend.TokensOut, spend.Cost
	s.Unknown, s.Estimated, s.Unpriced = spend.Unknown, spend.Estimated, spend.Unpriced
	return s
}

// A Measure is what stands for cost in a comparison.
type Measure string

// The measures, of which a round takes the first that is known of every call.
const (
	Dollars Measure = "costUsd"
	Tokens  Measure = "tokens"
	Calls   Measure = "effectCalls"
)

// Of returns the cost; for dollars, as [organism.Money].
func (m Measure) Of(s Spent) int64 {
	switch m {
	case Dollars:
		return int64(s.Cost)
	case Tokens:
		return s.TokensIn + s.TokensOut
	}
	return s.EffectCalls
}

// measureFor never lets a call whose cost is unknown pass for a free one.
func measureFor(scores []*Score) Measure {
	var all Spent
	for _, score := range scores {
		all.add(score.Spent)
	}
	switch {
	case all.Unknown == 0 && all.Unpriced == 0 && all.Cost > 0:
		return Dollars
	case all.Unknown == 0 && Tokens.Of(all) > 0:
		return Tokens
	}
	return Calls
}

// rank fills in what a round says of its scores together.
func (r *Round) rank() {
	r.Measure = measureFor(r.Scores)
	order := func(a, b *Score) [3]int {
		return [3]int{cmp.Compare(b.Passed, a.Passed), cmp.Compare(r.Measure.Of(a.Spent), r.Measure.Of(b.Spent)), cmp.Compare(a.EffectCalls, b.EffectCalls)}
	}
	ranked := slices.SortedFunc(slices.Values(r.Scores), func(a, b *Score) int {
		o := order(a, b)
		return cmp.Or(o[0], o[1], o[2], cmp.Compare(a.ID, b.ID))
	})
	for i, score := range ranked {
		dominates := func(other *Score) bool {
			o := order(other, score)
			return max(o[0], o[1], o[2]) <= 0 && o != [3]int{}
		}
		if !slices.ContainsFunc(ranked, dominates) {
			r.Pareto = append(r.Pareto, score.ID)
		}
		if i > 0 {
			score.Gap = gapBetween(ranked[0], score)
		}
	}
}

// best returns the place of the score that a foundry promotes.
func best(scores []*Score) int {
	return slices.Index(scores, slices.MinFunc(scores, func(a, b *Score) int {
		return cmp.Or(cmp.Compare(b.Validation.Passed, a.Validation.Passed), cmp.Compare(b.Train.Passed, a.Train.Passed),
			cmp.Compare(a.AgentCalls, b.AgentCalls), cmp.Compare(a.Units, b.Units), slices.Compare(a.Manifest[:], b.Manifest[:]))
	}))
}

// feedback is what a generator learns of the round before: counts, and never a case.
func (r *Round) feedback(generation int, field []*Entrant) value.Value {
	counts := func(r Rate) value.Value {
		return value.Object().With("passed", value.Int(r.Passed)).With("total", value.Int(r.Total))
	}
	var candidates []value.Value
	for i, s := range r.Scores {
		candidates = append(candidates, value.Object().
			With("manifestDigest", value.Text(s.Manifest.String())).With("manifestKey", value.Text(field[i].Key)).
			With("train", counts(s.Train)).With("validation", counts(s.Validation)).
			With("work", value.Object().With("steps", value.Int(s.Steps)).With("agentCalls", value.Int(s.AgentCalls)).With("units", value.Int(s.Units))).
			With("usage", value.Object().With("tokensIn", value.Int(s.TokensIn)).With("tokensOut", value.Int(s.TokensOut))))
	}
	return value.Object().With("generation", value.Int(generation)).With("candidates", value.List(candidates...)).
		With("promoted", value.Text(r.Scores[best(r.Scores)].Manifest.String()))
}
