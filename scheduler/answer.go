package scheduler

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// The parts of an answer, for executors.
type (
	// Answer is what a request gets.
	Answer = receipt.Answer
	// Usage is what a model call used.
	Usage = receipt.Usage
)

// maxCalls is how many tool calls a model may make in one turn.
const maxCalls = 128

// normalise keeps only the fields that go together, and turns what no receipt
// could hold into an error. Whatever a driver gives, the record is then one
// that a replay writes the same.
func normalise(kind receipt.Kind, a Answer) Answer {
	n := Answer{Executor: validText(a.Executor)}
	stopped := a.Status == receipt.StatusCancelled || a.Status == receipt.StatusRefused
	if kind == receipt.KindModel && (a.Sent || !stopped) {
		n.Usage = plausible(a.Usage)
		if a.Raw.Check() == nil {
			n.Raw = a.Raw
		}
	}
	if stopped {
		n.Status, n.Sent = a.Status, a.Sent && kind.IsAgentCall()
		if a.Status == receipt.StatusRefused {
			given := cmp.Or(a.Refusal, new(receipt.Refusal))
			spent, _ := given.Spent.Float()
			n.Refusal = &receipt.Refusal{Budget: validText(given.Budget), Limit: validText(given.Limit), Spent: value.Float(spent)}
			if lost, _ := given.Lost.Float(); lost > 0 {
				n.Refusal.Lost = value.Float(lost)
			}
		}
		return n
	}
	if n.Error = recordable(cmp.Or(a.Error, unusable(kind, a))); n.Error != nil {
		return n
	}
	switch n.Output = a.Output; {
	case kind == receipt.KindModel && a.Calls.Len() > 0:
		n.Output, n.Calls = value.Value{}, a.Calls
	case kind.IsDecision():
		n.Note, n.By = validText(a.Note), validText(a.By)
	case kind == receipt.KindStore || kind == receipt.KindSlotWrite:
		n.Output = value.Value{}
	case kind == receipt.KindHas:
		n.Output = value.Bool(a.Output.Equal(value.Bool(true)))
	case kind == receipt.KindSpawn && a.Output.Kind() != value.KindObject:
		n.Output = value.Object()
	}
	return n
}

func unusable(kind receipt.Kind, a Answer) *organism.Failure {
	calls := 0
	if kind == receipt.KindModel {
		calls = a.Calls.Len()
	}
	switch err := cmp.Or(a.Output.Check(), a.Calls.Check()); {
	case err != nil:
		return organism.Failf(organism.CodeOf(err, organism.EffectUnparseable), "the answer: %v", err)
	case calls > maxCalls || calls > 0 && a.Calls.Kind() != value.KindList:
		return organism.Failf(organism.EffectUnparseable, "the tool calls of one turn are a list of at most %d", maxCalls)
	case calls == 0 && a.Output.IsZero() && (kind.IsAgentCall() || kind == receipt.KindTool || kind == receipt.KindConfirm):
		return organism.Failf(organism.EffectUnparseable, "the answer is empty")
	}
	return nil
}

// plausible keeps a provider's counts from being negative, or overflowing a sum.
func plausible(u *Usage) *Usage {
	if u == nil {
		return nil
	}
	const most = 1 << 36
	within := func(n, limit int64) int64 { return min(max(n, 0), limit) }
	p := &Usage{Model: validText(u.Model), TokensIn: within(u.TokensIn, most), TokensOut: within(u.TokensOut, most), Unknown: u.Unknown}
	p.CacheRead = within(u.CacheRead, p.TokensIn)
	p.CacheWrite = within(u.CacheWrite, p.TokensIn-p.CacheRead)
	p.Cost = organism.Money(within(int64(u.Cost), int64(organism.MaxMoney)))
	return p
}
