package temporal

import (
	"context"
	"errors"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file reads and changes a slot from outside its workflow, for a client or an activity.

func (c *cluster) slotID(name string) string { return "morphogen/slot/" + c.queue + "/" + name }

// Slot implements [scheduler.Store].
func (c *cluster) Slot(ctx context.Context, name, key string) (value.Value, error) {
	digest, err := query[*value.Digest](ctx, c, c.slotID(name), readQuery, key)
	if is[*serviceerror.NotFound](err) || err == nil && digest == nil {
		return value.Value{}, nil
	} else if err != nil {
		return value.Value{}, c.explainAsking(ctx, c.queue, err)
	}
	v, err := c.Value(ctx, digest.String())
	if v.IsZero() && err == nil {
		err = fmt.Errorf("the blob store %s lacks the value of %s; every worker and client needs the same --blobs", c.name, organism.DescribeSlot(name, key))
	}
	return v, err
}

// SetSlot implements [scheduler.Store]. It is refused while a run holds the slot.
func (c *cluster) SetSlot(ctx context.Context, name, key string, v value.Value) error {
	if _, err := c.checkBlobStore(ctx, c.queue); err != nil {
		return err
	}
	_, err := c.writeSlot(ctx, slotWrite{Name: name, Key: key, Data: doc{v}, Write: written{Value: v.Digest()}})
	return c.explainAsking(ctx, c.queue, err)
}

// writeSlot returns why the write conflicts, if it does.
func (c *cluster) writeSlot(ctx context.Context, w slotWrite) (conflict string, err error) {
	if _, err := c.put(ctx, values, w.Data.ReadOnlyBytes()); err != nil {
		return "", err
	}
	w.Data = doc{}
	err = updateSlot(ctx, c, w.Name, writeUpdate, w)
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok && refusal.Type() == errConflict {
		return refusal.Message(), nil
	}
	return "", err
}

func (c *cluster) lockSlot(ctx context.Context, name string) error {
	return updateSlot(ctx, c, name, lockUpdate, activity.GetInfo(ctx).WorkflowExecution.ID)
}

func (c *cluster) unlockSlots(ctx context.Context, names []string) (struct{}, error) {
	for _, name := range names {
		if err := updateSlot(ctx, c, name, unlockUpdate, activity.GetInfo(ctx).WorkflowExecution.ID); err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

// updateSlot starts the slot's workflow if it is new. While another run holds the
// slot it tries for a moment, and leaves any longer wait to Temporal's retries,
// which take up no worker.
func updateSlot[A any](ctx context.Context, c *cluster, name, operation string, argument A) error {
	const tries, pause = 20, 25 * time.Millisecond
	id := c.slotID(name)
	for try := 1; ; try++ {
		err := update(ctx, c, id, operation, argument)
		refusal, _ := errors.AsType[*temporal.ApplicationError](err)
		switch {
		case is[*serviceerror.NotFound](err) && try < tries:
			_, err = c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
				ID: id, TaskQueue: c.queue, WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
			}, slotWorkflow, slot{})
		case refusal == nil || refusal.Type() != errBusy:
			return err
		case try == 1:
			err = c.freeIfAbandoned(ctx, id, refusal)
		case try < tries:
			time.Sleep(pause)
			err = nil
		default:
			err = temporal.NewApplicationErrorWithOptions(organism.DescribeSlot(name, "")+" "+refusal.Message(), errBusy,
				temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
		}
		if err != nil {
			return err
		}
	}
}

// freeIfAbandoned unlocks a slot whose holder was terminated, and so could not.
func (c *cluster) freeIfAbandoned(ctx context.Context, slotID string, refusal *temporal.ApplicationError) error {
	var holder string
	if err := refusal.Details(&holder); err != nil {
		return err
	}
	described, err := c.describe(ctx, holder)
	if is[*serviceerror.NotFound](err) || err == nil && !isOpen(described.GetWorkflowExecutionInfo().GetStatus()) {
		return update(ctx, c, slotID, unlockUpdate, holder)
	}
	return err
}
