package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Tools and prices belong to the workers, and a receipt records them. So a client
// asks a worker before it submits a run, and thereby learns what would go wrong.

const inquiryWorkflow = "morphogen.inquiry"

// An inquiry asks for the signatures of tools, or else for the terms of a duty.
type inquiry struct {
	Tools []string     `json:"tools,omitzero"`
	Plan  value.Digest `json:"plan,omitzero"`
	Duty  remote.Duty  `json:"duty,omitzero"`
}

type offer struct {
	Signatures doc          `json:"signatures,omitzero"`
	Terms      remote.Terms `json:"terms,omitzero"`
}

// inquire uses a local activity, which a worker whose calls are all taken still has room for.
func (w *worker) inquire(ctx workflow.Context, q inquiry) (o offer, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	err = workflow.ExecuteLocalActivity(ctx, w.offer, q).Get(ctx, &o)
	return o, err
}

func (w *worker) offer(ctx context.Context, q inquiry) (o offer, err error) {
	if q.Plan.IsZero() {
		o.Signatures.Value, err = w.staff.Signatures(ctx, q.Tools)
	} else {
		o.Terms, err = w.terms(ctx, q)
	}
	if err != nil {
		return o, w.unfit(err)
	}
	return o, nil
}

func (w *worker) terms(ctx context.Context, q inquiry) (remote.Terms, error) {
	p, err := w.post(ctx, q.Plan, q.Duty)
	if err != nil {
		return remote.Terms{}, err
	}
	return p.terms, nil
}

func (c *cluster) Signatures(ctx context.Context, tools []string, timeout time.Duration) (value.Value, error) {
	o, err := c.ask(ctx, c.queue, inquiry{Tools: tools}, timeout)
	return o.Signatures.Value, err
}

func (c *cluster) Admit(ctx context.Context, s remote.Submission) (remote.Terms, error) {
	terms := remote.Terms{Prices: receipt.Prices{}}
	plan, err := c.putPlan(ctx, s.Header)
	if err != nil {
		return terms, err
	}
	queues := slices.Compact(append([]string{""}, slices.Sorted(maps.Values(s.Routes))...))
	for _, queue := range queues {
		if _, err := c.checkBlobStore(ctx, cmp.Or(queue, c.queue)); err != nil {
			return terms, err
		}
		duty := remote.Duty{Routes: s.Routes, Queue: queue, Scripted: !s.Responses.IsZero()}
		o, err := c.ask(ctx, cmp.Or(queue, c.queue), inquiry{Plan: plan, Duty: duty}, s.Timeout)
		if err != nil {
			return terms, err
		}
		if err := terms.Add(o.Terms); err != nil {
			return terms, err
		}
	}
	return terms, nil
}

func (s *blobStore) putPlan(ctx context.Context, header *receipt.Receipt) (value.Digest, error) {
	return s.put(ctx, runParts, header.Header(value.Object()).Bytes())
}

func (c *cluster) ask(ctx context.Context, queue string, q inquiry, timeout time.Duration) (o offer, err error) {
	asked, err := call(ctx, func(ctx context.Context) (client.WorkflowRun, error) {
		return c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: "morphogen/inquiry/" + rand.Text(), TaskQueue: queue, WorkflowExecutionTimeout: max(timeout, patience),
		}, inquiryWorkflow, q)
	})
	if err != nil {
		return o, c.explain(err)
	}
	waiting, giveUp := context.WithTimeout(ctx, max(timeout, patience))
	defer giveUp()
	// The server remembers a worker for minutes, so only the lack of any is a quick answer.
	const startUp = 3 * time.Second
	defer time.AfterFunc(startUp, func() {
		if n, err := c.pollers(waiting, queue); n == 0 && err == nil {
			giveUp()
		}
	}).Stop()
	err = asked.Get(waiting, &o)
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return o, errors.New(refusal.Message())
	}
	if err != nil && ctx.Err() == nil && (waiting.Err() != nil || temporal.IsTimeoutError(err)) {
		err = context.DeadlineExceeded
	}
	return o, c.explainAsking(ctx, queue, err)
}

func (c *cluster) pollers(ctx context.Context, queue string) (int, error) {
	described, err := call(ctx, func(ctx context.Context) (*workflowservice.DescribeTaskQueueResponse, error) {
		return c.client.DescribeTaskQueue(ctx, queue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	})
	return len(described.GetPollers()), err
}
