package tools

import (
	"cmp"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
)

const maxTimeout = 24 * time.Hour

var (
	commandKeys = []string{"env", "stdin", "stdout"}
	toolKeys    = slices.Concat(organism.SignatureKeys(), []string{"timeoutMs", "command", "http"}, commandKeys)
)

// ReadConfig reads the tools of a morphogen.yaml in dir, and adds its problems
// to check. A variable that is not set is none: it fails the calls and the
// probe of the tool that needs it.
func ReadConfig(n document.Node, dir string, k *secret.Keeper, check *document.Checker) []Entry {
	r := reader{Checker: check, folder: dir, secrets: k}
	r.Object(n)
	var entries []Entry
	for name, n := range n.Members() {
		if !r.Object(n, toolKeys...) {
			continue
		}
		r.checkName(name, n)
		t := toolReader{reader: &r, tool: r.signature(name, n)}
		timeout := time.Duration(r.Int(n.Get("timeoutMs"), 1, maxTimeout.Milliseconds())) * time.Millisecond
		timeout = cmp.Or(timeout, command.ToolTimeout)

		var entry Entry
		switch isCommand, isHTTP := !n.Get("command").Missing(), !n.Get("http").Missing(); {
		case isCommand == isHTTP:
			r.Add(n.KeyProblem(`a tool has either "command" or "http"`))
			continue
		case isCommand:
			entry = t.program(n, timeout).entry()
		default:
			entry = t.endpoint(n, timeout).entry()
		}
		entry.Tool = t.tool
		entries = append(entries, entry)
	}
	return entries
}

// signature reads the keys that [organism.ReadTool] knows, and overlooks its
// complaints about the others.
func (r *reader) signature(name string, n document.Node) organism.Tool {
	var all, aboutKeys document.Checker
	tool := organism.ReadTool(name, n, &all)
	aboutKeys.Object(n, organism.SignatureKeys()...)
	for _, problem := range all.Problems {
		if !slices.Contains(aboutKeys.Problems, problem) {
			r.Add(problem)
		}
	}
	return tool
}

// A toolReader reads how one tool is called.
type toolReader struct {
	*reader
	tool  organism.Tool
	unset error // about the first variable that could not be filled in
}

func (r *toolReader) expand(text string) string {
	expanded, err := r.secrets.Expand(text)
	r.unset = cmp.Or(r.unset, err)
	return expanded
}

// settings reads environment variables or headers, where no input may stand.
func (r *toolReader) settings(n document.Node, what string) map[string]string {
	r.Object(n)
	settings := map[string]string{}
	for name, setting := range n.Members() {
		text := r.Text(setting)
		if r.mentionsInput(name + text) {
			r.Add(setting.Problem("an input cannot stand in %s", what))
		}
		settings[name] = r.expand(text)
	}
	return settings
}
