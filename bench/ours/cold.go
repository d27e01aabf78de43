package ours

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// ColdTriage does [workload.Triage] with the morphogen command.
func ColdTriage() harness.Contender {
	return harness.Contender{Name: name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		binary, err := rig.Build(ctx, "../cmd/morphogen")
		if err != nil {
			return nil, err
		}
		dir, err := rig.TempDir()
		if err != nil {
			return nil, err
		}
		path := func(name string) string { return filepath.Join(dir, name) }
		err = os.WriteFile(path("triage.json"), triage(exprBranch), 0o600)
		for _, label := range workload.Labels {
			err = errors.Join(err, os.WriteFile(path(label+".json"), fmt.Appendf(nil, `{"route":%q}`, label), 0o600))
		}
		if err != nil {
			return nil, err
		}
		return rig.Cold(ctx, harness.Program{
			Command: func(argument workload.State) []string {
				label := workload.Labels[workload.Classify(argument.N)]
				return []string{
					binary, "run", path("triage.json"), "--arg", "state=" + argument.String(),
					"--responses", path(label + ".json"), "--dir", path("store"), "-o", path("run.receipt.json"),
				}
			},
			Result: func(ctx context.Context, output []byte, _ *harness.Cost) (workload.State, error) {
				return storedResult(ctx, path("store"), output)
			},
		})
	}}
}

// storedResult returns the result in the store's copy of a printed receipt. It
// closes the store again, since an open one would spare the next command work.
func storedResult(ctx context.Context, dir string, printed []byte) (workload.State, error) {
	r, err := receipt.Parse("the command's output", printed)
	if err != nil {
		return workload.State{}, err
	}
	s, err := store.Open(dir)
	if err != nil {
		return workload.State{}, err
	}
	defer s.Close()
	if r, err = s.Receipt(ctx, r.Digest); err != nil {
		return workload.State{}, err
	}
	return result(r)
}
