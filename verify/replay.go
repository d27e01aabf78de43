package verify

import (
	"maps"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A rerun is a machine that has been given all the answers of a receipt.
type rerun struct {
	machine *scheduler.Machine
	effects []receipt.Effect

	// large holds the values that a later answer may give by digest alone.
	large map[value.Digest]value.Value
	// stopped lists the requests that were cancelled or refused.
	stopped []stop
	// limits holds the allowances that came into play, by their owner's path.
	limits map[string]organism.Allowance
	prices receipt.Prices
}

type stop struct {
	request *scheduler.Request
	effect  *receipt.Effect
}

// replay answers requests one at a time, and so in declared order.
func replay(r *receipt.Receipt, o *organism.Organism, observer Observer) (*rerun, error) {
	const leeway = 100 // so that a missing record is still found by its path
	machine, err := scheduler.New(o, r.Args, scheduler.Options{
		Budgets: r.Host.Get("budgets"), Prices: r.Prices(), Trace: observer.Cell, MaxRecords: 2*len(r.Cells) + leeway,
	})
	if err != nil {
		return nil, err
	}
	run := &rerun{machine: machine, effects: r.Effects, large: map[value.Digest]value.Value{}, limits: map[string]organism.Allowance{}, prices: r.Prices()}
	for _, ports := range r.Args.Members() {
		for _, v := range ports.Members() {
			run.remember(v)
		}
	}
	unasked := make(map[receipt.EffectID]*receipt.Effect, len(r.Effects))
	inDoubt := map[receipt.EffectID]bool{}
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Status != receipt.StatusWaiting {
			unasked[e.EffectID] = e
		} else if e.Sent && e.Kind == receipt.KindTool {
			inDoubt[e.EffectID] = true
		}
	}
	for request := machine.Next(); request != nil; request = machine.Next() {
		answer := scheduler.Answer{Status: receipt.StatusWaiting}
		if e := unasked[request.EffectID]; e != nil {
			delete(unasked, e.EffectID)
			answer = run.recall(request, e)
		}
		if observer.Effect != nil {
			observer.Effect(request, answer)
		}
		if answer.Status == receipt.StatusWaiting {
			request.InDoubt = inDoubt[request.EffectID] && request.Writes()
			machine.Park(request)
		} else {
			machine.Answer(request, answer)
		}
	}
	for _, e := range unasked {
		machine.Keep(*e)
	}
	return run, nil
}

// recall returns a recorded answer in full, and notes what the audit needs.
func (run *rerun) recall(request *scheduler.Request, e *receipt.Effect) scheduler.Answer {
	answer := e.Answer
	if !e.OutputDigest.IsZero() {
		answer.Output = run.large[e.OutputDigest]
	}
	run.remember(answer.Output)
	if request.Kind == receipt.KindStore || request.Kind == receipt.KindSlotWrite {
		run.remember(request.Data)
	}
	if request.Kind.IsAgentCall() {
		maps.Insert(run.limits, request.Budgets())
	}
	if answer.Status != "" {
		run.stopped = append(run.stopped, stop{request, e})
	}
	return answer
}

func (run *rerun) remember(v value.Value) {
	if receipt.IsLarge(v) {
		run.large[v.Digest()] = v
	}
}
