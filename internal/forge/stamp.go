package forge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	changelogFile = "CHANGELOG.md"
	versionFile   = "VERSION"
)

type stampRequest struct {
	Version   string `json:"version"`
	Changelog string `json:"changelog"`
	Edits     []edit `json:"edits"`
}

type edit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

type stampResult struct {
	Tree    string `json:"tree,omitzero"`
	Problem string `json:"problem,omitzero"`
}

// stamp writes a release's version and changelog into a tree, which it first
// puts back as it was checked out.
func (t tree) stamp(ctx context.Context, in stampRequest) (stampResult, error) {
	if err := t.restore(ctx, "HEAD"); err != nil {
		return stampResult{}, err
	}
	root, err := os.OpenRoot(t.dir())
	if err != nil {
		return stampResult{}, err
	}
	defer root.Close()
	if problem := errors.Join(writeVersion(root, in), writeChangelog(root, in)); problem != nil {
		return stampResult{Problem: problem.Error()}, nil // for the release's authors to mend
	}
	return stampResult{Tree: t.name}, nil
}

func writeVersion(root *os.Root, in stampRequest) error {
	if len(in.Edits) == 0 {
		if entries, _ := fs.ReadDir(root.FS(), "."); slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == versionFile }) {
			return errors.New("the project states its version in " + versionFile + ", which the release does not list")
		}
		return root.WriteFile(versionFile, []byte(in.Version+"\n"), 0o666)
	}
	for _, e := range in.Edits {
		text, err := root.ReadFile(e.Path)
		if err != nil {
			return fmt.Errorf("cannot set the version: %w", err)
		}
		e.Old, e.New = withLineEndsOf(string(text), e.Old), withLineEndsOf(string(text), e.New)
		if n := strings.Count(string(text), e.Old); n != 1 {
			return fmt.Errorf("cannot set the version: %s holds %s %d times, not once", e.Path, value.Text(e.Old).Excerpt(), n)
		}
		if err := root.WriteFile(e.Path, []byte(strings.Replace(string(text), e.Old, e.New, 1)), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// releaseHeading matches a text that starts with a heading, marked or underlined,
// which holds a version or a date.
var releaseHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(#.*\d[.-]\d|.*\d[.-]\d.*\n(===|---))`)
})

// writeChangelog puts the entry above the newest release, and below any
// introduction or section of unreleased changes.
func writeChangelog(root *os.Root, in stampRequest) error {
	name := changelogFile
	entries, _ := fs.ReadDir(root.FS(), ".") // if it cannot be listed, it cannot be written
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		name = entries[i].Name()
	}
	old, err := root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		old = []byte("# Changelog\n")
	} else if err != nil {
		return err
	}
	text, at := strings.TrimPrefix(string(old), "\uFEFF"), 0
	mark := string(old[:len(old)-len(text)])
	for line := range strings.Lines(text) {
		if releaseHeading().MatchString(text[at:]) {
			break
		}
		at += len(line)
	}
	entry := "## " + in.Version + "\n\n" + strings.TrimSpace(in.Changelog) + "\n"
	above := strings.TrimRight(text[:at], "\r\n")
	if above != "" {
		entry = "\n\n" + entry
	}
	if at < len(text) {
		entry += "\n"
	}
	return root.WriteFile(name, []byte(mark+above+withLineEndsOf(text, entry)+text[at:]), 0o666)
}

func withLineEndsOf(file, text string) string {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); strings.Contains(file, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
