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

	"github.com/morphogen-go/morphogen/cells/workspace"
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
		if err := e.apply(root); err != nil {
			return fmt.Errorf("cannot set the version: %w", err)
		}
	}
	return nil
}

func (e edit) apply(root *os.Root) error {
	file, err := readTextFile(root, e.Path)
	if err != nil {
		return err
	}
	text, old := file.Shown(), file.WithLF(e.Old)
	if n := strings.Count(text, old); n != 1 {
		return fmt.Errorf("%s holds %s %d times, not once", e.Path, value.Text(old).Excerpt(), n)
	}
	data, err := file.Replace([]int{strings.Index(text, old)}, len(old), e.New)
	if err != nil {
		return err
	}
	return root.WriteFile(e.Path, data, 0o666)
}

func readTextFile(root *os.Root, name string) (workspace.TextFile, error) {
	data, err := root.ReadFile(name)
	if err != nil {
		return workspace.TextFile{}, err
	}
	file, err := workspace.DecodeFile(data)
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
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
	file, err := readTextFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = workspace.DecodeFile([]byte("# Changelog\n"))
	}
	if err != nil {
		return err
	}
	text, at := file.Shown(), 0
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
	data, err := file.Replace([]int{len(above)}, at-len(above), entry)
	if err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o666)
}
