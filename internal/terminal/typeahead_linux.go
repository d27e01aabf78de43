package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// DiscardInput drops all that has been typed and not read, half a line included.
func DiscardInput(tty *os.File) error {
	return unix.IoctlSetInt(int(tty.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
