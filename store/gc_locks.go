package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// isDriven reports whether a process holds any run, even one that has no row
// yet. Where it cannot tell, it says yes.
func (s *Store) isDriven() bool {
	folder := filepath.Join(s.dir, "locks")
	files, err := os.ReadDir(folder)
	if err != nil {
		return !os.IsNotExist(err)
	}
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		if !strings.HasPrefix(file.Name(), "run-") {
			return false
		}
		lock := flock.New(filepath.Join(folder, file.Name()), flock.SetFlag(os.O_RDONLY))
		defer lock.Close()
		free, err := lock.TryRLock()
		return !free && !os.IsNotExist(err)
	})
}

// removeRunLock is only for a run that has ended; see [Journal.Close].
func (s *Store) removeRunLock(id string) {
	if lock, err := s.lockFor("run", id); err == nil {
		_ = os.Remove(lock.Path()) // most runs have removed their own
	}
}
