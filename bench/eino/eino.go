// Package eino does the workloads with Eino's graphs, on plain Go structs and
// with no callbacks or checkpoints.
package eino

import (
	"context"

	"github.com/cloudwego/eino/compose"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// A Mode is one of Eino's two schedulers.
type Mode struct {
	name    string
	trigger compose.NodeTriggerMode
}

var (
	// Pregel runs a graph in supersteps.
	Pregel = Mode{"Eino Pregel", compose.AnyPredecessor}
	// DAG starts a node as soon as all before it have ended.
	DAG = Mode{"Eino DAG", compose.AllPredecessor}
)

// Chain does [workload.Chain].
func (m Mode) Chain(length int) harness.Contender {
	return m.running(func() *draft { return chain(length) })
}

// Fan does [workload.Fan].
func (m Mode) Fan(width int) harness.Contender {
	return m.running(func() *draft { return fan(width) })
}

// Triage does [workload.Triage].
func (m Mode) Triage() harness.Contender { return m.running(triage) }

// Staggered does [workload.Staggered].
func (m Mode) Staggered() harness.Contender { return m.running(staggered) }

// Compile builds and compiles a chain.
func (m Mode) Compile(length int) harness.Contender {
	return harness.Contender{Name: m.name, SetUp: func(context.Context, *harness.Rig) (harness.Sampler, error) {
		return harness.Compiling(func(ctx context.Context) (harness.Run, error) {
			return chain(length).compile(ctx, m)
		}), nil
	}}
}

func (m Mode) running(build func() *draft) harness.Contender {
	return harness.Contender{Name: m.name, SetUp: func(ctx context.Context, _ *harness.Rig) (harness.Sampler, error) {
		run, err := build().compile(ctx, m)
		return harness.InTurn(run), err
	}}
}

// ColdTriage does [workload.Triage] in a program that does nothing else.
func ColdTriage() harness.Contender {
	return harness.Contender{Name: "bare Eino", SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		binary, err := rig.Build(ctx, "eino/triage")
		if err != nil {
			return nil, err
		}
		return rig.Cold(ctx, harness.Program{Command: func(argument workload.State) []string {
			return []string{binary, argument.String()}
		}})
	}}
}

// TriageOnce is the work of the program that [ColdTriage] runs.
func TriageOnce(ctx context.Context, argument workload.State) (workload.State, error) {
	run, err := triage().compile(ctx, Pregel)
	if err != nil {
		return workload.State{}, err
	}
	return run(ctx, argument)
}
