package organism

import "math"

// Bounds are the most that any run can take.
type Bounds struct {
	Steps      int64
	AgentCalls int64 // by agents, classifiers and gates, every attempt counted
}

// Unbounded stands for a count that only a budget limits, because the graph
// spawns others or the count is past all reason.
const Unbounded = math.MaxInt64

// Bounds returns what the shape of the graph allows, as if every branch were
// taken and every loop and list were as long as it may be. The root's budgets
// may allow less.
func (o *Organism) Bounds() Bounds { return o.bounds(map[*Organism]Bounds{}) }

func (o *Organism) bounds(known map[*Organism]Bounds) Bounds {
	total, done := known[o]
	if done {
		return total
	}
	for i := range o.Cells {
		var inside Bounds
		switch cell := &o.Cells[i]; {
		case cell.Model != nil:
			inside.AgentCalls = int64(cell.Attempts)
			if len(cell.Model.Callees) > 0 {
				inside.AgentCalls *= int64(cell.Model.MaxTurns)
			}
		case cell.Kind == KindSpawn:
			inside = Bounds{Unbounded, Unbounded}
		case cell.Child != nil:
			once := cell.Child.Organism.bounds(known)
			runs := int64(max(1, cell.Child.MaxRounds, cell.Child.MaxItems))
			inside = Bounds{times(once.Steps, runs), times(once.AgentCalls, runs)}
			if cell.Child.Allowance.Calls != NoLimit {
				inside.AgentCalls = min(inside.AgentCalls, cell.Child.Allowance.Calls)
			}
		}
		total = Bounds{plus(total.Steps, plus(inside.Steps, 1)), plus(total.AgentCalls, inside.AgentCalls)}
	}
	known[o] = total
	return total
}

func plus(a, b int64) int64 { return a + min(b, Unbounded-a) }

func times(a, b int64) int64 {
	if a > Unbounded/b {
		return Unbounded
	}
	return a * b
}
