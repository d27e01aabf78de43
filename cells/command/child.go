package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

// A Child is a command that stays, to be spoken with over its standard streams.
type Child struct {
	Stdin  io.Writer
	Stdout io.Reader

	command Command
	stdout  *os.File
	stderr  Tail
	kill    func()
	exited  chan struct{}
	state   *os.ProcessState // set before exited is closed
}

// Open starts the command. It and all that it starts end when it exits, at
// [Child.Close], or when we die.
func (c Command) Open() (*Child, error) {
	child := &Child{command: c, exited: make(chan struct{})}
	errPipe, err := pipeTo(&child.stderr)
	if err != nil {
		return nil, err
	}
	stdout, output, err := os.Pipe()
	if err != nil {
		errPipe.drain()
		return nil, err
	}
	defer output.Close()

	cmd := c.process(context.Background())
	cmd.Stdout, cmd.Stderr, child.Stdout, child.stdout = output, errPipe.writeEnd, stdout, stdout
	if child.Stdin, err = cmd.StdinPipe(); err == nil {
		child.kill, err = Start(cmd)
	}
	if err != nil {
		stdout.Close()
		errPipe.drain()
		return nil, err
	}
	go func() {
		defer close(child.exited)
		_ = cmd.Wait() // the state says more
		child.state = cmd.ProcessState
		child.kill()
		errPipe.drain()
	}()
	return child, nil
}

// Close ends the child, and with that any read or write that waits on it. It may
// be called more than once, from any goroutine.
func (c *Child) Close() {
	c.kill()
	<-c.exited
	c.stdout.Close()
}

// LastWords closes a child that has stopped talking, and says how it ended and
// what it last wrote to its standard error.
func (c *Child) LastWords() string {
	select {
	case <-c.exited:
	case <-time.After(time.Second): // its output may close a moment before it exits
	}
	c.Close()
	return fmt.Sprintf("(%v)%s", c.state, introduce(": ", c.command.Secrets.Tail(c.stderr.Bytes())))
}
