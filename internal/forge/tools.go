package forge

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// maxResultBytes leaves room for the list of a very large change.
const maxResultBytes = 4 << 20

// Tools returns all that the pipeline's manifests call, the workspace's tools
// included. Those of a nil Repo serve only as signatures.
func (r *Repo) Tools() []tools.Entry {
	type ports = []organism.Port
	text := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.Text} }
	json := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.JSON} }
	optional := func(p organism.Port) organism.Port { p.Optional = true; return p }
	entry := func(execute scheduler.Executor, tool organism.Tool) tools.Entry {
		tool.Effect, tool.MaxOutputBytes = cmp.Or(tool.Effect, organism.Idempotent), maxResultBytes
		return tools.Entry{Tool: tool, Execute: execute, Source: "built in", Probe: func() error { return nil }}
	}
	return append(workspace.Tools(r.Locate),
		entry(typed(r.checkoutTool), organism.Tool{
			Name: "pipeline.checkout", Description: "Makes a work tree of a commit, with any others merged into it, or the change of one applied.",
			Inputs:  ports{text("commit"), optional(json("merge")), optional(text("pick"))},
			Outputs: ports{optional(text("tree")), optional(text("commit")), optional(text("conflict"))},
		}),
		entry(inTree(r, tree.commit), organism.Tool{
			Name: "pipeline.commit", Description: "Commits all that has changed in a work tree, through the project's hooks.",
			Inputs:  ports{text("tree"), text("parent"), text("message")},
			Outputs: ports{json("changes"), text("patch"), optional(text("commit")), optional(text("refusal"))},
		}),
		entry(inTree(r, tree.check), organism.Tool{
			Name: "pipeline.check", Effect: organism.Read,
			Description: "Runs the project's approved checks on a copy of the files as they now stand, and stops at the first that fails.",
			Inputs:      ports{text("tree"), json("commands")}, Outputs: ports{json("passed"), json("results")},
		}),
		entry(inTree(r, tree.stamp), organism.Tool{
			Name: "pipeline.stamp", Description: "Writes a version and its changelog into a work tree.",
			Inputs:  ports{text("tree"), text("version"), text("changelog"), json("edits")},
			Outputs: ports{optional(text("tree")), optional(text("problem"))},
		}),
		entry(typed(r.discardTool), organism.Tool{
			Name: "pipeline.discard", Description: "Removes a work tree.", Inputs: ports{text("tree")},
		}),
		entry(typed(r.diffTool), organism.Tool{
			Name: "pipeline.diff", Effect: organism.Read, Description: "Compares two commits.",
			Inputs: ports{text("base"), text("commit")}, Outputs: ports{json("changes"), text("patch")},
		}),
		entry(typed(r.branchTool), organism.Tool{
			Name: "pipeline.branch", Description: "Points the pipeline's branch at a commit.",
			Inputs: ports{text("name"), text("commit")}, Outputs: ports{text("commit")},
		}))
}

// typed makes a tool of a function whose structs hold the ports.
func typed[In, Out any](call func(context.Context, *scheduler.Request, In) (Out, error)) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
		in, err := value.To[In](r.Data)
		if err != nil {
			return answer, err
		}
		out, err := call(ctx, r, in)
		if err == nil {
			answer.Output, err = value.From(out)
		}
		return answer, err
	}
}

// inTree is [typed] for a function of the tree that the input "tree" names.
func inTree[In, Out any](repo *Repo, call func(tree, context.Context, In) (Out, error)) scheduler.Executor {
	return typed(func(ctx context.Context, r *scheduler.Request, in In) (out Out, err error) {
		t, err := repo.tree(r.Data.Get("tree").TextOrEmpty())
		if err != nil {
			return out, err
		}
		if _, err := os.Stat(t.dir()); errors.Is(err, fs.ErrNotExist) {
			return out, errors.New(`its work tree has been deleted; if the pipeline cannot go on, "morphogen pipeline reset PHASE" makes new ones`)
		}
		return call(t, ctx, in)
	})
}

func (r *Repo) checkoutTool(ctx context.Context, request *scheduler.Request, in checkoutRequest) (checkoutResult, error) {
	return tree{r, newTreeName(request.IdempotencyKey)}.checkout(ctx, in)
}

func (r *Repo) discardTool(_ context.Context, request *scheduler.Request, _ struct{}) (struct{}, error) {
	t, err := r.tree(request.Data.Get("tree").TextOrEmpty())
	if err == nil {
		t.discard()
	}
	return struct{}{}, err
}

type diffRequest struct {
	Base   commitID `json:"base"`
	Commit commitID `json:"commit"`
}

func (r *Repo) diffTool(ctx context.Context, _ *scheduler.Request, in diffRequest) (diffResult, error) {
	return r.diff(ctx, string(in.Base), string(in.Commit))
}

type branch struct {
	Name   string   `json:"name,omitzero"`
	Commit commitID `json:"commit"`
}

func (r *Repo) branchTool(ctx context.Context, _ *scheduler.Request, in branch) (branch, error) {
	return branch{Commit: in.Commit}, r.moveBranch(ctx, in.Name, string(in.Commit))
}
