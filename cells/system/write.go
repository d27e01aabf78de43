package system

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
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

func (at place) replace(data []byte) error {
	if err := os.MkdirAll(at.folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(at.folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return confined.Replace(root, at.name, rand.Text(), data)
}
