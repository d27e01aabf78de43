// Package tools reads a file of host tools: an object from each tool's name to
// its "signature" and its "exec", which is "cmd:" and a shell command or
// "scripted:" and a file of results. Both are relative to the file's folder.
package tools

import (
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Read returns the signatures for a registry and the executors for a host. Its
// error lists all the problems of the file, and of those that it names.
func Read(doc *document.Document) (signatures []organism.Callable, executors map[string]scheduler.Executor, err error) {
	r := reader{Checker: document.Checker{Code: string(organism.ParseFailed)}, folder: filepath.Dir(doc.Name)}
	executors = map[string]scheduler.Executor{}
	r.Object(doc.Root())
	for name, n := range doc.Root().Members() {
		if name == "$schema" || !r.Object(n, "signature", "exec") {
			continue
		}
		r.checkName(name, n)
		r.Require(n, "signature", "exec")
		signatures = append(signatures, organism.ReadTool(name, n.Get("signature"), &r.Checker))
		executors[name] = r.executor(n.Get("exec"))
	}
	if err := r.Problems.Err(); err != nil {
		return nil, nil, err
	}
	return signatures, executors, nil
}

type reader struct {
	document.Checker
	folder string
}

// checkName asks a registry now, while its refusal can be given a position.
func (r *reader) checkName(name string, n document.Node) {
	if _, err := new(organism.Registry).With(organism.Tool{Name: name}); err != nil {
		r.Add(n.KeyProblem("%v", err))
	}
}

// executor returns nil for an exec that is missing or has a problem.
func (r *reader) executor(exec document.Node) scheduler.Executor {
	way, target, _ := strings.Cut(r.Text(exec), ":")
	target = strings.TrimSpace(target)
	switch {
	case way == "cmd" && target != "":
		return command.Command{Shell: target, Dir: r.folder}.Tool
	case way == "scripted" && target != "":
		return r.results(target, exec).answer
	case exec.Value.Kind() == value.KindText:
		r.Add(exec.Problem(`expected "cmd:" and a shell command, or "scripted:" and a file`))
	}
	return nil
}
