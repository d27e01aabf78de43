package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
)

// git runs a command in the user's repository. It must be one that leaves their files alone.
func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.gitText(ctx, r.Root, args)
}

func (r *Repo) gitText(ctx context.Context, dir string, args []string) (string, error) {
	var stdout bytes.Buffer
	err := r.gitTo(ctx, &stdout, command.Command{Argv: args, Dir: dir})
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// gitTo runs a command whose Argv is git's arguments. It keeps git from starting
// work that would outlive it, or that reaches past the tree.
func (r *Repo) gitTo(ctx context.Context, stdout io.Writer, c command.Command) error {
	argv := []string{"git"}
	for _, setting := range []string{
		"gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false", "core.splitIndex=false", "rerere.enabled=false", "submodule.recurse=false",
	} {
		argv = append(argv, "-c", setting)
	}
	c.Argv = append(argv, c.Argv...)
	var stderr command.Excerpt
	if err := r.run(ctx, c, stdout, &stderr); err != nil {
		if errors.Is(err, errOverdue) {
			fmt.Fprint(&stderr, "\n", err)
		}
		return &gitError{cmp.Or(stderr.Text(r.Secrets, maxEvidence), err.Error()), err}
	}
	return nil
}

// A gitError reads as what git said.
type gitError struct {
	said  string
	cause error
}

func (e *gitError) Error() string { return strings.TrimPrefix(e.said, "fatal: ") }
func (e *gitError) Unwrap() error { return e.cause }

// errOverdue is the error of a command that has passed the time limit.
var errOverdue = errors.New("it did not end")

// run runs a command that may run what a model wrote.
func (r *Repo) run(ctx context.Context, c command.Command, stdout, stderr io.Writer) error {
	ctx, cancel := context.WithTimeoutCause(ctx, r.TimeLimit, fmt.Errorf("%w in %v, which --check-timeout can raise", errOverdue, r.TimeLimit))
	defer cancel()
	c.Env, c.Secrets = r.Env, secret.NewKeeper(slices.DeleteFunc(r.Secrets.Harmless(), redirectsGit))
	if err := c.Run(ctx, stdout, stderr); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// redirectsGit reports whether a variable, as a hook or an alias has them set,
// would point git at the user's own index or files.
func redirectsGit(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
}

// unlock removes the lock of a file in git's folder that only we write, which a
// git that was killed leaves behind.
func (r *Repo) unlock(name string) {
	_ = os.Remove(filepath.Join(r.common, filepath.FromSlash(name)+".lock")) // if it stays, git says so
}
