package temporal

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	runWorkflow  = "morphogen.run"
	runPrefix    = "morphogen/run/" // of a workflow's id
	statusQuery  = "status"
	settleUpdate = "settle"
	waitsMemo    = "waitsForAPerson"
	startedMemo  = "started"
	errSettled   = "Settled"
)

// runInput is what a run was given, and what its earlier workflows hand on.
type runInput struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	// Plan is the run's header without its arguments, in the blob store. Runs share it,
	// so a worker compiles an organism once.
	Plan        value.Digest  `json:"plan"`
	Args        doc           `json:"args"`
	Responses   doc           `json:"responses,omitzero"`
	Routes      remote.Routes `json:"routes,omitzero"`
	Concurrency int           `json:"concurrency"`
	AsksWorkers bool          `json:"asksWorkers,omitzero"`
	Timeout     time.Duration `json:"timeoutNs"`

	Pages     []page  `json:"pages,omitzero"`
	Decisions entries `json:"decisions,omitzero"` // that came before their gates
	Locks     locks   `json:"locks,omitzero"`
	Waits     bool    `json:"waits,omitzero"` // as the memo says
	Cancelled bool    `json:"cancelled,omitzero"`
}

// ending is a run's result, or the details of its cancellation.
type ending struct {
	Outcome receipt.Outcome `json:"outcome"`
	Digest  value.Digest    `json:"digest"`
	Receipt value.Digest    `json:"receipt"` // in the blob store
	Started time.Time       `json:"started"`
}

// progress answers the status query.
type progress struct {
	Started  time.Time          `json:"started"`
	Plan     value.Digest       `json:"plan"`
	Args     doc                `json:"args,omitzero"` // only for a reader that has nothing yet
	Journal  journal            `json:"journal"`
	Waits    []receipt.EffectID `json:"waits,omitzero"`
	Idle     bool               `json:"idle,omitzero"`
	Troubles []string           `json:"troubles,omitzero"`
}

// A run is the state of one workflow. Only the loop of drive uses the dispatcher:
// the other coroutines leave their work in the inbox.
type run struct {
	runInput
	plan       *plan
	dispatcher *scheduler.Dispatcher
	responses  *script.Responses // or nil
	tail       entries

	inbox   []func()
	flights map[*scheduler.Request]*flight
	setback map[receipt.EffectID]setback
	quotes  quotes
	locking workflow.Mutex

	idle, ending bool
}

func (w *worker) run(ctx workflow.Context, in runInput) (ending, error) {
	r := &run{
		runInput: in, flights: map[*scheduler.Request]*flight{}, setback: map[receipt.EffectID]setback{},
		quotes: quotes{}, locking: workflow.NewMutex(ctx),
	}
	if err := r.begin(ctx, w); err != nil {
		panic(err) // which fails only this task, so that a worker that can read the run goes on with it
	}
	lasting, _ := workflow.NewDisconnectedContext(ctx) // a cancelled run still has to tidy up
	if err := r.listen(ctx, lasting); err != nil {
		return ending{}, err
	}
	outgrown := r.drive(lasting)
	r.ending = true
	if outgrown {
		return ending{}, r.continueAsNew(ctx, lasting)
	}
	r.unlockSlots(lasting)
	end := must[ending](lasting, receiptActivity, receiptInput{r.Plan, r.Args, journal{Pages: r.Pages, Tail: r.tail}})
	if end.Started = r.Started; r.Cancelled && end.Outcome == receipt.Waiting {
		return ending{}, temporal.NewCanceledError(end)
	}
	return end, nil
}

// begin rebuilds the machine. It reads the blob store as the payload codec does, and is
// as deterministic: a digest stands for the same bytes in every replay.
func (r *run) begin(ctx workflow.Context, w *worker) (err error) {
	reading, cancel := context.WithTimeout(context.Background(), blobTimeout)
	defer cancel()
	if r.plan, err = w.plan(reading, r.Plan); err != nil {
		return err
	}
	past, err := journal{Pages: r.Pages}.read(reading, w.blobStore)
	if err != nil {
		return err
	}
	host := scheduler.Host{
		Budgets: r.plan.header.Host.Get("budgets"), Prices: r.plan.header.Prices(), Concurrency: min(r.Concurrency, remote.MaxConcurrency), RunID: r.ID,
		Quote: r.quote, Hold: func(request *scheduler.Request) bool { return !r.fetchQuote(ctx, request) },
	}
	if !r.Responses.IsZero() {
		if r.responses, err = script.Read(document.FromValue("responses", r.Responses.Value)); err != nil {
			return err
		}
		host.Recalled = r.responses.Recall
	}
	if r.dispatcher, err = scheduler.NewDispatcher(r.plan.organism, r.Args.Value, host, past); err != nil {
		return err
	}
	if r.Cancelled {
		r.dispatcher.Stop()
	}
	r.Decisions = slices.DeleteFunc(r.Decisions, func(e receipt.Effect) bool { return r.dispatcher.Settle(e) != nil })
	return nil
}

