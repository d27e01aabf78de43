package main

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// ideal is a bar that is worked out, not measured: the least that a run can take.
func ideal(name string, each time.Duration) harness.Contender {
	return harness.Contender{Name: name, SetUp: func(context.Context, *harness.Rig) (harness.Sampler, error) {
		return func(_ context.Context, cases []workload.Case) (harness.Cost, error) {
			return harness.Cost{Elapsed: each * time.Duration(len(cases))}, nil
		}, nil
	}}
}

// scaledUp is the bar that a smaller workload sets: its time, multiplied by how
// much smaller it is. Its results are checked against its own oracle.
func scaledUp(small harness.Contender, oracle workload.Oracle, factor int) harness.Contender {
	return harness.Contender{Name: small.Name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		sample, err := small.SetUp(ctx, rig)
		return func(ctx context.Context, cases []workload.Case) (harness.Cost, error) {
			for i, c := range cases {
				cases[i].Want = oracle(c.Argument)
			}
			cost, err := sample(ctx, cases)
			cost.Elapsed *= time.Duration(factor)
			return cost, err
		}, err
	}}
}
