package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// DiscardInput drops all that has been typed and not read.
func DiscardInput(tty *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(tty.Fd()))
}
