package tools

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// results are a scripted tool's outputs, by the canonical text of its inputs.
type results map[string]value.Value

func (known results) answer(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	outputs, ok := known[r.Data.String()]
	if !ok {
		return scheduler.Answer{}, organism.Failf(organism.ToolFailed,
			"%s has no scripted result for these inputs; add the key %s", r.Tool.Name, value.Text(r.Data.String()))
	}
	return scheduler.Answer{Output: outputs}, nil
}

// results reads the file that exec names.
func (r *reader) results(file string, exec document.Node) results {
	root := r.open(file, exec)
	r.Object(root)
	known := results{}
	for key, outputs := range root.Members() {
		if key == "$schema" {
			continue
		}
		r.Object(outputs)
		switch inputs, err := value.ParseWrapped([]byte(key), 1); {
		case err != nil:
			r.Add(outputs.KeyProblem("the key is not JSON: %v", err).WithHint(keyHint))
		case inputs.Kind() != value.KindObject:
			r.Add(outputs.KeyProblem("the key is %s, not an object", inputs.Kind()).WithHint(keyHint))
		case !known[inputs.String()].IsZero():
			r.Add(outputs.KeyProblem("another key spells the same inputs").WithHint("remove one of them"))
		default:
			known[inputs.String()] = outputs.Value
		}
	}
	return known
}

const keyHint = "write the inputs by port, as the text of a JSON object"

// open returns the root of a file, which is missing after a problem.
func (r *reader) open(file string, exec document.Node) document.Node {
	if !filepath.IsAbs(file) {
		file = filepath.Join(r.folder, file)
	}
	doc, err := document.Read(file)
	if err == nil {
		r.files = append(r.files, file)
		return doc.Root()
	}
	if problems, ok := errors.AsType[document.Problems](err); ok && problems[0].Line > 0 {
		for _, p := range problems {
			r.Add(p)
		}
	} else {
		r.Add(exec.Problem("cannot read the results: %v", err))
	}
	return document.Node{}
}
