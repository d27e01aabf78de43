// Package folder reads a project's files as cards, and writes one field of a card back.
//
// A card's fields are the "key: value" lines at the top of its file, with or
// without the --- lines of frontmatter around them.
package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/charmap"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	// MaxFiles is how many files become cards.
	MaxFiles = 200
	// maxRead is how much of each is read.
	maxRead = 64 << 10
)

// Read returns a card for each file that matches a glob, in the order of their
// paths. more says that it stopped at [MaxFiles].
func Read(project, pattern string) (cards value.Value, more bool, err error) {
	if pattern, err = cleanPattern(pattern); err != nil {
		return value.Value{}, false, err
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return value.Value{}, false, confined.WithoutPath(err)
	}
	defer root.Close()
	var found []value.Value
	base, _ := doublestar.SplitPattern(pattern)
	err = fs.WalkDir(root.FS(), base, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil && name == base:
			return fmt.Errorf("cannot read %s: %w", name, confined.WithoutPath(err))
		case entry.IsDir() && (err != nil || isSkipped(name) || !mayHold(pattern, name)):
			return fs.SkipDir
		case entry.IsDir() || !Matches(pattern, name):
			return nil
		}
		if card := readCard(root, name); !card.IsZero() {
			if more = len(found) == MaxFiles; more {
				return fs.SkipAll
			}
			found = append(found, card)
		}
		return nil
	})
	return value.List(found...), more, err
}

// Matches reports whether [Read] would take a path for one of a glob's.
func Matches(pattern, name string) bool {
	pattern, err := cleanPattern(pattern)
	return err == nil && fs.ValidPath(name) && !isSkipped(name) && doublestar.MatchUnvalidated(pattern, name)
}

func cleanPattern(pattern string) (string, error) {
	switch {
	case path.IsAbs(pattern) || slices.Contains(strings.Split(pattern, "/"), ".."):
		return "", fmt.Errorf("%s leaves the project", pattern)
	case !doublestar.ValidatePattern(pattern):
		return "", fmt.Errorf("%s is not a valid glob", pattern)
	}
	return path.Clean(pattern), nil
}

// mayHold spares the walk the folders that lie deeper than a glob reaches.
func mayHold(pattern, folder string) bool {
	return folder == "." || strings.Contains(pattern, "**") || strings.Count(folder, "/") < strings.Count(pattern, "/")
}

func isSkipped(name string) bool {
	return name != "." && slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || part == "node_modules"
	})
}

// locate follows links, but not out of the project or to a file that is skipped.
func locate(root *os.Root, name string) (string, error) {
	project, err := confined.Resolve(root.Name())
	if err != nil {
		return "", err
	}
	target, err := confined.Resolve(filepath.Join(project, name))
	if err != nil {
		return "", err
	}
	if target, err = filepath.Rel(project, target); err != nil || !filepath.IsLocal(target) || isSkipped(target) {
		return "", errors.New("it is hidden, or outside the project")
	}
	return target, nil
}

// readCard returns nothing for what is no file of the project's, or has just gone.
func readCard(root *os.Root, name string) value.Value {
	target, err := locate(root, name)
	if err != nil {
		return value.Value{}
	}
	info, err := root.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return value.Value{}
	}
	data, _ := confined.Read(root, target, maxRead) // a file that cannot be read still has a name
	_, text := decode(data)
	page := parse(legible(text))
	title, summary := page.gist()
	file := path.Base(name)
	stem := strings.TrimSuffix(file, path.Ext(file))
	// Of two members with one name, the later wins.
	members := []value.Member{
		textMember("title", cmp.Or(title, stem)), textMember("summary", summary), textMember("name", stem),
		textMember("updated", info.ModTime().UTC().Format(time.RFC3339)),
	}
	for _, f := range page.fields {
		if v := page.value(f); !v.IsZero() && v.Check() == nil {
			members = append(members, value.Member{Name: f.key, Value: v})
		}
	}
	// A file may not claim to be another, which a write would then go to.
	return value.Object(append(members, textMember("path", name), textMember("file", file))...)
}

// legible takes a text for Windows-1252, as old editors save it, unless it is UTF-8
// up to where it may have been cut.
func legible(text string) string {
	if valid := strings.ToValidUTF8(text, ""); valid == text || len(text) >= maxRead && strings.HasPrefix(text, valid) {
		return valid
	}
	text, _ = charmap.Windows1252.NewDecoder().String(text) // in which every byte means something
	return text
}

func textMember(name, text string) value.Member {
	return value.Member{Name: name, Value: value.Text(strings.ToValidUTF8(text, "\uFFFD"))}
}
