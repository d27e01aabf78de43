package ours

import (
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func encode(s workload.State) value.Value {
	return value.Object(value.Member{Name: "n", Value: value.Int(s.N)}, value.Member{Name: "text", Value: value.Text(s.Text)})
}

// byState wraps a state as a run's arguments, or a tool's outputs.
func byState(state value.Value) value.Value {
	return value.Object(value.Member{Name: "state", Value: state})
}

// count returns a state's n. A state that lacks one ends in a wrong result.
func count(state value.Value) int {
	n, _ := state.Get("n").Int()
	return int(n)
}

func add(state value.Value, amount int) value.Value {
	return state.With("n", value.Int(count(state)+amount))
}

// result returns the output of a run that completed. It asks for the receipt's
// bytes and digest, so that making them is timed however lazily it is done.
func result(r *receipt.Receipt) (workload.State, error) {
	if r.Outcome != receipt.Complete {
		return workload.State{}, fmt.Errorf("the run ended as %s: %w", r.Outcome, r.Failure)
	}
	if len(r.Bytes()) == 0 || r.Digest.IsZero() {
		return workload.State{}, errors.New("the receipt is not sealed")
	}
	state := r.Outputs.Get("state")
	return workload.State{N: count(state), Text: state.Get("text").TextOrEmpty()}, nil
}
