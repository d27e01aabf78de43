package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file starts, reads and changes runs from outside.

func (c *cluster) Submit(ctx context.Context, s remote.Submission) error {
	plan, err := c.putPlan(ctx, s.Header)
	if err != nil {
		return err
	}
	in := runInput{
		ID: s.ID, Started: time.Now().UTC(), Plan: plan, Args: doc{s.Header.Args}, Responses: doc{s.Responses}, Routes: s.Routes,
		Concurrency: s.Concurrency, AsksWorkers: s.AsksWorkers, Timeout: s.Timeout,
	}
	submitting, cancel := context.WithTimeout(ctx, patience+blobTimeout)
	defer cancel()
	_, err = c.client.ExecuteWorkflow(submitting, client.StartWorkflowOptions{
		ID: runPrefix + s.ID, TaskQueue: c.queue, WorkflowTaskTimeout: s.Timeout,
		WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		Memo:                  map[string]any{"organism": fmt.Sprintf("%.200s", s.Header.Title()), startedMemo: in.Started},
	}, runWorkflow, in)
	return c.explain(err)
}

func (c *cluster) List(ctx context.Context, ended int) ([]remote.Listed, error) {
	open, err := c.list(ctx, "ExecutionStatus = 'Running'", -1)
	if err != nil {
		return nil, err
	}
	closed, err := c.list(ctx, "ExecutionStatus != 'Running' AND ExecutionStatus != 'ContinuedAsNew'", ended)
	return append(open, closed...), err
}

// list returns the newest first, and all for a negative limit.
func (c *cluster) list(ctx context.Context, filter string, limit int) (runs []remote.Listed, _ error) {
	if limit == 0 {
		return nil, nil
	}
	for w, err := range c.executions(ctx, fmt.Sprintf("WorkflowType = '%s' AND TaskQueue = %s AND %s", runWorkflow, strconv.Quote(c.queue), filter), limit) {
		if err != nil {
			return nil, err
		}
		if id, ours := strings.CutPrefix(w.GetExecution().GetWorkflowId(), runPrefix); ours {
			runs = append(runs, remote.Listed{ID: id, Ended: !isOpen(w.GetStatus()), Waits: string(w.GetMemo().GetFields()[waitsMemo].GetData()) == "true"})
		}
		if len(runs) == limit {
			break
		}
	}
	return runs, nil
}

