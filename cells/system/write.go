package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (f folders) write(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	path := r.Data.Get("path").TextOrEmpty()
	at, err := f.toWrite(path)
	if err != nil {
		return value.Value{}, err
	}
	data, err := contentToWrite(ctx, r)
	if err != nil {
		return value.Value{}, err
	}
	return output("path", value.Text(filepath.ToSlash(filepath.Clean(path)))), at.replace(data)
}

func contentToWrite(ctx context.Context, r *scheduler.Request) ([]byte, error) {
	text, file := r.Data.Get("text"), r.Data.Get("file")
	if text.IsZero() == file.IsZero() {
		return nil, errors.New("give either text or file")
	}
	if file.IsZero() {
		return []byte(text.TextOrEmpty()), nil
	}
	ref, err := organism.ReadFileRef(file)
	if err != nil {
		return nil, err
	}
	return r.Blobs.Blob(ctx, ref.Digest)
}

// replace writes a draft and renames it, so that nobody sees half a file.
// Package renameio would do that in a root, but not on Windows.
func (at place) replace(data []byte) error {
	if err := os.MkdirAll(at.folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(at.folder)
	if err != nil {
		return err
	}
	defer root.Close()
	mode := fs.FileMode(0o666)
	if old, err := root.Stat(at.name); err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return errNotAFile
		}
	}
	if err := root.MkdirAll(filepath.Dir(at.name), 0o777); err != nil {
		return err
	}

	name := filepath.Join(filepath.Dir(at.name), "."+rand.Text())
	draft, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = cmp.Or(err, draft.Sync(), draft.Close()); err == nil {
		err = root.Rename(name, at.name)
	}
	if err != nil {
		_ = root.Remove(name) // the first error is the one to tell
	}
	return err
}