func (r *run) listen(ctx, lasting workflow.Context) error {
	workflow.Go(lasting, func(lasting workflow.Context) {
		ctx.Done().Receive(lasting, nil)
		r.inbox = append(r.inbox, func() { r.Cancelled = true; r.dispatcher.Stop() })
	})
	return errors.Join(
		workflow.SetQueryHandler(ctx, statusQuery, r.progress),
		workflow.SetUpdateHandlerWithOptions(lasting, settleUpdate, r.settle, workflow.UpdateHandlerOptions{Validator: r.canSettle}))
}

// drive takes the run to its end. It stops early, with nothing out, and says so,
// if the history has grown as long as the server likes it.
func (r *run) drive(ctx workflow.Context) (outgrown bool) {
	for {
		for r.idle = false; len(r.inbox) > 0; r.inbox = r.inbox[1:] {
			r.inbox[0]()
		}
		outgrown = workflow.GetInfo(ctx).GetContinueAsNewSuggested() && !r.Cancelled
		if !outgrown {
			for _, request := range r.dispatcher.Next() {
				r.send(ctx, request)
			}
		}
		for _, request := range r.dispatcher.Unneeded() {
			r.flights[request].recall()
		}
		r.tail = append(r.tail, r.dispatcher.Entries()...)
		waits := len(r.dispatcher.Waits()) > 0
		if r.noteWaits(ctx, waits); len(r.flights) == 0 && len(r.inbox) == 0 {
			if outgrown || !waits || r.Cancelled {
				return outgrown
			}
			r.unlockSlots(ctx) // a person may take weeks
			r.idle = len(r.inbox) == 0
		}
		await(ctx, func() bool { return len(r.inbox) > 0 })
	}
}

// noteWaits lets a client find the runs that wait without asking each.
func (r *run) noteWaits(ctx workflow.Context, waits bool) {
	if r.Waits != waits {
		r.Waits = waits
		_ = workflow.UpsertMemo(ctx, map[string]any{waitsMemo: waits}) // a bool always encodes
	}
}

func (r *run) continueAsNew(ctx, lasting workflow.Context) error {
	next := r.runInput
	if len(r.tail) > 0 {
		next.Pages = append(slices.Clip(r.Pages), page{must[value.Digest](lasting, pageActivity, r.tail), len(r.tail)})
	}
	await(lasting, func() bool { return workflow.AllHandlersFinished(ctx) })
	next.Cancelled = ctx.Err() != nil // which Temporal does not hand on
	return workflow.NewContinueAsNewError(ctx, runWorkflow, next)
}

func (r *run) progress(since int) (progress, error) {
	p := progress{
		Started: r.Started, Plan: r.Plan, Journal: journal{Pages: r.Pages, Tail: r.tail}.since(since),
		Idle: r.idle, Troubles: r.troubles(),
	}
	if since == 0 {
		p.Args = r.Args
	}
	for _, request := range r.dispatcher.Waits() {
		p.Waits = append(p.Waits, request.EffectID)
	}
	return p, nil
}

func (r *run) canSettle(said entries) error {
	switch {
	case r.ending:
		return temporal.NewApplicationError("the run is between two workflows, or at its end", errBusy)
	case len(said) != 1 || r.dispatcher.CanSettle(&said[0]) != nil:
		return temporal.NewApplicationError(scheduler.ErrSettled.Error(), errSettled)
	}
	return nil
}

func (r *run) settle(ctx workflow.Context, said entries) (refusal error) {
	done := false
	r.inbox = append(r.inbox, func() {
		if refusal, done = r.canSettle(said), true; refusal == nil {
			refusal = r.dispatcher.Settle(said[0])
		}
		if refusal == nil && said[0].Kind.IsDecision() {
			r.Decisions = append(r.Decisions, said[0])
		}
	})
	if await(ctx, func() bool { return done || r.ending }); !done {
		return r.canSettle(said)
	}
	return refusal
}

// await is for a context that nothing cancels.
func await(ctx workflow.Context, condition func() bool) {
	_ = workflow.Await(ctx, condition)
}

// retried are the options of an activity that is safe to repeat, and that has to succeed.
func retried(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Hour, HeartbeatTimeout: workflow.GetInfo(ctx).WorkflowTaskTimeout, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 5 * time.Second},
	})
}

// must returns the result of such an activity. Its only error is a result that
// the blob store cannot give just now, so the task fails and Temporal tries it again.
func must[R, A any](ctx workflow.Context, activity string, argument A) (result R) {
	if err := workflow.ExecuteActivity(retried(ctx), activity, argument).Get(ctx, &result); err != nil {
		panic(err)
	}
	return result
}
