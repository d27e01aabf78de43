package system

import (
	"context"
	"os"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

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
	return confined.Read(root, at.name, organism.MaxFileSize)
}
