package command

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Start starts cmd in a group of processes that dies when kill is called, or
// when we do. The caller still waits for cmd, and may call kill more than once.
func Start(cmd *exec.Cmd) (kill func(), err error) { return start(cmd, nil) }

// start also puts the group in the foreground of tty, unless that is nil.
func start(cmd *exec.Cmd, tty *terminal) (kill func(), err error) {
	group, err := newGroup(tty)
	if err != nil {
		return nil, err
	}
	if err := group.start(cmd); err != nil {
		group.kill()
		return nil, err
	}
	return sync.OnceFunc(group.kill), nil
}

// Run runs the command with no input but Stdin, for a caller that reads its output
// in its own way. All that it started has ended when Run returns. If stderr is stdout,
// that gets both in the order in which they were written.
func (c Command) Run(ctx context.Context, stdout, stderr io.Writer) error {
	return c.run(ctx, nil, *cmp.Or(c.Stdin, new("")), stdout, stderr)
}

func (c Command) process(ctx context.Context) *exec.Cmd {
	cmd := shellCommand(ctx, c.Shell)
	if len(c.Argv) > 0 {
		cmd = exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	}
	cmd.Dir, cmd.Env = c.Dir, c.Secrets.Environ(c.Env)
	return cmd
}

// run runs the command until it exits or ctx ends, and then kills all that it
// started. It no longer touches stdout or stderr once it has returned.
//
// The pipes are our own because those of package exec would make Wait last
// until every descendant had closed them.
func (c Command) run(ctx context.Context, tty *terminal, input string, stdout, stderr io.Writer) error {
	outPipe, err := pipeTo(stdout)
	if err != nil {
		return err
	}
	defer outPipe.drain()
	errPipe := outPipe
	if stderr != stdout {
		if errPipe, err = pipeTo(stderr); err != nil {
			return err
		}
		defer errPipe.drain()
	}

	cmd := c.process(ctx)
	cmd.Stdout, cmd.Stderr = outPipe.writeEnd, errPipe.writeEnd
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	kill, err := start(cmd, tty)
	if err != nil {
		return err
	}
	defer kill()

	var feeding sync.WaitGroup
	defer feeding.Wait() // cmd.Wait closes stdin, which ends the write
	feeding.Go(func() {
		defer stdin.Close()
		_, _ = io.WriteString(stdin, input) // a command need not read it
	})
	return cmd.Wait()
}

// A pipe carries what a command prints to a writer.
type pipe struct {
	readEnd, writeEnd *os.File
	copying           sync.WaitGroup
}

func pipeTo(w io.Writer) (*pipe, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{readEnd: readEnd, writeEnd: writeEnd}
	p.copying.Go(func() {
		defer readEnd.Close()
		_, _ = io.Copy(w, readEnd) // it fails only when w or drain wants no more
	})
	return p, nil
}

// drain waits for the rest of the output. That takes no time, unless a process
// has left the group and still holds the pipe.
func (p *pipe) drain() {
	const grace = time.Second
	p.writeEnd.Close()
	giveUp := time.AfterFunc(grace, func() { p.readEnd.Close() })
	defer giveUp.Stop()
	p.copying.Wait()
}
