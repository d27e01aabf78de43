package helper

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/gitquery"
)

// folders returns those in which its code may be, with no link in them.
func (s Spec) folders() (resolved []string) {
	folders := s.Folders
	if len(folders) == 0 {
		folders = []string{s.Project}
	}
	for _, folder := range folders {
		if folder, err := filepath.EvalSymlinks(folder); err == nil {
			resolved = append(resolved, folder)
		}
	}
	return resolved
}

// script returns the script's path, with no link in it, if it is in one of the folders.
func (s Spec) script() (string, error) {
	name, written := s.Argv[1], s.Argv[1]
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, it is not found
		name = filepath.Join(home, rest)
	}
	for _, folder := range s.folders() {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		if path, err := filepath.EvalSymlinks(path); err == nil && isInside(path, folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no script %s in the project or beside the morph", written)
}

// isOwn is false of a file that git tracks in the project: a pull overwrites even one that is ignored.
func (s Spec) isOwn(script string) bool {
	if !slices.ContainsFunc(s.Own, func(folder string) bool { return isInside(script, folder) }) {
		return false
	}
	tracked, _ := gitquery.Output(context.Background(), filepath.Dir(script), "ls-files", "--", ":(literal,icase)"+filepath.Base(script)) // it may be no repository
	return tracked == "" || !isInside(script, s.Project)
}

func isInside(path, folder string) bool {
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}
