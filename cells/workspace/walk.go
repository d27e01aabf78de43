package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/git-pkgs/gitignore"

	"github.com/morphogen-go/morphogen/scheduler"
)

// walk visits the files and links that a call's path and glob select, in a
// fixed order. It follows no link. visit may return [fs.SkipAll].
func (t *tree) walk(ctx context.Context, r *scheduler.Request, visit func(name string, entry fs.DirEntry) error) error {
	start, err := t.toRead(pathIn(r))
	if err != nil {
		return err
	}
	selects, err := selector(r.Data.Get("glob").TextOrEmpty(), start)
	if err != nil {
		return err
	}
	return t.walkFrom(ctx, start, selects, visit)
}

// Walk visits the files and links in a folder that [List] would show.
func Walk(ctx context.Context, dir string, visit func(name string, entry fs.DirEntry) error) error {
	t, err := Locate(func(string) (string, error) { return dir, nil }).open(".")
	if err != nil {
		return err
	}
	defer t.root.Close()
	return t.walkFrom(ctx, ".", func(string) bool { return true }, visit)
}

func (t *tree) walkFrom(ctx context.Context, start string, selects func(string) bool, visit func(string, fs.DirEntry) error) error {
	rules := t.rulesAbove(start)
	return fs.WalkDir(t.root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && name != start:
			return nil // one folder that cannot be read need not hide the rest
		case errors.Is(err, fs.ErrNotExist):
			return errMissing
		case err != nil:
			return err
		}
		hidden := name != start && (t.isPrivate(name) || !utf8.ValidString(name) || rules.MatchPath(name, entry.IsDir()))
		switch {
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir():
			t.addRules(rules, name)
		case !hidden && selects(name):
			return visit(name, entry)
		}
		return nil
	})
}

// selector takes a glob from the top of the tree or from start, since models write both.
func selector(glob, start string) (func(name string) bool, error) {
	if glob = strings.TrimPrefix(glob, "./"); glob == "" {
		glob = "*"
	}
	if !doublestar.ValidatePattern(glob) {
		return nil, errors.New("the glob has a bracket or brace that is not closed")
	}
	if !strings.Contains(glob, "/") {
		return func(name string) bool { return doublestar.MatchUnvalidated(glob, path.Base(name)) }, nil
	}
	return func(name string) bool {
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, start+"/"))
	}, nil
}

// rulesAbove reads the .gitignore files above start, but none of the user's
// own, so that every machine sees the same tree. If they ignore start itself,
// it was asked for in spite of them, and they do not count.
func (t *tree) rulesAbove(start string) *gitignore.Matcher {
	rules, dir := gitignore.New(""), "."
	if start == "." {
		return rules
	}
	for part := range strings.SplitSeq(start, "/") {
		t.addRules(rules, dir)
		dir = path.Join(dir, part)
	}
	if rules.MatchPath(start, true) {
		return gitignore.New("")
	}
	return rules
}

func (t *tree) addRules(rules *gitignore.Matcher, dir string) {
	if file, err := t.load(path.Join(dir, ".gitignore")); err == nil {
		if dir == "." {
			dir = ""
		}
		rules.AddPatterns([]byte(file.Shown()), dir)
	}
}
