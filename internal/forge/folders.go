package forge

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/morphogen-go/morphogen/store"
)

// trees lies inside the project, since agents' unfinished work must last as long as the run.
func (r *Repo) trees() string { return filepath.Join(r.Root, store.DefaultFolder, "trees") }

// cacheFolder returns a place for the copies that checks run in, or "" if the user
// has none. Inside the project, a tool that searches upward would find the user's
// own settings and packages, and a check could pass on what no commit holds.
func cacheFolder() string {
	cache, err := os.UserCacheDir()
	folder := filepath.Join(cache, "morphogen", "checks")
	if err != nil || os.MkdirAll(folder, 0o700) != nil || screenEnvFiles(folder) != nil {
		return ""
	}
	return folder
}

// copyPrefix keeps apart the copies of projects that share a run, as a copied folder does.
func (r *Repo) copyPrefix() string { return shortDigest(r.Root) + "-" }

// screenEnvFiles gives a folder an empty twin of each .env file above it. Loaders
// take the nearest, so those that a hook or a check runs never reach the user's secrets.
func screenEnvFiles(folder string) (err error) {
	for above := folder; above != filepath.Dir(above); {
		above = filepath.Dir(above)
		names, _ := fs.Glob(os.DirFS(above), ".env*") // the pattern is sound
		for _, name := range append(names, ".env") {  // even where the folder cannot be listed
			if _, absent := os.Lstat(filepath.Join(folder, name)); absent != nil {
				err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
			}
		}
	}
	return err
}

// Claim keeps every other pipeline from the project until release is called.
func (r *Repo) Claim(ctx context.Context) (release func(), err error) {
	if err := errors.Join(Hide(filepath.Dir(r.trees())), Hide(r.trees()), screenEnvFiles(r.trees())); err != nil {
		return nil, err
	}
	r.copies = cmp.Or(cacheFolder(), r.trees())
	const patience = 2 * time.Second // its owner may be on its way out
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(filepath.Join(r.trees(), "lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New(`another process is driving this project's pipeline; see "morphogen pipeline status", or stop that process`)
	} else if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // which frees it even if it reports an error
}

// Hide makes a folder that git ignores, without a change to the project's own files.
func Hide(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	ignore := filepath.Join(folder, ".gitignore")
	if text, err := os.ReadFile(ignore); err == nil && len(text) > 0 {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// Sweep removes the work trees that runs have left, in a repository that is claimed.
func (r *Repo) Sweep() error {
	trees, err := os.ReadDir(r.trees())
	copies, _ := os.ReadDir(r.copies) // a cache may go at any time
	for _, entry := range trees {
		if t, err := r.tree(entry.Name()); err == nil {
			t.discard()
		}
	}
	for _, entry := range copies {
		if name, ours := strings.CutPrefix(entry.Name(), r.copyPrefix()); ours {
			if t, err := r.tree(strings.TrimSuffix(name, copySuffix)); err == nil {
				t.discard()
			}
		}
	}
	return err
}
