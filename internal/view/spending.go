package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// Scripted is the executor of answers that came from a file.
const Scripted = "scripted"

// Spend is what the model calls of one cell used, over all its rounds and items.
type Spend struct {
	Cell      string         `json:"cell,omitzero"` // its path, with * for a round or item
	Calls     int            `json:"calls"`
	TokensIn  int64          `json:"tokensIn"`
	TokensOut int64          `json:"tokensOut"`
	Cost      organism.Money `json:"costUsd"`
	// How many of the calls have no usage, have an estimate for it, or have no price.
	Unknown   int `json:"unknown"`
	Estimated int `json:"estimated"`
	Unpriced  int `json:"unpriced"`
}

// Spending lists the cells that called a model, dearest first, and then the total.
func Spending(r *receipt.Receipt) []Spend {
	var cells []Spend
	places, prices, total := map[string]int{}, r.Prices(), Spend{Cell: "(total)"}
	for i := range r.Effects {
		e := &r.Effects[i]
		if !Spends(e) {
			continue
		}
		name := withoutIndices(r, e.Path)
		if _, seen := places[name]; !seen {
			places[name], cells = len(cells), append(cells, Spend{Cell: name})
		}
		cells[places[name]].Add(e, prices)
		total.Add(e, prices)
	}
	slices.SortStableFunc(cells, func(a, b Spend) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.TokensIn+b.TokensOut, a.TokensIn+a.TokensOut))
	})
	return append(cells, total)
}

// Spends reports whether an effect is a call that a model may have charged for.
func Spends(e *receipt.Effect) bool {
	return e.Kind == receipt.KindModel && e.Counts() && e.Executor != Scripted && (e.Usage != nil || !e.Error.WasFree())
}

// Add counts an effect that [Spends].
func (s *Spend) Add(e *receipt.Effect, prices receipt.Prices) {
	s.Calls++
	price, priced := prices[e.Executor]
	if !priced && (e.Usage == nil || *e.Usage != receipt.Usage{} && e.Usage.Cost == 0) {
		s.Unpriced++
	}
	if e.Usage == nil {
		s.Unknown++
		return
	}
	if e.Usage.Unknown {
		s.Estimated++
	}
	s.TokensIn, s.TokensOut, s.Cost = s.TokensIn+e.Usage.TokensIn, s.TokensOut+e.Usage.TokensOut, s.Cost+price.Of(e.Usage)
}

// HasCost reports whether any of the cost is known. A call that used nothing
// says nothing of what the others cost.
func (s *Spend) HasCost() bool { return s.Unpriced == 0 || s.Cost > 0 }

// Dollars never passes off a part or an estimate as the whole. It is empty for no calls.
func (s *Spend) Dollars() string {
	switch {
	case s.Calls == 0:
		return ""
	case !s.HasCost():
		return "no price"
	}
	return s.doubt(s.Unknown+s.Unpriced) + cmp.Or(Dollars(s.Cost), "$0")
}

// Tokens is empty if no provider has counted any.
func (s *Spend) Tokens() string {
	if tokens := s.TokensIn + s.TokensOut; tokens > 0 {
		return s.doubt(s.Unknown) + Tokens(tokens)
	}
	return ""
}

// doubt is the sign before a total that leaves out some calls, or holds an estimate.
func (s *Spend) doubt(leftOut int) string {
	switch {
	case leftOut > 0:
		return "≥"
	case s.Estimated > 0:
		return "~"
	}
	return ""
}

// withoutIndices stars the steps of a path that are rounds or items. A cell may
// be named like one, so it goes by the records of the cells around it.
func withoutIndices(r *receipt.Receipt, path string) string {
	steps := strings.Split(path, "/")
	starred := slices.Clone(steps)
	for i := 1; i < len(steps); i++ {
		if outer := r.Cell(strings.Join(steps[:i], "/")); outer != nil && outer.Details != nil && outer.Details.Rounds+outer.Details.Items > 0 {
			starred[i] = "*"
		}
	}
	return strings.Join(starred, "/")
}
