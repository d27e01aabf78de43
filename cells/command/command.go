// Package command answers models, gates and tools with shell commands.
//
// A command reads one JSON value on its standard input and prints one on its
// standard output. No part of a request reaches its command line or its
// environment. The processes that it starts end with it.
package command

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"github.com/morphogen-go/morphogen/cells/internal/decision"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Command is a shell command. Each of its methods is a [scheduler.Executor].
type Command struct {
	Name  string // of the executor, as receipts record it
	Shell string // for sh -c, or cmd /C on Windows
	Dir   string // where it runs; the working folder if empty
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
		timeLimit: 30 * time.Second,
		failed:    organism.ToolFailed, overLimit: organism.BudgetExhausted, unparseable: organism.ToolFailed,
	}
)

// Model gives the command the request, and takes what it prints as the answer.
func (c Command) Model(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	reply, err := c.ask(ctx, asModel, r.Cell, r.Body)
	return scheduler.Answer{Output: reply, Executor: c.Name}, err
}

// Gate is like [Command.Model], but the decision may come with a note, and
// exit status 3 or the default time limit leaves the gate waiting. If there is
// a terminal, the command may ask through /dev/tty, and take its time.
func (c Command) Gate(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	reply, err := c.ask(ctx, asGate, r.Cell, r.Body)
	answer := decision.Read(r.Cell.Model.Output, reply)
	answer.Executor = c.Name
	return answer, err
}

// Tool gives the command {idempotencyKey, inputs, requestDigest}, and takes
// what it prints as the outputs by port.
func (c Command) Tool(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	reply, err := c.ask(ctx, asTool, r.Cell, value.Object(
		value.Member{Name: "idempotencyKey", Value: value.Text(r.IdempotencyKey)},
		value.Member{Name: "inputs", Value: r.Data},
		value.Member{Name: "requestDigest", Value: value.Text(r.Body.Digest().String())}))
	return scheduler.Answer{Output: reply}, err
}

// notYet is the exit status with which a command leaves its gate waiting.
const notYet = 3

// terminal holds a token while a command may be asking the person there.
var terminal = make(chan struct{}, 1)

func hasTerminal() bool {
	tty, err := os.Open("/dev/tty")
	return err == nil && tty.Close() == nil
}

var errTimeLimit = errors.New("the time limit has passed")

func (c Command) ask(ctx context.Context, as role, cell *organism.Cell, input value.Value) (value.Value, error) {
	attended := as.decides && hasTerminal()
	if attended {
		select {
		case terminal <- struct{}{}:
			defer func() { <-terminal }()
		case <-ctx.Done():
			return value.Value{}, ctx.Err()
		}
	}
	if cell.Timeout == 0 && !attended {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, as.timeLimit, errTimeLimit)
		defer cancel()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	stdout, stderr := &cappedOutput{onOverflow: stop}, newErrorTail()
	status, err := c.run(ctx, attended, input.String(), stdout, stderr)
	switch {
	case stdout.overflowed:
		err = organism.Failf(as.overLimit, "the command's output is %v", value.ErrTooLarge)
	case err == nil:
		return as.parse(stdout.data)
	case as.decides && (status == notYet || errors.Is(context.Cause(ctx), errTimeLimit)):
		err = scheduler.ErrWaiting
	case errors.Is(context.Cause(ctx), errTimeLimit):
		err = organism.Failf(as.overLimit, "the command gave no answer in %v s; allow it more with the cell's budget.maxEffectMs", as.timeLimit.Seconds())
	case ctx.Err() != nil:
		err = ctx.Err()
	default:
		err = organism.Failf(as.failed, "the command failed (%v)%s", err, stderr.suffix())
	}
	return value.Value{}, err
}

func (as role) parse(stdout []byte) (value.Value, error) {
	const hint = "print one JSON value, with text in double quotes"
	var reply value.Value
	text, err := document.Decode(stdout)
	if err == nil {
		if len(bytes.TrimSpace(text)) == 0 {
			return reply, organism.Failf(as.unparseable, "the command printed nothing; %s", hint)
		}
		reply, err = value.Parse(text)
	}
	if err != nil {
		return reply, organism.Failf(as.unparseable, "the command's output is not valid JSON: %s; %s", environmentSecrets().blank(err.Error()), hint)
	}
	return reply, nil
}
