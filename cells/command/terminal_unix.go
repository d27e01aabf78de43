//go:build unix

package command

import (
	"context"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is ours, on loan to a command that may ask the person there.
type terminal struct {
	fd    int
	modes *term.State
}

// terminalLent holds a token during a loan.
var terminalLent = make(chan struct{}, 1)

// borrowTerminal waits for its turn. It returns nil if ctx ends first, or if we
// are not in the foreground of a terminal.
func borrowTerminal(ctx context.Context) *terminal {
	select {
	case terminalLent <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	if fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		foreground, _ := unix.IoctlGetInt(fd, unix.TIOCGPGRP) // 0 is no group
		if modes, err := term.GetState(fd); err == nil && foreground == syscall.Getpgrp() {
			return &terminal{fd, modes}
		}
		_ = unix.Close(fd)
	}
	<-terminalLent
	return nil
}

// giveBack puts us in the foreground again, with the modes that we had: the
// command may have died with echo off. It fails only if the terminal is gone.
//
// Asking from the background would stop us with SIGTTOU, which package signal
// can ignore only for good. So a child asks, while its signals are still blocked.
func (t *terminal) giveBack() {
	child := shellCommand(context.Background(), ":")
	child.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: t.fd, Pgid: syscall.Getpgrp()}
	if child.Run() == nil {
		_ = term.Restore(t.fd, t.modes)
	}
	_ = unix.Close(t.fd)
	<-terminalLent
}

// interrupted reports whether Ctrl-C ended a command, or a child of its shell.
func interrupted(exit *exec.ExitError) bool {
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signal() == syscall.SIGINT || exit.ExitCode() == 128+int(syscall.SIGINT)
}
