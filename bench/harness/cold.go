package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"

	"github.com/morphogen-go/morphogen/bench/workload"
)

// A Program does one run of a workload in a process of its own.
type Program struct {
	Command func(argument workload.State) []string
	// Result reads the run's result from what the program printed, and may
	// correct its cost. Without it, the output must be the result as JSON.
	Result func(ctx context.Context, output []byte, cost *Cost) (workload.State, error)
}

// Cold times a new process for each run, from its start to its exit.
func (r *Rig) Cold(ctx context.Context, p Program) (Sampler, error) {
	stopwatch, err := r.Build(ctx, "harness/stopwatch")
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, cases []workload.Case) (total Cost, _ error) {
		for _, c := range cases {
			cost, err := p.run(ctx, stopwatch, c)
			if err != nil {
				return Cost{}, err
			}
			total.Elapsed += cost.Elapsed
			total.PeakRSS = max(total.PeakRSS, cost.PeakRSS)
		}
		return total, nil
	}, nil
}

func (p Program) run(ctx context.Context, stopwatch string, c workload.Case) (Cost, error) {
	printed, err := Output(exec.CommandContext(ctx, stopwatch, p.Command(c.Argument)...))
	if err != nil {
		return Cost{}, err
	}
	reading, output, _ := bytes.Cut(printed, []byte("\n"))
	var cost Cost
	if _, err := fmt.Sscan(string(reading), (*int64)(&cost.Elapsed), &cost.PeakRSS); err != nil {
		return Cost{}, fmt.Errorf("reading the stopwatch: %w", err)
	}
	var got workload.State
	if p.Result != nil {
		got, err = p.Result(ctx, output, &cost)
	} else {
		err = json.Unmarshal(output, &got)
	}
	if err != nil {
		return Cost{}, err
	}
	return cost, c.Check(got)
}
