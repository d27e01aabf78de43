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
	folder := s.lockFolder()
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

// runLockRemover returns what removes the lock of a run that has ended; see
// [Journal.Close]. Most runs have removed their own.
func (s *Store) runLockRemover() func(id string) {
	left, _ := os.ReadDir(s.lockFolder()) // in the order of their names
	return func(id string) {
		name := lockName("run", id)
		if _, found := slices.BinarySearchFunc(left, name, func(file os.DirEntry, name string) int { return strings.Compare(file.Name(), name) }); found {
			_ = os.Remove(filepath.Join(s.lockFolder(), name)) // one that stays does no harm
		}
	}
}
