// Package gitquery asks git about a repository that may be anyone's.
package gitquery

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const patience = 30 * time.Second

// Output returns what a command prints in a folder, as valid text. It takes no
// lock, and starts no watcher that the repository's config may name.
func Output(ctx context.Context, folder string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = folder
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := bytes.Cut(bytes.TrimPrefix(failed.Stderr, []byte("fatal: ")), []byte("\n"))
		return "", fmt.Errorf("git: %s", cmp.Or(strings.ToValidUTF8(string(said), "\uFFFD"), err.Error()))
	}
	return strings.ToValidUTF8(string(out), "\uFFFD"), err
}

// Branch returns the branch that a folder has checked out, or "".
func Branch(folder string) string {
	name, _ := Output(context.Background(), folder, "branch", "--show-current") // it may be no repository
	return strings.TrimSpace(name)
}
