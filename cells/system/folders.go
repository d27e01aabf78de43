package system

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism/value"
)

// folders are where the user lets the tools go.
type folders struct{ readable, writable []string }

// A place is a path that has been found to lie in one of the folders. Going to
// it through an [os.Root] keeps it there, even if a link changes meanwhile.
type place struct{ folder, name string }

func (f folders) toRead(path string) (place, error) {
	return locate(path, slices.Concat(f.readable, f.writable), "--allow-read")
}

func (f folders) toWrite(path string) (place, error) {
	at, err := locate(path, f.writable, "--allow-write")
	if err == nil && (confined.IsConfig(path) || confined.IsConfig(at.name)) {
		return place{}, confined.ErrConfig
	}
	return at, err
}

func locate(path string, allowed []string, flag string) (place, error) {
	if path == "" {
		return place{}, errors.New(`the path is empty; the working folder is "."`)
	}
	target, err := confined.Resolve(path)
	if err != nil {
		return place{}, err
	}
	if confined.IsPrivate(path) || confined.IsPrivate(target) {
		return place{}, confined.ErrPrivate
	}
	if confined.IsOfStore(target) {
		return place{}, confined.ErrStore
	}
	for _, folder := range allowed {
		if folder, err = confined.Resolve(folder); err != nil {
			continue
		}
		if name, err := filepath.Rel(folder, target); err == nil && filepath.IsLocal(name) {
			return place{folder, name}, nil
		}
	}
	return place{}, fmt.Errorf("it is outside the allowed folders; name its folder with %s, or under folders in morphogen.yaml", flag)
}

// probe passes a folder for writing that is not there, since fs.write makes it.
func (f folders) probe() error {
	for _, folder := range f.readable {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("there is no folder %s", folder)
		}
	}
	return nil
}

// aboutPath names the path as the caller wrote it, so that a receipt tells
// nothing of where the working folder is.
func aboutPath(path value.Value, err error) error {
	return fmt.Errorf("%s: %w", path, confined.WithoutPath(err))
}
