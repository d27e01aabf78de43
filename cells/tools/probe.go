package tools

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// find looks for the program. Of a shell command it knows only the first word,
// and only if that is plain.
func (p *program) find() error {
	name := strings.TrimSpace(plainWord.FindString(p.Shell))
	if len(p.argv) > 0 {
		name = p.argv[0].literals[0]
	} else if name == "" || slices.Contains(shellWords, name) {
		return nil
	}
	path, fault := name, "is not on the PATH"
	if filepath.Base(name) != name {
		fault = "is not there, or may not be run"
		if !filepath.IsAbs(name) {
			path = filepath.Clean(p.Dir) + string(filepath.Separator) + name // Join could drop the "./"
		}
	}
	if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("the program %s %s", name, fault)
	}
	return nil
}

var (
	plainWord = regexp.MustCompile(`^\s*[\w./-]+(\s|$)`)
	// shellWords start a command, and need be no program.
	shellWords = strings.Fields(". case cd command dir echo eval exec exit export for if read set source trap type ulimit umask unset until while")
)
