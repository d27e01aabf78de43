package temporal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/value"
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
	if err := c.pinBlobStore(ctx); err != nil { // which also finds a wrong namespace, that would be polled for minutes
		return err
	}
	if err := c.enrol(ctx); err != nil {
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

// workerLog drops the SDK's warnings until the process is a worker. A client
// reports its own errors.
type workerLog struct{ say atomic.Pointer[func(string)] }

func (l *workerLog) Write(line []byte) (int, error) {
	if say := l.say.Load(); say != nil {
		(*say)(strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
