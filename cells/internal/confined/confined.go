// Package confined holds what the tools that keep to one folder have in common.
package confined

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The refusals that every such tool makes.
var (
	ErrNotAFile = errors.New("it is not an ordinary file")
	ErrPrivate  = errors.New("no tool may go into .git or .morphogen")
	ErrStore    = errors.New("no tool may touch the files of a store")
	ErrConfig   = errors.New("no tool may write morphogen.yaml")
)

// IsPrivate reports whether a path passes through .git or .morphogen.
func IsPrivate(path string) bool { return passesThrough(path, ".git", ".morphogen") }

// IsConfig reports whether a path passes through morphogen.yaml.
func IsConfig(path string) bool { return passesThrough(path, "morphogen.yaml") }

// Some file systems ignore case, and Windows also the dots and spaces at the end of a name.
func passesThrough(path string, names ...string) bool {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		part = strings.TrimRight(part, ". ")
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, part) }) {
			return true
		}
	}
	return false
}

// Resolve returns the absolute path with no links in it. Its end need not exist.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	var missing string
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
		missing = filepath.Join(filepath.Base(path), missing)
	}
	path, err = filepath.EvalSymlinks(path)
	return filepath.Join(path, missing), err
}

// WithoutPath returns the cause of an error, so that a receipt tells nothing
// of where a folder is.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// Read returns an ordinary file's content, and stops one byte past limit.
func Read(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a FIFO would wait for a writer
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, ErrNotAFile
	}
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Replace writes a draft and renames it, so that nobody sees half a file. The
// file keeps its mode. A draft that a crash left behind is replaced by the next
// call with the same draftID. Package renameio would do this, but not on Windows.
func Replace(root *os.Root, name, draftID string, data []byte) error {
	mode := fs.FileMode(0o666)
	old, err := root.Stat(name)
	if err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return ErrNotAFile
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}

	draftName := filepath.Join(filepath.Dir(name), "."+draftID)
	_ = root.Remove(draftName) // there is seldom one, and if it stays the next step fails
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	if _, err = draft.Write(data); err == nil && old != nil {
		err = draft.Chmod(mode.Perm()) // which the umask may have narrowed
	}
	if err = cmp.Or(err, draft.Sync(), draft.Close()); err == nil {
		err = root.Rename(draftName, name)
	}
	if err != nil {
		_ = root.Remove(draftName) // the first error is the one to tell
	}
	return err
}
