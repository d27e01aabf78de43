package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Output runs a command and returns what it printed, trimmed. An error quotes
// the command and its complaint.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, failure(cmd, err, complaint.Bytes())
	}
	return bytes.TrimSpace(out), nil
}

func failure(cmd *exec.Cmd, err error, complaint []byte) error {
	if complaint = bytes.TrimSpace(complaint); len(complaint) > 0 {
		return fmt.Errorf("%s: %w\n%s", cmd, err, complaint)
	}
	return fmt.Errorf("%s: %w", cmd, err)
}

// Install runs a package manager. An error names the command, to be run by hand.
func Install(ctx context.Context, what string, command ...string) error {
	fmt.Fprintln(os.Stderr, "installing", what)
	if _, err := Output(exec.CommandContext(ctx, command[0], command[1:]...)); err != nil {
		return fmt.Errorf("cannot install %s; in bench/, run `%s`: %w", what, strings.Join(command, " "), err)
	}
	return nil
}

// Build builds the Go program in a folder, with the go.mod nearest to it, and
// returns the binary's path.
func (r *Rig) Build(ctx context.Context, source string) (string, error) {
	dir, err := r.TempDir()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, filepath.Base(source))
	build := exec.CommandContext(ctx, "go", "build", "-C", source, "-buildvcs=false", "-o", binary)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := Output(build); err != nil {
		return "", err
	}
	return binary, evict(binary)
}

// evict has a file read from the disk again, as an installed program is. The linker
// leaves it in the page cache in large pieces, and a process that touches one
// byte of a piece is charged for all of it.
func evict(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); err != nil {
		return err
	}
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}
