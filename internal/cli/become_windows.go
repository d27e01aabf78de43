package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become runs a program in the place of this one, and returns its exit status.
func become(program string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console tells the program too
	cmd := exec.CommandContext(context.Background(), program, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err == nil || exited {
		return exitStatus(cmd.ProcessState.ExitCode())
	}
	return err
}
