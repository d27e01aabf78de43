//go:build unix

package cli

import (
	"os"
	"syscall"
)

// become replaces the process, so that whoever signals it reaches the program.
func become(program string) error {
	return syscall.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ())
}
