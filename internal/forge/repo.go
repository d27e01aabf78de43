// Package forge holds the coding pipeline's tools for git and for a project's checks.
//
// They work in trees of their own, and hand each other commits. The user's work
// tree, index, stash and branch are never touched. A tool that was killed at any
// point can be called again, and gives what it would have given.
package forge

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
)

// DefaultTimeLimit is how long one check or git command may take.
const DefaultTimeLimit = 10 * time.Minute

// A Repo is the repository of the user's project.
type Repo struct {
	Root string // of the user's work tree
	Up   string // the way there from the folder that was opened, such as "../../"

	// TimeLimit is for each check and each git command, whose hooks are checks too.
	TimeLimit time.Duration
	// Secrets are kept from checks and hooks, and from what those print.
	Secrets *secret.Keeper
	// Env is given to checks and hooks, secret or not.
	Env map[string]string

	common string // git's own folder
	hooks  string
	copies string // the folder of the trees that checks run in, once the repository is claimed
	// keptRefs holds a ref for each commit that we make, so that git's gc leaves it,
	// and so that we know it from those of the user and of their other work trees.
	keptRefs string

	// registry is held to add or remove a work tree, or to run a command that
	// reads their list: git fails on one that is half made.
	registry sync.Mutex
	identity func() []string
}

// Open finds the repository that holds a folder.
func Open(ctx context.Context, folder string) (*Repo, error) {
	r := &Repo{Root: folder, TimeLimit: DefaultTimeLimit}
	paths, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-path", "hooks", "--git-dir", "--show-cdup")
	lines := strings.Split(paths, "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the pipeline needs git, which is not on the PATH; install it")
	case err != nil:
		return nil, fmt.Errorf(`the pipeline works in a git repository, and cannot open one here (%w); go to your project, or start one with "git init" and a first commit`, err)
	case len(lines) != 5:
		return nil, errors.New("the pipeline needs git 2.31 or later; upgrade it")
	}
	r.Root, r.common, r.hooks, r.Up = filepath.Clean(lines[0]), lines[1], lines[2], lines[4]
	r.keptRefs = "refs/morphogen" + strings.TrimPrefix(lines[3], r.common) + "/"
	r.identity = sync.OnceValue(func() []string { return r.missingIdentity(context.WithoutCancel(ctx)) })
	return r, nil
}

// Create makes a repository of a folder, with all that it holds as its first commit.
// The user's own signing and hooks, which could ask for input, do not apply to it.
func Create(ctx context.Context, folder, message string) error {
	if _, err := (&Repo{Root: folder, TimeLimit: DefaultTimeLimit}).git(ctx, "init", "--quiet", "--initial-branch=main"); err != nil {
		return err
	}
	r, err := Open(ctx, folder)
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"config", "commit.gpgSign", "false"},
		{"config", "core.hooksPath", filepath.Join(r.common, "hooks")},
		{"config", "core.autocrlf", "false"},
		{"add", "--all"},
		append(r.identity(), "commit", "--quiet", "--message", message),
	} {
		if _, err := r.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// missingIdentity returns the options that name an author, if the user has none.
func (r *Repo) missingIdentity(ctx context.Context) []string {
	if _, err := r.git(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"); err == nil {
		return nil
	}
	return []string{"-c", "user.name=Morphogen", "-c", "user.email=morphogen@localhost"}
}

// Head returns the commit that the user has checked out, and whether their work
// tree differs from it.
func (r *Repo) Head(ctx context.Context) (commit string, modified bool, err error) {
	if commit, err = r.git(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}"); err != nil {
		return "", false, errors.New(`the repository has no commit yet, and the pipeline starts from one; commit your files, or run "git commit --allow-empty -m Start"`)
	}
	status, err := r.git(ctx, "--no-optional-locks", "status", "--porcelain")
	return commit, status != "", err
}

// TrySigning signs a commit that nothing will hold, if the user has theirs signed.
// Otherwise a key that cannot be used would fail each attempt after it was paid for.
func (r *Repo) TrySigning(ctx context.Context) error {
	if signs, _ := r.git(ctx, "config", "--type=bool", "commit.gpgSign"); signs != "true" { // it fails if that is not set
		return nil
	}
	if _, err := r.git(ctx, append(r.identity(), "commit-tree", "--gpg-sign", "-m", "A trial", "HEAD^{tree}")...); err != nil {
		return fmt.Errorf("your commits are signed, and git cannot sign one (%w); unlock the key, or turn off commit.gpgSign in this repository", err)
	}
	return nil
}

// Tracked returns a file of git's index that lies in one of the paths, or "". It
// ignores case, as the file system may.
func (r *Repo) Tracked(ctx context.Context, paths ...string) (string, error) {
	files, err := r.git(ctx, append([]string{"--no-literal-pathspecs", "--icase-pathspecs", "ls-files", "-z", "--"}, paths...)...)
	first, _, _ := strings.Cut(files, "\x00")
	return first, err
}
