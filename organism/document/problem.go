package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Problem is one thing that is wrong in a document.
type Problem struct {
	File    string `json:"file,omitzero"`
	Line    int    `json:"line,omitzero"`   // from 1; 0 if unknown
	Column  int    `json:"column,omitzero"` // in characters, from 1
	Path    string `json:"path,omitzero"`   // such as cells[2].kind
	Code    string `json:"code,omitzero"`   // for programs to branch on
	Message string `json:"message,omitzero"`
	Hint    string `json:"hint,omitzero"` // what to do about it
}

// Error returns "file:line:column: path: message; hint", less any empty part.
func (p Problem) Error() string {
	where := join(":", p.File, ordinal(p.Line), ordinal(p.Column))
	return printable(join("; ", join(": ", where, p.Path, p.Message), p.Hint))
}

// WithHint returns p with the given hint.
func (p Problem) WithHint(hint string) Problem {
	p.Hint = printable(hint)
	return p
}

// Problems is an error that lists several problems.
type Problems []Problem

// Error returns one problem a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns nil if there are no problems. Else it returns them without
// duplicates, sorted by file and position, and otherwise in the order found.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	distinct := make(Problems, 0, len(ps))
	seen := make(map[Problem]bool, len(ps))
	for _, p := range ps {
		if !seen[p] {
			distinct, seen[p] = append(distinct, p), true
		}
	}
	slices.SortStableFunc(distinct, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return distinct
}

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func ordinal(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
