package helper

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Code is what a helper would run at one moment: its script, and the files of
// its folders that the script imports, directly or not.
type Code struct {
	// Shared are those of the files that are not the user's own, the script first.
	Shared []Source

	spec   Spec
	script string
	stamps map[string]string // of each path that was looked at
}

// A Source is one file of a helper's code.
type Source struct {
	Name, Text string
	// IsScript is false of a file that is imported without the ending of one, which
	// could be any of the user's, and so is not to be shown.
	IsScript bool
}

// Code reads the helper's code.
func (s Spec) Code() *Code {
	c := &Code{spec: s, stamps: map[string]string{}}
	if c.script, _ = s.script(); c.script == "" { // running it will say so
		return c
	}
	roots := []string{filepath.Dir(c.script)}
	targets := map[string]bool{c.script: true} // of links, which may be run whatever their endings
	for queue := []string{c.script}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		// JSON is data, which the helper itself may write. A package's only says which file to load.
		isPackage := filepath.Base(name) == "package.json"
		if _, seen := c.stamps[name]; seen || filepath.Ext(name) == ".json" && !isPackage && !targets[name] {
			continue
		}
		c.stamps[name] = stampOf(name)
		path, text, found := s.read(name)
		switch {
		case !found:
			continue
		case path != name:
			queue, targets[path] = append(queue, path), true
			continue
		case !isPackage && !s.isOwn(path):
			c.Shared = append(c.Shared, Source{c.nameOf(path), text, isScript(path)})
		}
		if len(roots) == 1 && strings.Contains(text, "sys.path") {
			roots = append(roots, s.Project, filepath.Join(s.Project, "src"))
		}
		queue = append(queue, importsOf(path, text, s.Project, roots)...)
	}
	return c
}

// read follows links, but not out of the helper's folders: a clone could name any file.
func (s Spec) read(name string) (path, text string, found bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", "", false
	}
	path, err := filepath.EvalSymlinks(name)
	if err != nil || !slices.ContainsFunc(s.folders(), func(folder string) bool { return isInside(path, folder) }) {
		return "", "", false
	}
	data, _ := os.ReadFile(path) // what cannot be read cannot be run
	return path, string(data), true
}

func (c *Code) nameOf(path string) string {
	if path == c.script {
		return c.spec.Argv[1]
	}
	return filepath.ToSlash(strings.TrimPrefix(path, c.spec.Project+string(filepath.Separator)))
}

// stampOf is empty where there is no file.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// HasChanged reports whether one of the files has, or another has come that would be imported.
func (c *Code) HasChanged() bool {
	for path, stamp := range c.stamps {
		if stampOf(path) != stamp {
			return true
		}
	}
	script, _ := c.spec.script()
	return script != c.script
}

// Includes reports whether a file at a path is, or would be, a part of the code.
func (c *Code) Includes(path string) bool {
	for known := range c.stamps {
		if strings.EqualFold(known, path) {
			return true
		}
	}
	return false
}
