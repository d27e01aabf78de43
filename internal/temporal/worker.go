package temporal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

const (
	effectActivity  = "morphogen.effect"
	quoteActivity   = "morphogen.quote"
	pageActivity    = "morphogen.page"
	receiptActivity = "morphogen.receipt"

	// errUnfit is the type of a worker's error for a call that it has not made.
	errUnfit = "Unfit"

	// graceToStop is how long a worker that is told to stop lets its calls go on.
	graceToStop = 10 * time.Minute
)

// A worker has the workflows and activities of one process.
type worker struct {
	*cluster
	staff    remote.Staff
	identity string
	plans    *lru.Cache[value.Digest, *plan]
	posts    *lru.Cache[postKey, *post]
}

// A plan is all that the runs of one organism, on the same terms, have in common.
type plan struct {
	header   *receipt.Receipt
	organism *organism.Organism
}

// A post is what a worker makes of a plan and its own duty in it.
type post struct {
	performer *scheduler.Performer
	quote     func(*scheduler.Request) scheduler.Quote
	terms     remote.Terms
}

type postKey struct {
	plan value.Digest
	duty string
}

func newWorker(c *cluster, staff remote.Staff) *worker {
	const organisms = 256
	w := &worker{cluster: c, staff: staff}
	host, _ := os.Hostname() // only messages need it
	w.identity = fmt.Sprintf("%d@%s", os.Getpid(), host)
	w.plans, _ = lru.New[value.Digest, *plan](organisms) // which fails only for a size under 1
	w.posts, _ = lru.New[postKey, *post](organisms)
	return w
}

func (w *worker) registerWorkflows(registry sdkworker.WorkflowRegistry) {
	registry.RegisterWorkflowWithOptions(w.run, workflow.RegisterOptions{Name: runWorkflow})
	registry.RegisterWorkflowWithOptions(keepSlot, workflow.RegisterOptions{Name: slotWorkflow})
	registry.RegisterWorkflowWithOptions(keepPin, workflow.RegisterOptions{Name: pinWorkflow})
	registry.RegisterWorkflowWithOptions(w.inquire, workflow.RegisterOptions{Name: inquiryWorkflow})
}

func (c *cluster) Serve(ctx context.Context, staff remote.Staff, atOnce int, say func(string)) error {
	if err := c.pinShelf(ctx); err != nil { // which also finds a wrong namespace, that would be polled for minutes
		return err
	}
	c.logs.say.Store(&say)
	w, failed := newWorker(c, staff), make(chan error, 1)
	polling := sdkworker.New(c.client, c.queue, sdkworker.Options{
		Identity: w.identity, MaxConcurrentActivityExecutionSize: atOnce, MaxConcurrentActivityTaskPollers: min(max(atOnce, 2), 16),
		MaxConcurrentWorkflowTaskPollers: 4, WorkerStopTimeout: graceToStop,
		// Pure cells run in the workflow, and may compute for as long as the server allows a task.
		DeadlockDetectionTimeout: time.Hour,
		// A recall reaches a call with the answer to a heartbeat.
		MaxHeartbeatThrottleInterval: heartbeatInterval,
		Interceptors:                 []interceptor.WorkerInterceptor{new(heartbeats)},
		OnFatalError:                 func(err error) { failed <- err },
	})
	w.registerWorkflows(polling)
	register(polling, effectActivity, w.effect)
	register(polling, quoteActivity, w.quote)
	register(polling, pageActivity, w.keepPage)
	register(polling, receiptActivity, w.writeReceipt)
	register(polling, unlockActivity, w.unlockSlots)
	register(polling, slotWriteActivity, w.writeSlot)
	polling.RegisterActivityWithOptions(w.lockSlot, activity.RegisterOptions{Name: lockActivity})
	if err := polling.Start(); err != nil {
		return c.explain(err)
	}
	say(fmt.Sprintf("the worker %s serves the task queue %q of %s at %s, with the blob store %s", w.identity, c.queue, c.namespace, c.server, c.name))
	select {
	case err := <-failed:
		return c.explain(err)
	case <-ctx.Done():
		polling.Stop()
		return nil
	}
}

func register[A, R any](registry sdkworker.ActivityRegistry, name string, fn func(context.Context, A) (R, error)) {
	registry.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name})
}

