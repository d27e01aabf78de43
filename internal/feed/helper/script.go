package helper

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
		if path, err = filepath.EvalSymlinks(path); err == nil && strings.HasPrefix(path, folder+string(filepath.Separator)) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no script %s in the project or beside the morph", written)
}

// stamp changes when the script does.
func (s Spec) stamp() string {
	script, _ := s.script()
	info, err := os.Stat(script)
	if err != nil {
		return ""
	}
	return fmt.Sprint(script, info.Size(), info.ModTime().UnixNano())
}
