// Package shell holds the tool with which a model runs a command. It is no
// sandbox, so each call asks a person first.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Name is the tool's.
const Name = "shell"

// AgentVariable is set for each command, so that a program can refuse an agent
// what only a person may do.
const AgentVariable = "MORPHOGEN_AGENT"

const (
	defaultSeconds = 120
	maxOutputBytes = 24 << 10
)

// Signature returns the tool's.
func Signature() organism.Tool {
	return organism.Tool{
		Name: Name, Effect: organism.Write, Confirm: true,
		Description: "Runs a shell command at the top of the project, with no input and no terminal. Whatever it leaves running is ended.",
		Inputs: []organism.Port{
			{Name: "command", Type: organism.Text, Description: "The command line."},
			{
				Name: "seconds", Type: organism.JSON, Optional: true, Schema: value.MustParse(`{"type":"integer","minimum":1,"maximum":3600}`),
				Description: fmt.Sprintf("How long it may take. By default, %d.", defaultSeconds),
			},
		},
		Outputs: []organism.Port{
			{Name: "output", Type: organism.Text, Description: "What it printed. The middle of a long output is left out."},
			{Name: "status", Type: organism.JSON, Description: "Its exit status, or -1 if a signal ended it."},
		},
	}
}

// TimeLimit returns how long a call with these inputs may take.
func TimeLimit(inputs value.Value) time.Duration {
	seconds, _ := inputs.Get("seconds").Int()
	return time.Duration(cmp.Or(seconds, defaultSeconds)) * time.Second
}

// A Shell runs commands in one folder.
type Shell struct {
	Dir     string
	Secrets *secret.Keeper
}

// Execute is the tool's [scheduler.Executor]. A status other than 0 is a result,
// and no error. If the request has a Stream, that gets the output as it comes.
func (s Shell) Execute(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	limit := TimeLimit(r.Data)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %d s", limit/time.Second))
	defer cancel()

	var excerpt command.Excerpt
	var output io.Writer = &excerpt
	if r.Stream != nil {
		watched := &stream{blanked: s.Secrets.Stream(r.Stream)}
		defer watched.end()
		output = io.MultiWriter(output, watched)
	}
	line := command.Command{Shell: r.Data.Get("command").TextOrEmpty(), Dir: s.Dir, Secrets: s.Secrets, Env: map[string]string{AgentVariable: "1"}}
	err := line.Run(ctx, output, output)
	printed, status := excerpt.Text(s.Secrets, maxOutputBytes), 0
	if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && ctx.Err() != nil {
		return scheduler.Answer{}, errors.New(strings.TrimSpace(fmt.Sprintf("the command was ended, since %v\n%s", context.Cause(ctx), printed)))
	} else if exited {
		status = exit.ExitCode()
	} else if err != nil {
		return scheduler.Answer{}, err
	}
	return scheduler.Answer{Output: value.Object().With("output", value.Text(printed)).With("status", value.Int(status))}, nil
}

// A stream passes on the first mebibyte of an output, so that a command that
// floods cannot swamp whoever watches.
type stream struct {
	blanked *secret.Stream
	sent    int
}

const maxStreamed = 1 << 20

func (s *stream) Write(p []byte) (int, error) {
	if s.sent < maxStreamed {
		s.sent += len(p)
		s.blanked.Add(string(p))
	}
	return len(p), nil
}

func (s *stream) end() {
	if s.sent < maxStreamed { // or else what is held back may be half a secret
		s.blanked.Flush()
	}
}
