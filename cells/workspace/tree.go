package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
)

var (
	errOutside  = errors.New("it leads out of the work tree")
	errAbsolute = errors.New("give a path that is relative to the top of the project")
	errMissing  = missingError{}
)

type missingError struct{}

func (missingError) Error() string {
	return "there is no such file or folder; " + List + " shows what there is"
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

// A tree is an open work tree. Paths are checked with their links followed, and
// then used through root, which keeps them inside even if a link changes meanwhile.
type tree struct {
	dir  string // with no links in it
	root *os.Root
}

func (locate Locate) open(name string) (*tree, error) {
	var t tree
	dir, err := locate(name)
	if err == nil {
		t.dir, err = confined.Resolve(dir)
	}
	if err == nil {
		t.root, err = os.OpenRoot(t.dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the work tree %q cannot be opened: %w", name, confined.WithoutPath(err))
	}
	return &t, nil
}

// toRead returns what a path leads to, as a name under the root with forward slashes.
func (t *tree) toRead(path string) (string, error) {
	switch {
	case filepath.IsAbs(path):
		return "", errAbsolute
	case path != "" && !filepath.IsLocal(path):
		return "", errOutside
	case confined.IsPrivate(path):
		return "", confined.ErrPrivate
	}
	target, err := confined.Resolve(filepath.Join(t.dir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("it passes through a link that leads nowhere")
	} else if err != nil {
		return "", err
	}
	name, err := filepath.Rel(t.dir, target)
	switch {
	case err != nil || !filepath.IsLocal(name):
		return "", errOutside
	case confined.IsPrivate(name):
		return "", confined.ErrPrivate
	case confined.IsOfStore(target):
		return "", confined.ErrStore
	}
	return filepath.ToSlash(name), nil
}

func (t *tree) toWrite(path string) (string, error) {
	name, err := t.toRead(path)
	if err == nil && (confined.IsConfig(path) || confined.IsConfig(name)) {
		return "", confined.ErrConfig
	}
	return name, err
}

func (t *tree) isPrivate(name string) bool {
	return confined.IsPrivate(name) || confined.IsOfStore(filepath.Join(t.dir, name))
}
