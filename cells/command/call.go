package command

import (
	"cmp"
	"context"
	"errors"
	"os/exec"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// notYet is the exit status with which a command leaves its gate waiting.
const notYet = 3

// call returns what the command prints, or else what its failure means in the role.
func (c Command) call(ctx context.Context, as role, r *scheduler.Request, input string) ([]byte, error) {
	var tty *terminal
	if as.decides {
		if tty = borrowTerminal(ctx); tty != nil {
			defer tty.giveBack()
			as.timeLimit = 0 // a person may take their time
		}
	}
	ctx, cancel := Limit(ctx, r, cmp.Or(c.Timeout, as.timeLimit))
	defer cancel()

	stdout, stderr := &cappedOutput{onOverflow: cancel}, new(Tail)
	err := c.run(ctx, tty, input, stdout, stderr)
	exit, exited := errors.AsType[*exec.ExitError](err)
	overdue, late := errors.AsType[Overdue](context.Cause(ctx))
	switch {
	case stdout.overflowed:
		return nil, organism.Failf(as.overLimit, "the command's output is %v", value.ErrTooLarge)
	case err == nil:
		return stdout.data, nil
	case as.decides && (late || exited && (exit.ExitCode() == notYet || tty != nil && interrupted(exit))):
		return nil, scheduler.ErrWaiting
	case late:
		return nil, organism.Failf(as.overLimit, "the command %v%s", overdue, introduce(". It said: ", c.Secrets.Tail(stderr.Bytes())))
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, organism.Failf(as.failed, "the command failed (%s)%s",
		c.Secrets.Blank(err.Error()), introduce(": ", cmp.Or(c.Secrets.Tail(stderr.Bytes()), c.Secrets.Tail(stdout.data))))
}

// introduce returns "" if there is nothing to quote.
func introduce(lead, quote string) string {
	if quote == "" {
		return ""
	}
	return lead + quote
}
