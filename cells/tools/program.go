package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A program is a tool that runs a command.
type program struct {
	command.Command
	argv      argv      // empty for a shell command
	stdin     *template // nil for the request as JSON
	stdinFile string    // the input whose bytes take the place of stdin
	unset     error
}

// textPort takes the output of a command that prints text.
const textPort = "text"

func (r *toolReader) program(n document.Node, timeout time.Duration) *program {
	p := &program{Command: command.Command{Dir: r.folder, Secrets: r.secrets, Timeout: timeout}}
	if line := n.Get("command"); line.Value.Kind() == value.KindList {
		p.argv = r.argv(line)
	} else {
		p.Shell = r.shell(line)
	}
	p.Env = r.settings(n.Get("env"), "the environment")
	p.unset = r.unset
	if stdin := n.Get("stdin"); !stdin.Missing() {
		p.stdin = new(r.template(stdin))
		if port := r.input(p.stdin.soleInput()); port != nil && port.Type == organism.File && !port.Many {
			p.stdinFile = port.Name
		}
	}
	if r.OneOf(n.Get("stdout"), "json", "text") == "text" {
		p.TextPort = textPort
		if len(r.tool.Outputs) == 0 {
			r.tool.Outputs = []organism.Port{{Name: textPort, Type: organism.Text}}
		} else if len(r.tool.Outputs) > 1 || r.tool.Outputs[0].Name != textPort {
			r.Add(n.Get("outputs").Problem("with stdout: text, the one output is %q", textPort))
		}
	}
	return p
}

func (r *toolReader) shell(n document.Node) string {
	line := r.Text(n)
	switch {
	case n.Value.Kind() == value.KindText && strings.TrimSpace(line) == "":
		r.Add(n.Problem("the command is empty"))
	case r.mentionsInput(line):
		r.Add(n.Problem("an input cannot stand in a shell command").WithHint("write the command as a list of a program and its arguments"))
	}
	return line
}

func (p *program) entry() Entry {
	return Entry{Execute: p.Secrets.Guard(p.call), Source: "command", Probe: func() error { return cmp.Or(p.unset, p.find()) }}
}

func (p *program) call(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
	if p.unset != nil {
		return answer, p.unset
	}
	c := p.Command
	if c.Argv, err = p.argv.fill(r.Data); err != nil {
		return answer, err
	}
	if c.Stdin, err = p.fillStdin(ctx, r); err != nil {
		return answer, err
	}
	return c.Tool(ctx, r)
}

func (p *program) fillStdin(ctx context.Context, r *scheduler.Request) (*string, error) {
	if p.stdin == nil {
		return nil, nil
	}
	if file, err := organism.ReadFileRef(r.Data.Get(p.stdinFile)); err == nil {
		data, err := r.Blobs.Blob(ctx, file.Digest)
		return new(string(data)), err
	}
	text, _ := p.stdin.fill(r.Data) // empty if an input is missing
	return &text, nil
}
