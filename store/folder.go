package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// DefaultFolder is where a project keeps its store.
const DefaultFolder = ".morphogen"

// FileName is the name of the database within a store's folder.
const FileName = "store.db"

// MorphsFolder is the folder, within a store's, of the user's own morphs.
const MorphsFolder = "morphs"

// Exists reports whether a folder holds a store, and creates nothing. Where it
// cannot tell, it says yes, so that [Open] reports why.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, FileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// creating keeps SQLite off a file that createFile still has open: closing any
// descriptor drops every POSIX lock that the process holds on the file.
var creating sync.Mutex

// createFile makes an empty, private database file unless there is one. SQLite
// would let everyone read it, and gives its side files the same mode.
func createFile(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := CreateFolder(filepath.Dir(path)); err != nil {
		return err
	}
	// The tools that reach files know a store by this folder beside the database.
	if err := os.MkdirAll(filepath.Join(filepath.Dir(path), locksFolder), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// CreateFolder makes the folder of a store, and hides it from git, unless it holds someone else's files.
func CreateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != MorphsFolder }) {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