func (w *worker) plan(ctx context.Context, digest value.Digest) (*plan, error) {
	if p, known := w.plans.Get(digest); known {
		return p, nil
	}
	header, err := w.readReceipt(ctx, digest)
	if err != nil {
		return nil, err
	}
	o, err := verify.Organism(header, cells.Builtins())
	if err != nil {
		return nil, err
	}
	p := &plan{header, o}
	w.plans.Add(digest, p)
	return p, nil
}

func (s *shelf) readReceipt(ctx context.Context, digest value.Digest) (*receipt.Receipt, error) {
	text, err := s.part(ctx, digest)
	if err != nil {
		return nil, err
	}
	return receipt.Parse(digest.String(), text)
}

func (w *worker) post(ctx context.Context, digest value.Digest, duty remote.Duty) (*post, error) {
	spelled, err := json.Marshal(duty, json.Deterministic(true))
	key := postKey{digest, string(spelled)}
	if p, known := w.posts.Get(key); known || err != nil {
		return p, err
	}
	plan, err := w.plan(ctx, digest)
	if err != nil {
		return nil, err
	}
	host, terms, err := w.staff.Host(ctx, plan.header, plan.organism, duty)
	if err != nil {
		return nil, err
	}
	host.Store = w.cluster
	p := &post{scheduler.NewPerformer(plan.organism, host), host.Quote, terms}
	w.posts.Add(key, p)
	return p, nil
}

// unfit words a worker's error for whoever follows the run.
func (w *worker) unfit(err error) error {
	return temporal.NewApplicationError(fmt.Sprintf("the worker %s on the task queue %q: %v", w.identity, w.queue, err), errUnfit)
}

// An errand is one request on its way to a worker.
type errand struct {
	Plan    value.Digest `json:"plan"`
	Duty    remote.Duty  `json:"duty,omitzero"`
	Request doc          `json:"request"`
}

func (w *worker) open(ctx context.Context, e errand) (*post, *scheduler.Request, error) {
	p, err := w.post(ctx, e.Plan, e.Duty)
	if err != nil {
		return nil, nil, err
	}
	request, err := p.performer.Import(ctx, e.Request.Value)
	return p, request, err
}

func (w *worker) effect(ctx context.Context, e errand) (entries, error) {
	p, request, err := w.open(ctx, e)
	if err == nil && request.Writes() {
		err = w.announce(ctx)
	}
	if err != nil {
		return nil, w.unfit(err)
	}
	answer, err := p.performer.Perform(ctx, request)
	if err != nil {
		return nil, w.unfit(err)
	}
	return entries{{EffectID: request.EffectID, Kind: request.Kind, Answer: answer}}, nil
}

func (w *worker) quote(ctx context.Context, e errand) (scheduler.Quote, error) {
	p, request, err := w.open(ctx, e)
	if err != nil {
		return scheduler.Quote{}, w.unfit(err)
	}
	return p.quote(request), nil
}

func (w *worker) keepPage(ctx context.Context, tail entries) (value.Digest, error) {
	return w.put(ctx, runParts, receipt.EncodeEffects(tail))
}

type receiptInput struct {
	Plan    value.Digest `json:"plan"`
	Args    doc          `json:"args"`
	Journal journal      `json:"journal"`
}

func (w *worker) writeReceipt(ctx context.Context, in receiptInput) (ending, error) {
	p, err := w.plan(ctx, in.Plan)
	if err != nil {
		return ending{}, err
	}
	all, err := in.Journal.read(ctx, w.shelf)
	if err != nil {
		return ending{}, err
	}
	r, err := scheduler.Rebuild(p.organism, p.header.Header(in.Args.Value), all)
	if err != nil {
		return ending{}, err
	}
	kept, err := w.put(ctx, runParts, r.Bytes())
	return ending{Outcome: r.Outcome, Digest: r.Digest, Receipt: kept}, err
}

// workerLog drops the SDK's warnings until the process is a worker. A client
// reports its own errors.
type workerLog struct{ say atomic.Pointer[func(string)] }

func (l *workerLog) Write(line []byte) (int, error) {
	if say := l.say.Load(); say != nil {
		(*say)(strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
