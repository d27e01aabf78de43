package confined

import (
	"os"
	"path/filepath"
	"strings"
)

// IsOfStore reports whether an absolute path is one of a store's own files, or
// lies in its locks. A store's folder may have any name, and may hold other files.
//
// It goes by names alone: to open and close the database would drop the locks
// that this process has on it.
func IsOfStore(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if hasStoreName(filepath.Base(path)) && exists(dir, "store.db") && exists(dir, "locks") {
			return true
		}
	}
	return false
}

func hasStoreName(name string) bool {
	invitation, _ := filepath.Match("studio-*.html*", strings.ToLower(name)) // which holds the studio's token
	return invitation || passesThrough(name, "store.db", "store.db-wal", "store.db-shm", "store.db-journal", "locks", "workspace.json")
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
