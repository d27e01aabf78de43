package system

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (f folders) list(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	folder := r.Data.Get("path").TextOrEmpty()
	pattern := strings.ToLower(cmp.Or(r.Data.Get("pattern").TextOrEmpty(), "*"))
	recursive, _ := r.Data.Get("recursive").Bool()
	if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
		return value.Value{}, errors.New("the pattern is for a file's name, as in *.pdf; for the folders below, set recursive")
	}
	tree, err := f.openFolder(folder)
	if err != nil {
		return value.Value{}, err
	}
	defer tree.Close()

	top, _ := confined.Resolve(folder) // which openFolder has just done
	var paths []string
	err = fs.WalkDir(tree.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil || name == "." {
			return err
		}
		hidden := isHidden(entry.Name()) || confined.IsOfStore(filepath.Join(top, name))
		if entry.IsDir() && (!recursive || hidden) {
			return fs.SkipDir
		}
		matches, _ := path.Match(pattern, strings.ToLower(entry.Name()))
		name = path.Join(filepath.ToSlash(folder), name)
		if matches && !hidden && f.isFile(name, entry) {
			paths = append(paths, name)
		}
		return nil
	})
	slices.Sort(paths)
	return output("paths", value.Texts(paths)), err
}

func (f folders) openFolder(path string) (*os.Root, error) {
	at, err := f.toRead(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(at.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(at.name); err == nil && !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	return root.OpenRoot(at.name)
}

// isHidden is true of dotfiles, and of the locks that Office leaves beside an open document.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

// isFile counts a link if fs.read would follow it to a file.
func (f folders) isFile(path string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.Type().IsRegular()
	}
	if _, err := f.toRead(path); err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
