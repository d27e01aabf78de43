package temporal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A slot is a workflow that knows who holds it, and the digest under each key. As
// on one machine, a run holds all the slots that it may write from its first use of
// any, and each write is checked against what the run has read.

const (
	slotWorkflow = "morphogen.slot"
	readQuery    = "read"
	lockUpdate   = "lock"
	unlockUpdate = "unlock"
	writeUpdate  = "write"

	lockActivity      = "morphogen.slot.lock"
	unlockActivity    = "morphogen.slot.unlock"
	slotWriteActivity = "morphogen.slot.write"

	errBusy     = "Busy"
	errConflict = "Conflict"
)

type slot struct {
	Holder string             `json:"holder,omitzero"` // the id of a run's workflow
	Keys   map[string]written `json:"keys,omitzero"`
}

type written struct {
	Value value.Digest `json:"value"`
	// By tells a repeat of this write from another that writes the same.
	By string `json:"by"`
}

type slotWrite struct {
	Name   string  `json:"name"`
	Key    string  `json:"key,omitzero"`
	Holder string  `json:"holder,omitzero"`
	Seen   *string `json:"seen,omitzero"` // the digest that the run found, or "" for nothing
	Data   doc     `json:"data,omitzero"` // on the way to the activity, which puts it on the shelf
	Write  written `json:"write"`
}

func keepSlot(ctx workflow.Context, s slot) error {
	if s.Keys == nil {
		s.Keys = map[string]written{}
	}
	// A validator's refusal leaves nothing in the history. A handler checks again,
	// since one of the same task may have come first.
	err := errors.Join(
		workflow.SetQueryHandler(ctx, readQuery, func(key string) (*value.Digest, error) {
			if w, found := s.Keys[key]; found {
				return &w.Value, nil
			}
			return nil, nil
		}),
		workflow.SetUpdateHandlerWithOptions(ctx, lockUpdate, s.lock, workflow.UpdateHandlerOptions{Validator: s.isFreeFor}),
		workflow.SetUpdateHandler(ctx, unlockUpdate, s.unlock),
		workflow.SetUpdateHandlerWithOptions(ctx, writeUpdate, s.write, workflow.UpdateHandlerOptions{
			Validator: func(w slotWrite) error { return s.isFreeFor(w.Holder) },
		}))
	if err != nil {
		return err
	}
	lasting, _ := workflow.NewDisconnectedContext(ctx) // cancelling a slot would lose its values
	await(lasting, func() bool {
		return workflow.GetInfo(ctx).GetContinueAsNewSuggested() && workflow.AllHandlersFinished(ctx)
	})
	return workflow.NewContinueAsNewError(ctx, slotWorkflow, s)
}

func (s *slot) isFreeFor(holder string) error {
	if s.Holder == "" || s.Holder == holder {
		return nil
	}
	return temporal.NewApplicationError("is held by the run "+strings.TrimPrefix(s.Holder, runPrefix), errBusy, s.Holder)
}

func (s *slot) lock(_ workflow.Context, holder string) error {
	err := s.isFreeFor(holder)
	if err == nil {
		s.Holder = holder
	}
	return err
}

func (s *slot) unlock(_ workflow.Context, holder string) error {
	if s.Holder == holder {
		s.Holder = ""
	}
	return nil
}

func (s *slot) write(_ workflow.Context, w slotWrite) error {
	current := s.Keys[w.Key]
	if err := s.isFreeFor(w.Holder); err != nil || current == w.Write {
		return err
	}
	check := scheduler.SlotWrite{Name: w.Name, Key: w.Key}
	if w.Seen != nil {
		seen, _ := value.ParseDigest(*w.Seen)
		check.Seen = &seen
	}
	if conflict, ok := errors.AsType[*organism.Failure](check.Check(current.Value)); ok {
		return temporal.NewApplicationError(conflict.Message, errConflict)
	}
	s.Keys[w.Key] = w.Write
	return nil
}

// locks says how many of a run's slots it has asked for, and how many it holds.
type locks struct {
	Asked int `json:"asked"`
	Held  int `json:"held"`
}

// lockSlots takes them in order, so that no two runs can each hold what the other
// needs. It reports false if the request is recalled first.
func (r *run) lockSlots(ctx workflow.Context) bool {
	if r.locking.Lock(ctx) != nil {
		return false
	}
	defer r.locking.Unlock()
	for names := r.plan.organism.WrittenSlots(); r.Locks.Held < len(names); r.Locks.Held++ {
		r.Locks.Asked = r.Locks.Held + 1
		if workflow.ExecuteActivity(retried(ctx), lockActivity, names[r.Locks.Held]).Get(ctx, nil) != nil {
			return false
		}
	}
	return true
}

func (r *run) unlockSlots(ctx workflow.Context) {
	if r.Locks.Asked > 0 {
		must[struct{}](ctx, unlockActivity, r.plan.organism.WrittenSlots()[:r.Locks.Asked])
		r.Locks = locks{}
	}
}

func (r *run) writeSlot(ctx workflow.Context, request *scheduler.Request) scheduler.Answer {
	asked := request.SlotWrite()
	w := slotWrite{
		Name: asked.Name, Key: asked.Key, Holder: runPrefix + r.ID, Data: doc{asked.Value},
		Write: written{asked.Value.Digest(), r.ID + " " + request.String()},
	}
	if asked.Seen != nil {
		if w.Seen = new(string); !asked.Seen.IsZero() {
			*w.Seen = asked.Seen.String()
		}
	}
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	if conflict := must[string](lasting, slotWriteActivity, w); conflict != "" {
		return receipt.Answer{Error: organism.Failf(organism.SlotConflict, "%s", conflict)}
	}
	return receipt.Answer{}
}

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
	if _, err := c.checkShelf(ctx, c.queue); err != nil {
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
