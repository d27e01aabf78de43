package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (t *tree) write(_ context.Context, r *scheduler.Request) (value.Value, error) {
	name, err := t.toWrite(pathIn(r))
	if err != nil {
		return value.Value{}, err
	}
	if strings.HasSuffix(pathIn(r), "/") {
		return value.Value{}, errors.New("name a file; the folders above it are made as needed")
	}
	text := r.Data.Get("text").TextOrEmpty()
	old, err := t.load(name)
	if err == nil { // or else there is no form to keep
		if err := checkStandIns(old.text, text); err != nil {
			return value.Value{}, err
		}
		text = old.withLineEnds(strings.TrimPrefix(text, "\uFEFF"))
	}
	data, err := old.encode(text)
	if err != nil {
		return value.Value{}, err
	}
	return changedFile(name), t.replace(r, name, data)
}

// checkStandIns refuses a file that is written back as it was shown, where a
// secret or the end of a long line was left out. That part would be lost.
func checkStandIns(old, text string) error {
	for _, standIn := range []string{secret.Marker, abridgedMarker} {
		if strings.Count(text, standIn) > strings.Count(old, standIn) {
			return fmt.Errorf("the text holds %q, which stands for a part of the file that you were not shown; use %s, which keeps that part", standIn, Edit)
		}
	}
	return nil
}

// replace names its draft after the call, which then clears it away if it is
// made again after a crash. One that stayed would be a change to the project.
func (t *tree) replace(r *scheduler.Request, name string, data []byte) error {
	id := value.Sum([]byte(r.IdempotencyKey))
	return confined.Replace(t.root, name, fmt.Sprintf("draft-%x", id[:8]), data)
}

// remove deletes a link itself, and not what it leads to.
func (t *tree) remove(_ context.Context, r *scheduler.Request) (value.Value, error) {
	dir, base := filepath.Split(filepath.Clean(pathIn(r)))
	dir, err := t.toRead(dir)
	if err != nil {
		return value.Value{}, err
	}
	name := path.Join(dir, base)
	switch info, err := t.root.Lstat(name); {
	case !filepath.IsLocal(name):
		return value.Value{}, errOutside
	case confined.IsPrivate(name):
		return value.Value{}, confined.ErrPrivate
	case confined.IsOfStore(filepath.Join(t.dir, name)):
		return value.Value{}, confined.ErrStore
	case confined.IsConfig(name):
		return value.Value{}, confined.ErrConfig
	case errors.Is(err, fs.ErrNotExist) && r.InDoubt:
		return changedFile(name), nil
	case errors.Is(err, fs.ErrNotExist):
		return value.Value{}, errMissing
	case err != nil:
		return value.Value{}, err
	case info.IsDir():
		return value.Value{}, errors.New("it is a folder; delete its files one by one")
	}
	return changedFile(name), t.root.Remove(name)
}

func changedFile(name string) value.Value { return value.Object().With("path", value.Text(name)) }
