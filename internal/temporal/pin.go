package temporal

import (
	"context"
	"crypto/rand"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/organism/value"
)

// What is put in another blob store than the task queue's is lost to all the others,
// though a history or a slot names it. So a queue's first worker leaves a mark in
// its blob store, and pins the mark's digest to the queue, in the memo of a workflow.

const (
	pinWorkflow = "morphogen.blobs"
	markMemo    = "mark"
)

func keepPin(ctx workflow.Context) error {
	ctx.Done().Receive(ctx, nil)
	return ctx.Err()
}

func pinID(queue string) string { return "morphogen/blobs/" + queue }

// pinBlobStore makes the blob store the task queue's, and fails if another one is.
func (c *cluster) pinBlobStore(ctx context.Context) error {
	if pinned, err := c.checkBlobStore(ctx, c.queue); pinned || err != nil {
		return err
	}
	mark, err := c.put(ctx, runParts, []byte(rand.Text()))
	if err != nil {
		return err
	}
	if _, err := call(ctx, func(ctx context.Context) (client.WorkflowRun, error) {
		return c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: pinID(c.queue), TaskQueue: c.queue, Memo: map[string]any{markMemo: mark},
			WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, pinWorkflow)
	}); err != nil {
		return c.explain(err)
	}
	_, err = c.checkBlobStore(ctx, c.queue) // another worker may have been quicker
	return err
}

// checkBlobStore reports whether a task queue has a blob store, and fails if that is another one.
func (c *cluster) checkBlobStore(ctx context.Context, queue string) (pinned bool, err error) {
	described, err := c.describe(ctx, pinID(queue))
	info := described.GetWorkflowExecutionInfo()
	if is[*serviceerror.NotFound](err) || err == nil && !isOpen(info.GetStatus()) {
		return false, nil
	} else if err != nil {
		return false, c.explain(err)
	}
	marked, err := c.hasMarkOf(ctx, info)
	if !marked && err == nil {
		err = fmt.Errorf("the blob store %s is not that of the task queue %q; every worker and client needs the same --blobs. "+
			"To move it, copy all that it holds; to give up its runs and slots, terminate the workflow %s", c.name, queue, pinID(queue))
	}
	return true, err
}

func (s *blobStore) hasMarkOf(ctx context.Context, pin *workflowpb.WorkflowExecutionInfo) (bool, error) {
	var mark value.Digest
	if err := converter.GetDefaultDataConverter().FromPayload(pin.GetMemo().GetFields()[markMemo], &mark); err != nil {
		return false, fmt.Errorf("the workflow %s: %w", pin.GetExecution().GetWorkflowId(), err)
	}
	data, err := s.get(ctx, runParts, mark)
	return data != nil, err
}
