package engine

import (
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/internal/gitquery"
)

// git returns the NUL-separated fields that a command prints.
func (r *reader) git(args ...string) ([]string, error) {
	out, err := gitquery.Output(r.ctx, r.project(), args...)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

func (r *reader) hasCommit() bool {
	_, err := r.git("rev-parse", "--verify", "--quiet", "HEAD")
	return err == nil
}

// visibleFiles is the end of a command that keeps to the project, less the files of hidden morphs.
func (r *reader) visibleFiles() []string {
	paths := []string{"--", "."}
	for _, m := range r.hidden() {
		for _, file := range m.Copies() {
			if name, err := filepath.Rel(r.project(), file.Path); err == nil && filepath.IsLocal(name) {
				paths = append(paths, ":(exclude,literal)"+filepath.ToSlash(name))
			}
		}
	}
	return paths
}

type changeRow struct {
	Path   string `json:"path"`
	File   string `json:"file"`
	Status string `json:"status"`
	Staged bool   `json:"staged"`
}

func (r *reader) changes() (rows []changeRow, err error) {
	prefix, err := r.git("rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	entries, err := r.git(append([]string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"}, r.visibleFiles()...)...)
	for _, entry := range entries {
		code, name := entry[:2], strings.TrimPrefix(entry[3:], strings.TrimSuffix(prefix[0], "\n"))
		status := "modified"
		switch {
		case code == "??":
			status = "untracked"
		case strings.Contains(code, "U") || code == "AA" || code == "DD":
			status = "conflicted"
		case strings.Contains(code, "D"):
			status = "deleted"
		case strings.Contains(code, "A"):
			status = "added"
		}
		rows = append(rows, changeRow{name, path.Base(name), status, status != "conflicted" && code[0] != ' ' && code[0] != '?'})
	}
	return rows, err
}

type diffRow struct {
	Path    string `json:"path"`
	File    string `json:"file"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary"`
}

func (r *reader) diff() (rows []diffRow, err error) {
	if _, err := r.git("rev-parse", "--git-dir"); err != nil { // outside a repository, diff would print its usage
		return nil, err
	}
	base := "--cached"
	if r.hasCommit() {
		base = "HEAD"
	}
	entries, err := r.git(append([]string{"diff", base, "--numstat", "-z", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv"}, r.visibleFiles()...)...)
	for _, entry := range entries {
		fields := strings.SplitN(entry, "\t", 3)
		added, _ := strconv.Atoi(fields[0]) // a dash for a binary file
		removed, _ := strconv.Atoi(fields[1])
		rows = append(rows, diffRow{fields[2], path.Base(fields[2]), added, removed, fields[0] == "-"})
	}
	return rows, err
}

type branchRow struct {
	Name     string `json:"name"`
	Current  bool   `json:"current"`
	Hash     string `json:"hash"`
	Subject  string `json:"subject"`
	Upstream string `json:"upstream"`
	Track    string `json:"track"`
	Updated  string `json:"updated"`
}

func (r *reader) branches() (rows []branchRow, err error) {
	fields, err := r.git("for-each-ref", "--sort=-committerdate", fmt.Sprint("--count=", maxRows), "refs/heads", "--format="+
		"%(refname:lstrip=2)%00%(HEAD)%00%(objectname:short)%00%(subject)%00%(upstream:short)%00%(upstream:track,nobracket)%00%(committerdate:iso-strict)%00")
	for ; len(fields) >= 7; fields = fields[7:] {
		rows = append(rows, branchRow{strings.TrimPrefix(fields[0], "\n"), fields[1] == "*", fields[2], fields[3], fields[4], fields[5], fields[6]})
	}
	return rows, err
}

type commitRow struct {
	ID      string `json:"id"`
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
	Date    string `json:"date"`
}

func (r *reader) log() (rows []commitRow, err error) {
	fields, err := r.git("log", "-z", "--max-count=100", "--no-show-signature", "--format=%H%x00%h%x00%s%x00%an%x00%aI", "--ignore-missing", "HEAD", "--")
	for ; len(fields) >= 5; fields = fields[5:] {
		rows = append(rows, commitRow{fields[0], fields[1], fields[2], fields[3], fields[4]})
	}
	return rows, err
}

type worktreeRow struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	Main   bool   `json:"main"`
}

func (r *reader) worktrees() (rows []worktreeRow, err error) {
	lines, err := r.git("worktree", "list", "--porcelain", "-z")
	for _, line := range lines {
		switch key, text, _ := strings.Cut(line, " "); key {
		case "worktree":
			rows = append(rows, worktreeRow{Path: text, Name: path.Base(text), Main: len(rows) == 0})
		case "HEAD":
			rows[len(rows)-1].Head = text
		case "branch":
			rows[len(rows)-1].Branch = strings.TrimPrefix(text, "refs/heads/")
		}
	}
	return rows, err
}
