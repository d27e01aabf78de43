package command

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// run runs the command until it exits or ctx ends, and then, unless a person attends
// it, kills all that it started. It no longer touches stdout or stderr once it has returned.
//
// The pipes are our own because those of package exec would make Wait last
// until every descendant had closed them.
func (c Command) run(ctx context.Context, attended bool, input string, stdout, stderr io.Writer) (exitStatus int, err error) {
	outPipe, err := pipeTo(stdout)
	if err != nil {
		return 0, err
	}
	defer outPipe.drain()
	errPipe, err := pipeTo(stderr)
	if err != nil {
		return 0, err
	}
	defer errPipe.drain()

	start := (*exec.Cmd).Start // only our own process group may read the terminal
	if !attended {
		group, err := newGroup()
		if err != nil {
			return 0, err
		}
		defer group.kill()
		start = group.start
	}

	cmd := shellCommand(ctx, c.Shell)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, outPipe.writeEnd, errPipe.writeEnd
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	if err := start(cmd); err != nil {
		return 0, err
	}

	var feeding sync.WaitGroup
	defer feeding.Wait() // cmd.Wait closes stdin, which ends the write
	feeding.Go(func() {
		defer stdin.Close()
		_, _ = io.WriteString(stdin, input) // a command need not read it
	})
	err = cmd.Wait()
	return cmd.ProcessState.ExitCode(), err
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
