// Package command answers models, gates and tools with commands.
//
// A command reads one JSON value on its standard input and prints one on its
// standard output. No part of a request reaches its command line or its
// environment. The processes that it starts end with it.
package command

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/cells/internal/decision"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Command is a shell command or a program. Each of its methods is a
// [scheduler.Executor].
type Command struct {
	Name    string            // of the executor, as receipts record it
	Shell   string            // for sh -c, or cmd /C on Windows
	Argv    []string          // in place of Shell, a program and its arguments
	Dir     string            // where it runs; the working folder if empty
	Env     map[string]string // added to what Secrets leaves of the environment
	Secrets *secret.Keeper    // one over our own environment if nil
	Timeout time.Duration     // replaces the default for a cell that sets none

	// These two suit a tool to a program that knows nothing of us.
	Stdin    *string // what it reads, in place of the JSON
	TextPort string  // the output that takes what it prints, as text
}

// A role is the part that a command plays in a run.
type role struct {
	timeLimit time.Duration // for a cell that sets none
	// decides marks the command of a gate. It may leave the gate waiting, and may
	// ask the person at the terminal.
	decides bool

	failed, overLimit, unparseable organism.Code
}

var (
	asModel = role{
		timeLimit: 120 * time.Second,
		failed:    organism.EffectFailed, overLimit: organism.EffectFailed, unparseable: organism.EffectUnparseable,
	}
	asGate = role{
		timeLimit: 120 * time.Second, decides: true,
		failed: organism.EffectFailed, overLimit: organism.EffectFailed, unparseable: organism.EffectUnparseable,
	}
	asTool = role{
		timeLimit: ToolTimeout,
		failed:    organism.ToolFailed, overLimit: organism.BudgetExhausted, unparseable: organism.ToolFailed,
	}
)

// Model gives the command the request, and takes what it prints as the answer.
func (c Command) Model(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	reply, err := c.ask(ctx, asModel, r)
	return scheduler.Answer{Output: reply, Executor: c.Name}, err
}

// Gate is like [Command.Model], but the decision may come with a note, and
// exit status 3 or the default time limit leaves the gate waiting. If we have
// a terminal, the command may ask through /dev/tty and take its time, and
// Ctrl-C there leaves the gate waiting too.
func (c Command) Gate(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	reply, err := c.ask(ctx, asGate, r)
	answer := decision.Read(r.Question.Output, reply)
	answer.Executor = c.Name
	return answer, err
}

// Tool gives the command {idempotencyKey, inputs, requestDigest}, and takes
// what it prints as the outputs by port.
func (c Command) Tool(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	input := value.Object(
		value.Member{Name: "idempotencyKey", Value: value.Text(r.IdempotencyKey)},
		value.Member{Name: "inputs", Value: r.Data},
		value.Member{Name: "requestDigest", Value: value.Text(r.Body.Digest().String())}).String()
	if c.Stdin != nil {
		input = *c.Stdin
	}
	stdout, err := c.call(ctx, asTool, r, input)
	var outputs value.Value
	switch {
	case err != nil:
	case c.TextPort != "":
		outputs, err = c.readText(stdout)
	default:
		outputs, err = c.readJSON(asTool, stdout)
	}
	return scheduler.Answer{Output: outputs}, err
}

func (c Command) ask(ctx context.Context, as role, r *scheduler.Request) (value.Value, error) {
	stdout, err := c.call(ctx, as, r, r.Body.String())
	if err != nil {
		return value.Value{}, err
	}
	return c.readJSON(as, stdout)
}
