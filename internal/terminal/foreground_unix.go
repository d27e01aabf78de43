//go:build unix

package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// inBackground reports whether a shell has given the terminal to another job, or kept it.
func inBackground(tty *os.File) bool {
	holder, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // a process can always ask for its own
	return err == nil && holder != own
}
