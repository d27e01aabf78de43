package agentlayer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A file is an absolute path with no dots in it. Its end need not exist.
type file string

// locate returns each file that a host may take a path for: as it is written,
// and with its links followed before and after its dots are.
func (c Call) locate(path, home string) (files []file) {
	add := func(path string) {
		if !filepath.IsAbs(path) {
			path = c.Dir + string(filepath.Separator) + path
		}
		clean := filepath.Clean(path)
		found := []string{clean, c.follow(clean)}
		if strings.Contains(path, "..") {
			found = append(found, c.follow(path))
		}
		for _, name := range found {
			if !slices.Contains(files, file(name)) {
				files = append(files, file(name))
			}
		}
	}
	add(path)
	if expanded := expand(path, home); expanded != path {
		add(expanded)
	}
	return files
}

// expand reads a path as pi does, and turns the slashes of Windows.
func expand(path, home string) string {
	path = strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case r == '\u00a0', '\u2000' <= r && r <= '\u200a', r == '\u202f', r == '\u205f', r == '\u3000':
			return ' '
		}
		return r
	}, strings.TrimPrefix(strings.TrimSpace(path), "@"))
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// follow returns where an absolute path leads. Unlike [filepath.EvalSymlinks],
// it follows a link to what a write would create. Root is known to hold no link.
func (c Call) follow(path string) string {
	const mostLinks = 40
	at, rest := splitRoot(path)
	if inside, ok := strings.CutPrefix(path, c.Root+string(filepath.Separator)); ok && c.Root != "" {
		at, rest = c.Root, inside
	}
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(filepath.ToSlash(rest), "/")
		next := filepath.Join(at, name)
		switch target, err := os.Readlink(next); {
		case err != nil || links == mostLinks:
			at = next
		case filepath.IsAbs(target):
			at, target = splitRoot(target)
			fallthrough
		default:
			links, rest = links+1, target+"/"+rest
		}
	}
	return at
}

func absolute(path, from string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(from, path)
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), path[len(volume):]
}

func resolve(path string) string { return Call{}.follow(path) }

// under returns the file's path from a folder, with forward slashes, if it is
// that folder or inside it. Some file systems ignore case.
func (f file) under(folder string) (string, bool) {
	name := string(f)
	if folder == "" || len(name) < len(folder) || !strings.EqualFold(name[:len(folder)], folder) {
		return "", false
	}
	if len(name) == len(folder) {
		return ".", true
	}
	inside, ok := strings.CutPrefix(name[len(folder):], string(filepath.Separator))
	return filepath.ToSlash(inside), ok || os.IsPathSeparator(folder[len(folder)-1])
}

func (f file) isIn(folder string) bool {
	_, inside := f.under(folder)
	return inside
}

// sameAs returns a test of whether a path leads to the file as it now is, by a link of any kind.
func (f file) sameAs() func(path string) bool {
	own, err := os.Stat(string(f))
	return func(path string) bool {
		if err != nil {
			return false
		}
		other, err := os.Stat(path)
		return err == nil && os.SameFile(own, other)
	}
}

func (f file) is(path string) bool { return strings.EqualFold(string(f), path) }
