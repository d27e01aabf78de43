// Package tools reads the tools that a user defines: commands, HTTP requests
// and scripted results.
package tools

import (
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Entry is a tool, and the means to call it.
type Entry struct {
	Tool    organism.Tool
	Execute scheduler.Executor
	Source  string // "command", "http", "scripted" or "built in"
	// Probe says what a call would find missing. It runs and sends nothing.
	Probe func() error
}

// ReadFile reads an object from each tool's name to its "signature" and its
// "exec", which is "cmd:" and a shell command or "scripted:" and a file of
// results. Both are relative to the document's folder. Commands get env, and
// files lists the results that were read. The error lists all problems.
func ReadFile(doc *document.Document, k *secret.Keeper, env map[string]string) (entries []Entry, files []string, err error) {
	r := reader{Checker: &document.Checker{Code: string(organism.ParseFailed)}, folder: filepath.Dir(doc.Name), secrets: k}
	r.Object(doc.Root())
	for name, n := range doc.Root().Members() {
		if name == "$schema" || !r.Object(n, "signature", "exec") {
			continue
		}
		r.checkName(name, n)
		r.Require(n, "signature", "exec")
		entry := r.exec(n.Get("exec"), env)
		entry.Tool = organism.ReadTool(name, n.Get("signature"), r.Checker)
		entries = append(entries, entry)
	}
	if err := r.Problems.Err(); err != nil {
		return nil, nil, err
	}
	return entries, r.files, nil
}

type reader struct {
	*document.Checker
	folder  string
	secrets *secret.Keeper
	files   []string
}

// checkName asks a registry now, while its refusal can be given a position.
func (r *reader) checkName(name string, n document.Node) {
	if _, err := new(organism.Registry).With(organism.Tool{Name: name}); err != nil {
		r.Add(n.KeyProblem("%v", err))
	}
}

func (r *reader) exec(n document.Node, env map[string]string) Entry {
	way, target, _ := strings.Cut(r.Text(n), ":")
	target = strings.TrimSpace(target)
	switch {
	case way == "cmd" && target != "":
		p := &program{Command: command.Command{Shell: target, Dir: r.folder, Env: env, Secrets: r.secrets}}
		return p.entry()
	case way == "scripted" && target != "":
		return Entry{Execute: r.results(target, n).answer, Source: "scripted", Probe: func() error { return nil }}
	case n.Value.Kind() == value.KindText:
		r.Add(n.Problem(`expected "cmd:" and a shell command, or "scripted:" and a file`))
	}
	return Entry{}
}
