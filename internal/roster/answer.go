package roster

import (
	"context"
	"errors"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Model answers a model call. The roster must not be empty.
func (r *Roster) Model(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	e := r.Pick(request)
	if e == nil {
		return r.Responses.Model(ctx, request)
	}
	if err := r.Unusable(e); err != nil { // for a spawned cell, which nothing checked beforehand
		return scheduler.Answer{Executor: e.Name}, organism.Failf(organism.EffectUnbound, "%v", err)
	}
	return r.box.Secrets.Guard(e.Execute)(ctx, request)
}

// Quote says who would answer a model call.
func (r *Roster) Quote(request *scheduler.Request) scheduler.Quote {
	if e := r.Pick(request); e != nil {
		return scheduler.Quote{Executor: e.Name, MaxOutputTokens: e.MaxOutputTokens}
	}
	return scheduler.Quote{Executor: view.Scripted}
}

// Gate takes a decision from the scripted answers, or else from the gate command.
func (r *Roster) Gate(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	answer, err := scheduler.Answer{}, scheduler.ErrWaiting
	if r.Responses != nil {
		answer, err = r.Responses.Gate(ctx, request)
	}
	if errors.Is(err, scheduler.ErrWaiting) && r.gateCmd != "" {
		decide := command.Command{Name: "gate-cmd", Shell: r.gateCmd, Secrets: r.box.Secrets, Env: r.box.Env}
		return r.box.Secrets.Guard(decide.Gate)(ctx, request)
	}
	return answer, err
}

// Skip keeps a queue of scripted answers in step with a model call that is answered elsewhere.
func (r *Roster) Skip(request *scheduler.Request) {
	if r.Responses != nil && r.Pick(request) == nil {
		r.Responses.Skip(request)
	}
}

// Recall keeps the queues in step with an answer from a run's journal.
func (r *Roster) Recall(request *scheduler.Request, answer scheduler.Answer) {
	switch {
	case r.Responses == nil || answer.Status != "":
	case request.Kind == receipt.KindModel:
		r.Skip(request)
	case answer.Executor == view.Scripted && request.Kind.IsDecision():
		r.Responses.Skip(request)
	}
}
