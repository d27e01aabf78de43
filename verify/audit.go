package verify

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// audit checks the driver's part in a receipt that replays: it cancelled only
// what was doomed, refused only under a spent budget, and passed no budget.
func (run *rerun) audit() *Divergence {
	made, waiting := run.countCalls()
	for _, owner := range slices.Sorted(maps.Keys(run.limits)) {
		if limit := run.limits[owner]; made[owner] > limit {
			return &Divergence{owner, "work.agentCalls", value.Int(made[owner]), value.Text(fmt.Sprintf("at most %d", limit))}
		}
	}
	for _, stop := range run.stopped {
		e := stop.effect
		baseless := &Divergence{Path: e.Path, Field: "effect.status", Recorded: value.Text(e.Status)}
		if e.Status == receipt.StatusCancelled {
			if !run.machine.Doomed(stop.request) {
				baseless.Replayed = value.Text("no failure to cancel it")
				return baseless
			}
			continue
		}
		// A call that still waits has its share of the budget already.
		justified := false
		for owner, limit := range stop.request.Budgets() {
			justified = justified || owner == e.Budget && e.Spent == limit && made[owner]+waiting[owner] >= limit
		}
		if !justified || !e.Kind.IsAgentCall() {
			baseless.Replayed = value.Text("no spent budget to refuse it")
			return baseless
		}
	}
	return nil
}

// countCalls counts the model calls under each budget.
func (run *rerun) countCalls() (made, waiting map[string]int64) {
	made, waiting = map[string]int64{}, map[string]int64{}
	for i := range run.effects {
		e := &run.effects[i]
		for owner := range enclosing(e.Path) {
			switch _, limited := run.limits[owner]; {
			case limited && e.Counts():
				made[owner]++
			case limited && e.Kind.IsAgentCall() && e.Status == receipt.StatusWaiting:
				waiting[owner]++
			}
		}
	}
	return made, waiting
}

// enclosing yields the root's path and every other prefix of a cell's path.
func enclosing(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield("") {
			return
		}
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}
