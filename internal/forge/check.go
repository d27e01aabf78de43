package forge

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// The bytes of a text that reach a model.
const (
	maxPatch    = 48 << 10
	maxEvidence = 12 << 10
	maxPassed   = 1 << 10 // of a check that passed
)

type checkRequest struct {
	Commands []string `json:"commands"`
}

type checkResult struct {
	Passed  bool                   `json:"passed"`
	Results []pipeline.CheckResult `json:"results"`
}

// check runs commands until one fails, on a copy of what git sees of the tree.
// So a file that git ignores, and that no merge would carry, cannot make them pass.
func (t tree) check(ctx context.Context, in checkRequest) (out checkResult, err error) {
	if len(in.Commands) == 0 {
		return out, errors.New("there is no command to run")
	}
	target := t.checkCopy()
	if err := t.copyTo(ctx, target); err != nil {
		return out, err
	}
	for _, line := range in.Commands {
		var output command.Excerpt
		failure := t.repo.run(ctx, command.Command{Shell: line, Dir: target.dir()}, &output, &output)
		result := pipeline.CheckResult{Command: line, Passed: true, Status: "exit status 0", Output: output.Text(t.repo.Secrets, maxPassed)}
		if failure != nil {
			result.Passed, result.Status, result.Output = false, failure.Error(), output.Text(t.repo.Secrets, maxEvidence)
		}
		if out.Passed, out.Results = result.Passed, append(out.Results, result); !out.Passed {
			break
		}
	}
	return out, ctx.Err()
}

// copyTo keeps what earlier checks have installed and built in target, unless
// a crash or a check has left that tree broken.
func (t tree) copyTo(ctx context.Context, target tree) error {
	files, err := t.snapshot(ctx)
	if err != nil {
		return err
	}
	head, err := t.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(target.dir(), ".git")); err != nil || target.restore(ctx, files) != nil {
		if err := target.create(ctx, head, files); err != nil {
			return err
		}
	}
	return target.giveStandIn(ctx, head)
}
