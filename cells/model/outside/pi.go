package outside

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

//go:embed pi_extension.js
var piExtension []byte

const installPi = `install it with "npm install -g @earendil-works/pi-coding-agent"`

// Pi is the pi coding agent, as found on the PATH. It brings its providers and
// logins, and runs with no tool of its own.
type Pi struct {
	Model   string // as pi's --model takes it; pi's own default if empty
	Secrets *secret.Keeper
}

func (Pi) probe(context.Context) error {
	if _, err := exec.LookPath("pi"); err != nil {
		return cannotStart("pi is not on the PATH; %s", installPi)
	}
	return nil
}

// open starts pi in a folder of its own. In the work tree it would obey a
// .pi/settings.json, which a model may have written.
func (p Pi) open(b *brief) (session, error) {
	dir, err := os.MkdirTemp("", "morphogen-pi-")
	if err != nil {
		return nil, err
	}
	s := &piSession{Pi: p, dir: dir}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "extension.js"), piExtension, 0o600),
		os.WriteFile(filepath.Join(dir, "cell.json"), describeCell(b), 0o600),
	); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if s.child, err = (command.Command{Argv: p.commandLine(b), Dir: dir, Env: wholeEnvironment(), Secrets: p.Secrets}).Open(); err != nil {
		_ = os.RemoveAll(dir) // the first error is the one to tell
		return nil, cannotStart("pi could not be started (%v); %s", err, installPi)
	}
	s.commands, s.lines = json.NewEncoder(s.child.Stdin), bufio.NewScanner(s.child.Stdout)
	s.lines.Buffer(nil, maxLineBytes)
	return s, nil
}

func (p Pi) commandLine(b *brief) []string {
	argv := []string{
		"pi", "--mode", "rpc", "--offline", "--no-session", "--no-builtin-tools", "--no-extensions", "--no-skills",
		"--no-prompt-templates", "--no-themes", "--no-context-files", "--extension", "./extension.js",
	}
	if p.Model != "" {
		argv = append(argv, "--model", p.Model)
	}
	if effort := b.Params.ReasoningEffort; effort != "" {
		argv = append(argv, "--thinking", cmp.Or(map[string]string{"none": "off", "max": "xhigh"}[effort], effort))
	}
	return argv
}

// wholeEnvironment hands pi the providers' keys, which other children do not get.
// It needs them, and has no tool with which a model could read them.
func wholeEnvironment() map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		if name, setting, _ := strings.Cut(pair, "="); name != "" {
			env[name] = setting
		}
	}
	return env
}

// describeCell returns the Cell of pi_extension.js.
func describeCell(b *brief) []byte {
	tools := make([]value.Value, len(b.Tools))
	for i, tool := range b.Tools {
		tools[i] = value.Object().With("name", value.Text(tool.Name)).With("description", value.Text(tool.Description)).
			With("schema", value.Text(string(tool.Schema))) // as text, to keep its order
	}
	system := cmp.Or(b.System, "You are one step of a workflow. Nobody is there to answer questions.")
	return []byte(value.Object().With("system", value.Text(system)).With("tools", value.List(tools...)).String())
}
