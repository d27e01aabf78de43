package reuse

import (
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// ErrOverBudget is the error for a recorded call that today's budgets would not let through.
var ErrOverBudget = errors.New("the recorded run no longer fits its budgets")

// BudgetsWith returns the budgets that the recorded host gave, under those given now.
func (rec *Recording) BudgetsWith(given value.Value) value.Value {
	budgets := rec.Receipt.Host.Get("budgets")
	for key, limit := range given.Members() {
		budgets = budgets.With(key, limit)
	}
	return budgets
}

// isTighter reports whether a request is under a limit of tokens or money that is
// new or lower. Only then is it weighed again: what a budget lets through depends
// on the order of parallel calls, and a receipt does not hold that.
func (rec *Recording) isTighter(r *scheduler.Request) bool {
	for owner, now := range r.Budgets() {
		then, known := rec.allowances[owner]
		if now.Tokens != organism.NoLimit && (!known || then.Tokens == organism.NoLimit || now.Tokens < then.Tokens) ||
			now.Cost != organism.NoLimit && (!known || then.Cost == organism.NoLimit || now.Cost < then.Cost) {
			return true
		}
	}
	return false
}

// weigh sends the recorded calls through a live run's budgets, one at a time, and
// names the first that those would refuse or cut short.
func (rec *Recording) weigh(o *organism.Organism, budgets value.Value) (over error) {
	recorded := func(r *scheduler.Request) scheduler.Answer {
		if e := rec.entries[r.EffectID]; e != nil && e.Status == "" {
			return e.Answer
		}
		return scheduler.Answer{Status: receipt.StatusCancelled}
	}
	prices, known := receipt.Prices{"": {}}, rec.Receipt.Prices()
	for _, e := range rec.entries {
		prices[e.Executor] = known[e.Executor] // without one, only a cost that it reported counts
	}
	d, err := scheduler.NewDispatcher(o, rec.Receipt.Args, scheduler.Host{
		Budgets: budgets, Prices: prices, Concurrency: 1,
		Quote: func(r *scheduler.Request) scheduler.Quote {
			answer := recorded(r)
			return scheduler.Quote{Executor: answer.Executor, MaxOutputTokens: tokensOut(answer)}
		},
		Answered: func(r *scheduler.Request, now scheduler.Answer) {
			if over == nil && now.Refusal != nil && recorded(r).Status == "" {
				over = fmt.Errorf("%s: %w: %s would refuse this call", r.EffectID, ErrOverBudget, now.Refusal.Limit)
			}
		},
	}, nil)
	if err != nil {
		return err
	}
	for out := d.Next(); len(out) > 0 && over == nil; out = d.Next() {
		r, answer := out[0], recorded(out[0])
		if most := r.MaxOutputTokens; most > 0 && most < tokensOut(answer) && most != r.Cell.Model.Params.MaxOutputTokens {
			return fmt.Errorf("%s: %w: this answer has %d tokens, and would be cut at %d", r.EffectID, ErrOverBudget, tokensOut(answer), most)
		}
		d.Land(r, answer)
	}
	return over
}

// tokensOut is 0 unless a provider counted them.
func tokensOut(answer scheduler.Answer) int64 {
	if answer.Usage == nil || answer.Usage.Unknown {
		return 0
	}
	return answer.Usage.TokensOut
}
