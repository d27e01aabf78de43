package taskgraph

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A pattern is the path of a file, or that of a folder with this at its end.
const allBelow = "/**"

// Match is match-paths.v1.
func Match(in organism.Inputs) (value.Value, error) {
	paths, arePaths := texts(in.Get("paths"))
	patterns, arePatterns := texts(in.Get("patterns"))
	if !arePaths || !arePatterns {
		return value.Value{}, errors.New("paths and patterns must be lists of texts")
	}
	used := make(map[string]bool, len(patterns))
	for _, pattern := range patterns {
		used[pattern] = false
	}
	outside := slices.DeleteFunc(paths, func(file string) (covered bool) {
		for _, pattern := range patternsOver(file) {
			if _, listed := used[pattern]; listed {
				used[pattern], covered = true, true
			}
		}
		return covered
	})
	unused := slices.DeleteFunc(patterns, func(pattern string) bool { return used[pattern] })
	return value.Object(member("outside", value.Texts(outside)), member("unused", value.Texts(unused))), nil
}

// patternsOver lists those that cover a path, or all that a pattern does. A path
// that climbs out of its folder is in none.
func patternsOver(file string) []string {
	patterns := []string{file}
	if path.Clean(file) != file {
		return patterns
	}
	for i := range len(file) {
		if file[i] == '/' {
			patterns = append(patterns, file[:i]+allBelow)
		}
	}
	return patterns
}

// cleanPattern returns the one spelling of a pattern, or what is wrong with it.
func cleanPattern(written string) (pattern, problem string) {
	name, isFolder := strings.CutSuffix(written, allBelow)
	isFolder = isFolder || strings.HasSuffix(name, "/")
	name = path.Clean(name)
	first, _, _ := strings.Cut(name, "/")
	switch {
	case first == "" || first == ".." || first == "~" || strings.HasSuffix(first, ":"):
		return "", "is outside the project; give a path from its top"
	case strings.Contains(name, `\`):
		return "", "has a backslash; write forward slashes"
	case name == "." || strings.Contains(name, "*"):
		return "", "names no file or folder; give a file's path, or a folder's and /**"
	case confined.IsPrivate(name) || slices.ContainsFunc(strings.Split(name, "/"), isReportFolder):
		return "", "is kept by git or by the pipeline; leave it out"
	case confined.IsConfig(name):
		return "", "is Morphogen's config, which no agent may write; leave it to the owner"
	case isFolder:
		return name + allBelow, ""
	}
	return name, ""
}

func isReportFolder(name string) bool { return strings.EqualFold(name, ".morph") }
