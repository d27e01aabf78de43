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

// script returns the script's path, with no link in it, if it is in one of the folders.
func (s Spec) script() (string, error) {
	name, folders := s.Argv[1], s.Folders
	if len(folders) == 0 {
		folders = []string{s.Project}
	}
	written := name
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, it is not found
		name = filepath.Join(home, rest)
	}
	for _, folder := range folders {
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil {
			continue
		}
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		if path, err = filepath.EvalSymlinks(path); err == nil && isInside(path, folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no script %s in the project or beside the morph", written)
}

// Stamp changes when the script does.
func (s Spec) Stamp() string {
	script, _ := s.script()
	info, err := os.Stat(script)
	if err != nil {
		return ""
	}
	return fmt.Sprint(script, info.Size(), info.ModTime().UnixNano())
}

// SharedText returns the text of the script, unless there is none or it is the user's own.
func (s Spec) SharedText() string {
	script, err := s.script()
	if err != nil || s.isOwn(script) {
		return ""
	}
	if info, err := os.Stat(script); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(script) // what cannot be read cannot be run
	return string(text)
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
