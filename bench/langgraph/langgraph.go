// Package langgraph does the workloads with LangGraph JS, through the scripts
// in its folder.
package langgraph

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

const (
	name   = "LangGraph"
	folder = "langgraph"
)

// Chain does [workload.Chain].
func Chain(length int) harness.Contender { return warm("chain", length) }

// Fan does [workload.Fan].
func Fan(width int) harness.Contender { return warm("fan", width) }

// Triage does [workload.Triage].
func Triage() harness.Contender { return warm("triage", workload.Labels) }

// Compile builds and compiles a chain.
func Compile(length int) harness.Contender { return warm("compile", length) }

// Staggered does [workload.Staggered].
func Staggered() harness.Contender {
	naps := make([][]int64, workload.Lanes)
	for lane := range naps {
		for step := range workload.Lanes {
			naps[lane] = append(naps[lane], workload.Nap(lane, step).Milliseconds())
		}
	}
	return warm("staggered", naps)
}

// ColdTriage does [workload.Triage] in a script that does nothing else.
func ColdTriage() harness.Contender {
	return harness.Contender{Name: name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		labels, err := json.Marshal(workload.Labels)
		if err != nil {
			return nil, err
		}
		if err := prepare(ctx); err != nil {
			return nil, err
		}
		return rig.Cold(ctx, harness.Program{Command: func(argument workload.State) []string {
			return []string{"node", filepath.Join(folder, "triage.js"), string(labels), argument.String()}
		}})
	}}
}

// warm keeps one process for a whole race, so that its JIT compiler's work lasts.
func warm[Shape int | []string | [][]int64](graph string, shape Shape) harness.Contender {
	return harness.Contender{Name: name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		shapeJSON, err := json.Marshal(shape)
		if err != nil {
			return nil, err
		}
		if err := prepare(ctx); err != nil {
			return nil, err
		}
		node := exec.CommandContext(ctx, "node", filepath.Join(folder, "sampler.js"), graph, string(shapeJSON))
		node.Stderr = os.Stderr
		requests, err := node.StdinPipe()
		if err != nil {
			return nil, err
		}
		replies, err := node.StdoutPipe()
		if err != nil {
			return nil, err
		}
		if err := node.Start(); err != nil {
			return nil, err
		}
		rig.Defer(func() error {
			requests.Close()
			return node.Wait()
		})
		return script{json.NewEncoder(requests), json.NewDecoder(replies)}.sample, nil
	}}
}

// A script is a running sampler.js.
type script struct {
	requests *json.Encoder
	replies  *json.Decoder
}

func (s script) sample(_ context.Context, cases []workload.Case) (harness.Cost, error) {
	arguments := make([]workload.State, len(cases))
	for i, c := range cases {
		arguments[i] = c.Argument
	}
	if err := s.requests.Encode(arguments); err != nil {
		return harness.Cost{}, fmt.Errorf("writing to node: %w", err)
	}
	var reply struct {
		Elapsed time.Duration    `json:"elapsedNs"`
		Results []workload.State `json:"results"` // of the last cases, or of all
	}
	if err := s.replies.Decode(&reply); err != nil {
		return harness.Cost{}, fmt.Errorf("reading from node: %w", err)
	}
	if len(reply.Results) == 0 || len(reply.Results) > len(cases) {
		return harness.Cost{}, fmt.Errorf("%d results for %d cases", len(reply.Results), len(cases))
	}
	for i, c := range cases[len(cases)-len(reply.Results):] {
		if err := c.Check(reply.Results[i]); err != nil {
			return harness.Cost{}, err
		}
	}
	return harness.Cost{Elapsed: reply.Elapsed}, nil
}
