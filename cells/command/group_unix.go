//go:build unix

package command

import (
	"cmp"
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

// leaderScript outlasts what a terminal sends to the group. It undoes Ctrl-Z,
// since the person's shell would never learn that the group had stopped.
const leaderScript = `
trap '' HUP INT QUIT TTIN TTOU
trap 'kill -s CONT 0; again=1' TSTP
while again=; read -r _; [ "$again" ]; do :; done
kill -s KILL 0`

func newGroup(tty *terminal) (*group, error) {
	leader := shellCommand(context.Background(), leaderScript)
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if tty != nil {
		leader.SysProcAttr.Foreground, leader.SysProcAttr.Ctty = true, tty.fd
	}
	if _, err := leader.StdinPipe(); err != nil { // open until Wait
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	return &group{leader}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, g.leader.Process.Pid
	return cmd.Start()
}

func (g *group) kill() {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL) // fails if all are dead already
	_ = g.leader.Wait()                                      // reports that kill
}
