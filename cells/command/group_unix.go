//go:build unix

package command

import (
	"context"
	"os/exec"
	"syscall"
)

const shell = "/bin/sh"

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, shell, "-c", line)
}

// A group is a process group that cannot outlive us.
//
// Its leader is a shell that waits on a pipe from us, and kills the group if
// the pipe closes: that is, if we die. Linux's parent-death signal would reach
// only the command itself. The leader also keeps the group's id from being
// reused between the command's exit and our kill.
type group struct{ leader *exec.Cmd }

func newGroup() (*group, error) {
	leader := shellCommand(context.Background(), "read -r _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil { // open until Wait
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	return &group{leader}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

func (g *group) kill() {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL) // fails if all are dead already
	_ = g.leader.Wait()                                      // reports that kill
}
