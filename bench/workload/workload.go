// Package workload says what the engines are asked to compute, and works out
// the right answers with no engine at all.
package workload

import (
	"fmt"
	"time"
)

// State is what every node takes and gives.
type State struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

// Argument returns the i-th run's argument. No two are alike, so no engine
// gains from remembering a result.
func Argument(i int) State {
	return State{N: i, Text: fmt.Sprintf("%064d", i)}
}

// String returns s as JSON.
func (s State) String() string {
	return fmt.Sprintf(`{"n":%d,"text":%q}`, s.N, s.Text)
}

// Add returns s with a larger N.
func (s State) Add(n int) State {
	s.N += n
	return s
}

// An Oracle gives a workload's result for an argument.
type Oracle func(State) State

// Chain is a line of nodes that each add 1.
func Chain(length int) Oracle {
	return func(s State) State { return s.Add(length) }
}

// Fan is a node that adds 1, many that each add 1 to that, and one that totals them.
func Fan(width int) Oracle {
	return func(s State) State { return State{N: width * (s.N + 2), Text: s.Text} }
}

// Labels name the branches of [Triage]. The i-th adds i+1, so that the result
// shows which one ran.
var Labels = []string{"bug", "feature", "question"}

// Classify stands in for a model, and returns an index into [Labels].
func Classify(n int) int { return n % len(Labels) }

// Triage is a classifier, a guarded branch for each label, and a node that
// passes on the result of the branch that ran.
func Triage(s State) State { return s.Add(Classify(s.N) + 1) }

// Lanes is the number of chains in [Staggered], and the length of each.
const Lanes = 4

// Staggered is parallel chains of nodes that sleep for a [Nap] and add 1, and a
// node that totals them.
func Staggered(s State) State { return State{N: Lanes * (s.N + Lanes), Text: s.Text} }

// Nap is how long a node of [Staggered] sleeps. Each lane is slow at a different
// step, so an engine that moves all lanes in step waits for every slow node.
func Nap(lane, step int) time.Duration {
	if lane == step {
		return 180 * time.Millisecond
	}
	return 20 * time.Millisecond
}

// CriticalPath is the least time that [Staggered] can take.
func CriticalPath() time.Duration {
	var longest time.Duration
	for lane := range Lanes {
		var total time.Duration
		for step := range Lanes {
			total += Nap(lane, step)
		}
		longest = max(longest, total)
	}
	return longest
}
