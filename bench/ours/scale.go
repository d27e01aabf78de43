package ours

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// FromFile does [workload.Chain] from a manifest's file to the receipt, in a new
// process. The input is one of the cells.
func FromFile(cells int) harness.Contender {
	name := fmt.Sprintf("%s (%d cells)", name, cells)
	return harness.Contender{Name: name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		binary, err := rig.Build(ctx, "ours/fromfile")
		if err != nil {
			return nil, err
		}
		manifest := filepath.Join(filepath.Dir(binary), "chain.json")
		if err := os.WriteFile(manifest, chain(Fn, cells-1), 0o600); err != nil {
			return nil, err
		}
		return rig.Cold(ctx, harness.Program{
			Command: func(argument workload.State) []string {
				return []string{binary, manifest, argument.String()}
			},
			Result: func(_ context.Context, output []byte, cost *harness.Cost) (workload.State, error) {
				var timed TimedResult
				err := json.Unmarshal(output, &timed)
				cost.Elapsed = timed.Elapsed
				return timed.Result, err
			},
		})
	}}
}

// TimedResult is what the process of [FromFile] prints. It times itself, because
// counting its start-up would make a small manifest look dear by the cell.
type TimedResult struct {
	Result  workload.State
	Elapsed time.Duration
}

// RunFile loads and runs a manifest.
func RunFile(ctx context.Context, path string, argument workload.State) (TimedResult, error) {
	// What a process pays only once would make a small manifest look dear by the cell.
	small, err := morphogen.Parse(chain(Fn, 10), callables...)
	if err == nil {
		_, err = runner(small)(ctx, argument)
	}
	if err != nil {
		return TimedResult{}, err
	}
	start := time.Now()
	o, err := morphogen.Load(path, callables...)
	if err != nil {
		return TimedResult{}, err
	}
	got, err := runner(o)(ctx, argument)
	return TimedResult{Result: got, Elapsed: time.Since(start)}, err
}
