package temporal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file is how a run's workflow gets the answer to one request.

const (
	// maxLosses ends the career of a request that kills each worker that takes it.
	maxLosses = 10
	// longestEffect only has to be there: heartbeats tell of a worker's death, and
	// the worker keeps the cell's own time limit.
	longestEffect = 30 * 24 * time.Hour
	longestPause  = time.Minute
)

// A flight is a request that is out.
type flight struct {
	cancel   workflow.CancelFunc
	recalled bool
}

func (f *flight) recall() {
	if !f.recalled {
		f.recalled = true
		f.cancel()
	}
}

// A setback is the past of a request that has had to go out again.
type setback struct {
	losses, refusals int
	trouble          string
}

var unanswered = scheduler.Answer{Status: receipt.StatusCancelled}

func (r *run) send(ctx workflow.Context, request *scheduler.Request) {
	ctx, cancel := workflow.WithCancel(ctx)
	r.flights[request] = &flight{cancel: cancel}
	if answer, known := r.answerHere(request); known {
		r.land(request, answer)
		return
	}
	workflow.Go(ctx, func(ctx workflow.Context) {
		isSlot := request.Kind == receipt.KindSlotRead || request.Kind == receipt.KindSlotWrite
		switch {
		case isSlot && !r.lockSlots(ctx):
			r.land(request, unanswered)
		case request.Kind == receipt.KindSlotWrite:
			r.land(request, r.writeSlot(ctx, request))
		default:
			r.perform(ctx, request)
		}
	})
}

// answerHere answers from the run's scripted answers, and leaves to a person the
// gates that no worker would decide.
func (r *run) answerHere(request *scheduler.Request) (answer scheduler.Answer, known bool) {
	err := scheduler.ErrWaiting
	switch {
	case request.Kind == receipt.KindModel && r.responses != nil:
		answer, err = r.responses.Model(context.Background(), request)
		answer.Error, _ = errors.AsType[*organism.Failure](err)
		return answer, true
	case !request.Kind.IsDecision():
		return answer, false
	case r.responses != nil:
		answer, err = r.responses.Gate(context.Background(), request)
	}
	if err != nil {
		return unanswered, !r.AsksWorkers
	}
	return answer, true
}

// end leaves to the run's loop what becomes of a request.
func (r *run) end(request *scheduler.Request, fate func(*scheduler.Request)) {
	r.inbox = append(r.inbox, func() {
		delete(r.flights, request)
		fate(request)
	})
}

func (r *run) land(request *scheduler.Request, answer scheduler.Answer) {
	delete(r.setback, request.EffectID)
	r.end(request, func(request *scheduler.Request) { r.dispatcher.Land(request, answer) })
}

// perform sends a request once. Temporal never retries it: whether that is safe
// and affordable is for the dispatcher to say.
func (r *run) perform(ctx workflow.Context, request *scheduler.Request) {
	e := r.errand(request)
	options := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: e.Duty.Queue, Summary: fmt.Sprintf("%s %.150s", request.Kind, request.EffectID),
		StartToCloseTimeout: longestEffect, HeartbeatTimeout: r.Timeout, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	var result entries
	err := workflow.ExecuteActivity(options, effectActivity, e).Get(ctx, &result)
	switch unfit := unfitIn(err); {
	case err == nil && len(result) == 1:
		if answer := result[0].Answer; answer.Status == "" || request.Kind.IsDecision() || r.flights[request].recalled {
			r.land(request, answer)
		} else { // its worker was shut down
			r.lose(request)
		}
	case temporal.IsCanceledError(err): // before any worker took it, for one that has always returns a result
		r.end(request, r.dispatcher.Return)
	case !is[*temporal.ActivityError](err):
		panic(fmt.Errorf("cannot read the answer for %s: %w", request.EffectID, err)) // as in must
	case unfit != nil:
		r.holdOff(ctx, request, unfit.Message())
	case request.Writes() && wasNeverAnnounced(err): // an overloaded server lost it on the way, or the worker died first
		r.holdOff(ctx, request, "a write did not reach the worker that the server gave it to")
	default:
		r.lose(request)
	}
}

// unfitIn looks through the SDK's own error for an errand that it could not decode.
func unfitIn(err error) *temporal.ApplicationError {
	for {
		cause, found := errors.AsType[*temporal.ApplicationError](err)
		if !found || cause.Type() == errUnfit {
			return cause
		}
		err = cause.Unwrap()
	}
}

func (r *run) errand(request *scheduler.Request) errand {
	e := errand{Plan: r.Plan, Duty: remote.Duty{Routes: r.Routes, Scripted: r.responses != nil}, Request: doc{request.Export()}}
	if request.Kind == receipt.KindModel {
		e.Duty.Queue = r.Routes.Queue(request.Cell.Model.Route)
	}
	return e
}

func (r *run) lose(request *scheduler.Request) {
	s := r.setback[request.EffectID]
	if s.losses++; s.losses < maxLosses || request.Writes() && !request.InDoubt {
		s.trouble = ""
		r.setback[request.EffectID] = s
		r.end(request, r.dispatcher.Lose)
		return
	}
	r.land(request, scheduler.Answer{Error: organism.Failf(organism.EffectFailed, "%d workers were lost while they made this call; see their logs", maxLosses)})
}

// holdOff sends a request again later. The worker that took it could not make the
// call, but another may, or that one once it is mended.
func (r *run) holdOff(ctx workflow.Context, request *scheduler.Request, trouble string) {
	s := r.setback[request.EffectID]
	s.refusals, s.trouble = s.refusals+1, trouble
	r.setback[request.EffectID] = s
	_ = workflow.Sleep(ctx, min(time.Second<<min(s.refusals-1, 10), longestPause)) // a recall only cuts it short
	r.end(request, r.dispatcher.Return)
}

func (r *run) troubles() []string {
	distinct := map[string]bool{}
	for request := range r.flights {
		if trouble := r.setback[request.EffectID].trouble; trouble != "" {
			distinct[trouble+"; the call is tried again until a worker can make it"] = true
		}
	}
	return slices.Sorted(maps.Keys(distinct))
}
