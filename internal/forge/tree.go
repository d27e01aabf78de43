package forge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// treePrefix starts the name of each of our work trees, and so tells them from
// the user's in git's list.
const treePrefix = "morphogen-"

const copySuffix = "-check"

// A tree is one of our git work trees.
type tree struct {
	repo *Repo
	name string
}

// newTreeName is the same each time that a call is repeated.
func newTreeName(idempotencyKey string) string { return treePrefix + shortDigest(idempotencyKey) }

func shortDigest(text string) string {
	digest := value.Sum([]byte(text))
	return fmt.Sprintf("%x", digest[:6])
}

func (r *Repo) tree(name string) (tree, error) {
	id, ours := strings.CutPrefix(name, treePrefix)
	if !ours || id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		return tree{}, fmt.Errorf("%s names no work tree", value.Text(name).Excerpt())
	}
	return tree{r, name}, nil
}

// Locate returns the folder of a work tree that the checkout tool has named.
func (r *Repo) Locate(name string) (string, error) {
	t, err := r.tree(name)
	if err != nil {
		return "", err
	}
	return t.dir(), nil
}

func (t tree) dir() string {
	if strings.HasSuffix(t.name, copySuffix) {
		return filepath.Join(t.repo.copies, t.name)
	}
	return filepath.Join(t.repo.trees(), t.name)
}

func (t tree) gitDir() string { return filepath.Join(t.repo.common, "worktrees", t.name) }

// checkCopy is where the checks of a tree run, so that what they leave behind is
// never taken for an agent's work.
func (t tree) checkCopy() tree { return tree{t.repo, t.repo.copyPrefix() + t.name + copySuffix} }

// git runs a command in the tree. Its folders are stated, since git would find
// the user's if the tree's .git file were gone. So are the user's hooks, which a
// relative path would take from the tree, where an agent can change them.
func (t tree) git(ctx context.Context, args ...string) (string, error) {
	options := []string{
		"--git-dir", t.gitDir(), "--work-tree", t.dir(), "-c", "core.hooksPath=" + t.repo.hooks,
		"-c", "core.sparseCheckout=false", // agents and checks need all of a commit
		"-c", "core.safeCRLF=false", // a model writes LF, whatever the platform
	}
	return t.repo.gitText(ctx, t.dir(), slices.Concat(options, t.repo.identity(), args))
}

// create replaces the tree with a new one, which has the files of a commit or of a tree object.
func (t tree) create(ctx context.Context, head, files string) error {
	if err := t.register(ctx, head); err != nil {
		return err
	}
	_, err := t.git(ctx, "read-tree", "--reset", "-u", files)
	return err
}

func (t tree) register(ctx context.Context, commit string) error {
	t.repo.registry.Lock()
	defer t.repo.registry.Unlock()
	if err := t.delete(); err != nil {
		return err
	}
	_, err := t.repo.git(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", t.dir(), commit)
	return err
}

// delete does without "git worktree prune", which would take the user's stale trees too.
func (t tree) delete() error { return errors.Join(os.RemoveAll(t.gitDir()), os.RemoveAll(t.dir())) }

// discard does what it can. A file that a check has left and that cannot be
// removed is no reason to stop the work.
func (t tree) discard() {
	t.repo.registry.Lock()
	defer t.repo.registry.Unlock()
	_, _ = t.delete(), t.checkCopy().delete()
}

func (t tree) unlock() {
	t.repo.unlock("worktrees/" + t.name + "/index")
	t.repo.unlock("worktrees/" + t.name + "/HEAD")
}

// restore makes the files those of a commit or of a tree object, and keeps what git ignores.
func (t tree) restore(ctx context.Context, object string) error {
	t.unlock()
	if _, err := t.git(ctx, "read-tree", "--reset", "-u", object); err != nil {
		return err
	}
	_, err := t.git(ctx, "clean", "--force", "--force", "-d", "--quiet")
	return err
}

// snapshot stages all that git does not ignore, and returns it as a tree object.
func (t tree) snapshot(ctx context.Context) (string, error) {
	t.unlock()
	if _, err := t.git(ctx, "add", "--all"); err != nil {
		return "", err
	}
	return t.git(ctx, "write-tree")
}
