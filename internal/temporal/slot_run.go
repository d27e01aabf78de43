package temporal

import (
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file is how a run's workflow holds and writes its slots.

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
