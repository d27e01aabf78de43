package ours

import (
	"context"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

var (
	statePort = morphogen.Port{Name: "state", Type: organism.JSON}
	labelPort = morphogen.Port{Name: "label", Type: organism.Text}
)

// callables are the fns and tools that the manifests name. The intent of a write
// must be on disk before it is called.
var callables = []organism.Callable{
	adder("step", 1, statePort),
	adder(workload.Labels[0], 1, labelPort, statePort),
	adder(workload.Labels[1], 2, labelPort, statePort),
	adder(workload.Labels[2], 3, labelPort, statePort),
	morphogen.Fn{Name: "total", Inputs: []morphogen.Port{{Name: "states", Type: organism.JSON, Many: true}}, Run: total},
	morphogen.Tool{Name: "write", Effect: organism.Write, Inputs: []morphogen.Port{statePort}, Outputs: []morphogen.Port{statePort}},
	napper(organism.Read),
	napper(organism.Write),
}

var tools = map[string]morphogen.Executor{"write": answerWrite, "nap-read": answerNap, "nap-write": answerNap}

func napper(effect organism.Effect) morphogen.Tool {
	return morphogen.Tool{
		Name: "nap-" + string(effect), Effect: effect,
		Inputs: []morphogen.Port{{Name: "ns", Type: organism.JSON}, statePort}, Outputs: []morphogen.Port{statePort},
	}
}

func adder(name string, amount int, inputs ...morphogen.Port) morphogen.Fn {
	return morphogen.Fn{Name: name, Inputs: inputs, Run: func(in morphogen.Inputs) (value.Value, error) {
		return add(in.Get("state"), amount), nil
	}}
}

func total(in morphogen.Inputs) (value.Value, error) {
	states, sum := in.Get("states"), 0
	for state := range states.Items() {
		sum += count(state)
	}
	return states.Index(0).With("n", value.Int(sum)), nil
}

func answerWrite(_ context.Context, r *morphogen.Request) (morphogen.Answer, error) {
	return morphogen.Answer{Output: byState(add(r.Data.Get("state"), 1))}, nil
}

func answerNap(ctx context.Context, r *morphogen.Request) (morphogen.Answer, error) {
	ns, _ := r.Data.Get("ns").Int()
	time.Sleep(time.Duration(ns))
	return answerWrite(ctx, r)
}

// labels are what the stub may answer.
var labels = slices.Collect(value.Texts(workload.Labels).Items())

func classify(_ context.Context, r *morphogen.Request) (morphogen.Answer, error) {
	n := count(r.Inputs.Get("state"))
	return morphogen.Answer{Output: labels[workload.Classify(n)]}, nil
}
