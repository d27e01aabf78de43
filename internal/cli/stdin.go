package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

func stdinIsTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// readStdin reads one byte past the limit, for the caller to refuse.
func readStdin(limit int64) ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, limit+1)) }

// readUnseen asks at the terminal for a line that is not echoed.
func readUnseen(prompt string) ([]byte, error) {
	stdin := int(os.Stdin.Fd())
	modes, err := term.GetState(stdin)
	if err != nil {
		return nil, err
	}
	ctx, leave := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer leave()
	fmt.Fprintf(os.Stderr, "%s: ", prompt)
	defer fmt.Fprintln(os.Stderr)
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		_ = term.Restore(stdin, modes) // or the shell would echo nothing
		return nil, exitInterrupted
	}
}
