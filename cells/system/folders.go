package system

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// folders are where the user lets the tools go.
type folders struct{ readable, writable []string }

// A place is a path that has been found to lie in one of the folders. Going to
// it through an [os.Root] keeps it there, even if a link changes meanwhile.
type place struct{ folder, name string }

// Some file systems ignore case, and Windows also the dots and spaces at the end of a name.
var (
	private = regexp.MustCompile(`(?i)(^|[/\\])\.(git|morphogen)[. ]*($|[/\\])`)
	config  = regexp.MustCompile(`(?i)(^|[/\\])morphogen\.yaml[. ]*($|[/\\])`)
)

func (f folders) toRead(path string) (place, error) {
	return locate(path, slices.Concat(f.readable, f.writable), "--allow-read")
}

func (f folders) toWrite(path string) (place, error) {
	at, err := locate(path, f.writable, "--allow-write")
	if err == nil && (config.MatchString(path) || config.MatchString(at.name)) {
		return place{}, errors.New("no tool may write morphogen.yaml")
	}
	return at, err
}

func locate(path string, allowed []string, flag string) (place, error) {
	if path == "" {
		return place{}, errors.New(`the path is empty; the working folder is "."`)
	}
	target, err := resolve(path)
	if err != nil {
		return place{}, err
	}
	if private.MatchString(path) || private.MatchString(target) {
		return place{}, errors.New("no tool may go into .git or .morphogen")
	}
	for _, folder := range allowed {
		if folder, err = resolve(folder); err != nil {
			continue
		}
		if name, err := filepath.Rel(folder, target); err == nil && filepath.IsLocal(name) {
			return place{folder, name}, nil
		}
	}
	return place{}, fmt.Errorf("it is outside the allowed folders; name its folder with %s, or under folders in morphogen.yaml", flag)
}

// resolve returns the absolute path with no links in it. Its end need not exist.
func resolve(path string) (string, error) {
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
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
