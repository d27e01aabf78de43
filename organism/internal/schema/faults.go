package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// How much of a failure is spelt out.
const (
	mostFaults       = 5
	mostAlternatives = 3
	longestDetail    = 200 // bytes, of one alternative or path
)

// A fault is one way in which a value does not fit a schema.
type fault struct {
	path    []step
	keyword string
	reason  string
}

// A step leads to a member by its name, or to an item by its index.
type step struct {
	name  string
	index int // or else inObject
}

const inObject = -1

func (f fault) String() string { return "at " + formatPath(f.path) + ": " + f.reason }

var plainName = regexp.MustCompile(`^[A-Za-z_$][\w$-]*$`)

func formatPath(path []step) string {
	var text strings.Builder
	for _, s := range path {
		switch {
		case s.index != inObject:
			fmt.Fprintf(&text, "[%d]", s.index)
		case plainName.MatchString(s.name):
			text.WriteString("." + s.name)
		default:
			text.WriteString("[" + quote(s.name) + "]")
		}
	}
	return cmp.Or(value.Clip(strings.TrimPrefix(text.String(), "."), longestDetail), "the top")
}

func compareFaults(a, b fault) int {
	byPath := slices.CompareFunc(a.path, b.path, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.name, b.name))
	})
	return cmp.Or(byPath, cmp.Compare(a.reason, b.reason), cmp.Compare(a.keyword, b.keyword))
}

// inOrder sorts faults, and drops the repeats.
func inOrder(faults []fault) []fault {
	slices.SortFunc(faults, compareFaults)
	return slices.CompactFunc(faults, func(a, b fault) bool { return compareFaults(a, b) == 0 })
}
