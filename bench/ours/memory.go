// Package ours does the workloads with Morphogen, through its public API. Every
// run ends with its receipt's bytes and digest.
package ours

import (
	"context"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism"
)

const name = "Morphogen"

// Chain does [workload.Chain] in memory.
func Chain(kind Kind, length int) harness.Contender {
	return inMemory(kind.name, chain(kind, length))
}

// Fan does [workload.Fan] in memory.
func Fan(kind Kind, width int) harness.Contender {
	return inMemory(kind.name, fan(kind, width))
}

// Triage does [workload.Triage] in memory.
func Triage() harness.Contender {
	return inMemory(name, triage(fnBranch))
}

// Compile parses, checks, seals and compiles a chain from its JSON text.
func Compile(kind Kind, length int) harness.Contender {
	return harness.Contender{Name: kind.name, SetUp: func(context.Context, *harness.Rig) (harness.Sampler, error) {
		manifest := chain(kind, length)
		return harness.Compiling(func(context.Context) (harness.Run, error) {
			o, err := morphogen.Parse(manifest, callables...)
			return runner(o), err
		}), nil
	}}
}

func inMemory(name string, manifest []byte) harness.Contender {
	return harness.Contender{Name: name, SetUp: func(context.Context, *harness.Rig) (harness.Sampler, error) {
		o, err := morphogen.Parse(manifest, callables...)
		return harness.InTurn(runner(o)), err
	}}
}

func runner(o *organism.Organism) harness.Run {
	return func(ctx context.Context, argument workload.State) (workload.State, error) {
		r, err := morphogen.Run(ctx, o, byState(encode(argument)), morphogen.Host{Model: classify})
		if err != nil {
			return workload.State{}, err
		}
		return result(r)
	}
}