// executions yields the workflows that a query finds. wanted is how many the caller will take, or negative for all.
func (c *cluster) executions(ctx context.Context, query string, wanted int) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: 1000}
		if wanted >= 0 {
			request.PageSize = int32(min(wanted, 1000))
		}
		for {
			found, err := call(ctx, func(ctx context.Context) (*workflowservice.ListWorkflowExecutionsResponse, error) {
				return c.client.ListWorkflow(ctx, request)
			})
			if err != nil {
				yield(nil, c.explain(err))
				return
			}
			for _, w := range found.GetExecutions() {
				if !yield(w, nil) {
					return
				}
			}
			if request.NextPageToken = found.GetNextPageToken(); len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

func isOpen(status enumspb.WorkflowExecutionStatus) bool {
	return slices.Contains([]enumspb.WorkflowExecutionStatus{
		enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING, enumspb.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, enumspb.WORKFLOW_EXECUTION_STATUS_PAUSED,
	}, status)
}

type description = workflowservice.DescribeWorkflowExecutionResponse

func (c *cluster) describe(ctx context.Context, workflowID string) (*description, error) {
	return call(ctx, func(ctx context.Context) (*description, error) {
		described, err := c.client.DescribeWorkflow(ctx, workflowID, "")
		if err != nil {
			return nil, err
		}
		return described.RawResponse, nil
	})
}

func (c *cluster) describeRun(ctx context.Context, run string) (*description, error) {
	described, err := c.describe(ctx, runPrefix+run)
	if is[*serviceerror.NotFound](err) {
		return nil, remote.ErrNoRun
	}
	if queue := described.GetWorkflowExecutionInfo().GetTaskQueue(); err == nil && queue != c.queue {
		return nil, fmt.Errorf("the run is on another task queue; add --task-queue %s", queue)
	}
	return described, c.explain(err)
}

func (c *cluster) Status(ctx context.Context, run string, since int) (remote.Status, error) {
	described, err := c.describeRun(ctx, run)
	if err != nil {
		return remote.Status{}, err
	}
	info := described.GetWorkflowExecutionInfo()
	status := remote.Status{Ended: !isOpen(info.GetStatus())}
	status.Cancelled = status.Ended && info.GetStatus() != enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED
	if status.Ended && !status.Cancelled || info.GetStatus() == enumspb.WORKFLOW_EXECUTION_STATUS_CANCELED {
		err = c.readEnding(ctx, run, &status)
	} else {
		err = c.readProgress(ctx, run, since, &status)
		status.Troubles = append(status.Troubles, c.troublesIn(described)...)
	}
	if status.Elapsed = time.Since(status.Started); status.Ended {
		status.Elapsed = info.GetCloseTime().AsTime().Sub(status.Started)
	}
	status.Elapsed = max(status.Elapsed, 0) // two clocks need not agree
	return status, err
}

func (c *cluster) readEnding(ctx context.Context, run string, status *remote.Status) error {
	end, err := call(ctx, func(ctx context.Context) (end ending, err error) {
		err = c.client.GetWorkflow(ctx, runPrefix+run, "").Get(ctx, &end)
		if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok {
			err = cancelled.Details(&end)
		}
		return end, err
	})
	if err != nil {
		return c.explain(err)
	}
	status.Started = end.Started
	status.Receipt, err = c.readReceipt(ctx, end.Receipt)
	return err
}

func (c *cluster) readProgress(ctx context.Context, run string, since int, status *remote.Status) error {
	p, err := query[progress](ctx, c, runPrefix+run, statusQuery, since)
	if is[*serviceerror.WorkflowNotReady](err) || is[*serviceerror.QueryFailed](err) {
		return fmt.Errorf("%w (%w); see their logs", remote.ErrStuck, err)
	} else if err != nil {
		return c.explainAsking(ctx, c.queue, err)
	}
	status.Started, status.Waits, status.Idle, status.Troubles = p.Started, p.Waits, p.Idle && !status.Ended, p.Troubles
	if status.Entries, err = p.Journal.read(ctx, c.blobStore); err != nil || p.Args.IsZero() {
		return err
	}
	plan, err := c.readReceipt(ctx, p.Plan)
	if err == nil {
		status.Header = plan.Header(p.Args.Value)
	}
	return err
}

// troublesIn tells of activities that keep failing, or that no worker takes.
func (c *cluster) troublesIn(described *description) (troubles []string) {
	taken := map[string]bool{} // the task queues that are at work for the run
	for _, a := range described.GetPendingActivities() {
		if a.GetState() != enumspb.PENDING_ACTIVITY_STATE_SCHEDULED {
			taken[a.GetActivityOptions().GetTaskQueue().GetName()] = true
		}
	}
	for _, a := range described.GetPendingActivities() {
		queue := a.GetActivityOptions().GetTaskQueue().GetName()
		switch {
		case a.GetAttempt() > 3:
			troubles = append(troubles, a.GetLastFailure().GetMessage()+"; the run waits, and tries again")
		case !taken[queue] && time.Since(a.GetScheduledTime().AsTime()) > patience:
			troubles = append(troubles, fmt.Sprintf("no worker has taken the run's calls from the task queue %q; none is running, or all are busy", cmp.Or(queue, c.queue)))
		}
	}
	slices.Sort(troubles)
	return slices.Compact(troubles)
}

func (c *cluster) Await(ctx context.Context, run string) {
	for ctx.Err() == nil {
		err := c.client.GetWorkflow(ctx, runPrefix+run, "").Get(ctx, nil)
		if !errors.Is(c.explain(err), remote.ErrSilent) {
			return // how it ended is for Status to say
		}
		time.Sleep(time.Second)
	}
}

func (c *cluster) Settle(ctx context.Context, run string, entry receipt.Effect) error {
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		err := update(ctx, c, runPrefix+run, settleUpdate, entries{entry})
		refusal, _ := errors.AsType[*temporal.ApplicationError](err)
		switch {
		case is[*serviceerror.NotFound](err):
			return remote.ErrEnded
		case refusal == nil && timedOut(err):
			return fmt.Errorf("%w; then see \"morphogen gates\" for whether this was recorded", c.explainAsking(ctx, c.queue, err))
		case refusal == nil:
			return c.explainAsking(ctx, c.queue, err)
		case refusal.Type() == errSettled:
			return scheduler.ErrSettled
		case time.Now().After(deadline):
			return errors.New(refusal.Message())
		}
	}
}

func (c *cluster) Cancel(ctx context.Context, run string) error {
	described, err := c.describeRun(ctx, run)
	if err != nil {
		return err
	}
	if !isOpen(described.GetWorkflowExecutionInfo().GetStatus()) {
		return remote.ErrEnded
	}
	return c.explain(do(ctx, func(ctx context.Context) error { return c.client.CancelWorkflow(ctx, runPrefix+run, "") }))
}
