package forge

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// giveStandIn replaces the link from a tree to the user's repository with a
// repository of its own, which starts with their objects, refs and settings.
//
// A check may well run git: "npm ci" sets up hooks, and a linter stashes. In a
// work tree that would change the user's config, stash and tags. Our own
// commands name their folders, and so never see the stand-in.
func (t tree) giveStandIn(ctx context.Context, head string) error {
	refs, err := t.repo.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return err
	}
	if refs != "" {
		refs += "\n"
	}
	own := filepath.Join(t.dir(), ".git")
	if err := clearStandIn(own); err != nil {
		return err
	}
	errs := []error{os.MkdirAll(filepath.Join(own, "objects", "info"), 0o700), os.Mkdir(filepath.Join(own, "refs"), 0o700)}
	for name, text := range map[string]string{ // as gitrepository-layout(5) has them
		"HEAD":                    head + "\n",
		"packed-refs":             refs,
		"config":                  t.repo.standInConfig(head),
		"objects/info/alternates": filepath.Join(t.repo.common, "objects") + "\n",
	} {
		errs = append(errs, os.WriteFile(filepath.Join(own, name), []byte(text), 0o600))
	}
	return errors.Join(append(errs, copyIfThere(t.gitDir(), own, "index"), copyIfThere(t.repo.common, own, "shallow"))...)
}

// clearStandIn keeps only the submodules that a check has fetched, whose files are still in the tree.
func clearStandIn(own string) error {
	if info, err := os.Lstat(own); err != nil || !info.IsDir() {
		return os.RemoveAll(own)
	}
	entries, err := os.ReadDir(own)
	for _, entry := range entries {
		if entry.Name() != "modules" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(own, entry.Name())))
		}
	}
	return err
}

// standInConfig includes the user's, through which git reads but never writes.
func (r *Repo) standInConfig(commit string) string {
	const sha256Digits = 64
	format := "repositoryFormatVersion = 0"
	if len(commit) == sha256Digits {
		format = "repositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256"
	}
	theirs := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(r.common, "config"))
	return "[include]\n\tpath = \"" + theirs + "\"\n[core]\n\tbare = false\n\t" + format + "\n"
}

// copyIfThere keeps the file's time, by which git tells whether to trust an index.
func copyIfThere(from, to, name string) error {
	from, to = filepath.Join(from, name), filepath.Join(to, name)
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
