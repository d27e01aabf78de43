package system

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

var errNotAFile = errors.New("it is not an ordinary file")

func (f folders) read(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	path := r.Data.Get("path").TextOrEmpty()
	at, err := f.toRead(path)
	if err != nil {
		return value.Value{}, err
	}
	data, err := at.content()
	if err != nil {
		return value.Value{}, err
	}
	file, err := scheduler.KeepFile(ctx, r.Blobs, path, MediaType(path, data), data)
	if err != nil {
		return value.Value{}, err
	}
	outputs := output("file", file.Value())
	if text, ok := asText(data); ok {
		withText := outputs.With("text", value.Text(strings.ReplaceAll(string(text), "\r\n", "\n")))
		if withText.Check() == nil {
			return withText, nil
		}
	}
	return outputs, nil
}

// content stops one byte past the ceiling on a file.
func (at place) content() ([]byte, error) {
	root, err := os.OpenRoot(at.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(at.name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a FIFO would wait for a writer
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errNotAFile
	}
	return io.ReadAll(io.LimitReader(file, organism.MaxFileSize+1))
}
