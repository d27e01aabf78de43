package temporal

import (
	"errors"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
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
	Data   doc     `json:"data,omitzero"` // on the way to the activity, which puts it in the blob store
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
