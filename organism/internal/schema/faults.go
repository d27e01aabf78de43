package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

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

// A step leads to a member by its name, or else to an item by its index.
type step struct {
	name  string
	index int // -1 for a member
}

func (f fault) String() string { return "at " + formatPath(f.path) + ": " + f.reason }

var plainName = regexp.MustCompile(`^[A-Za-z_$][\w$-]*$`)

func formatPath(path []step) string {
	var text strings.Builder
	for _, s := range path {
		switch {
		case s.index >= 0:
			fmt.Fprintf(&text, "[%d]", s.index)
		case plainName.MatchString(s.name):
			text.WriteString("." + s.name)
		default:
			text.WriteString("[" + quote(s.name) + "]")
		}
	}
	return cmp.Or(clip(strings.TrimPrefix(text.String(), "."), longestDetail), "the top")
}

func compareFaults(a, b fault) int {
	byPath := slices.CompareFunc(a.path, b.path, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.name, b.name))
	})
	return cmp.Or(byPath, cmp.Compare(a.reason, b.reason), cmp.Compare(a.keyword, b.keyword))
}

func summarize(faults []fault) string {
	slices.SortFunc(faults, compareFaults)
	faults = slices.CompactFunc(faults, func(a, b fault) bool { return compareFaults(a, b) == 0 })
	return listSome(faults, mostFaults, "; ", fault.String)
}

// An explainer turns the library's tree of errors into faults. It reads only
// their locations, never their words.
type explainer struct {
	outline  *outline
	instance value.Value
}

func (e explainer) faults(err *jsonschema.ValidationError) []fault {
	schema, keyword := e.failedKeyword(err)
	isGroup := err.Message == "" || keyword != "anyOf" && keyword != "oneOf" && keyword != "minContains"
	if isGroup && len(err.Causes) > 0 {
		var faults []fault
		for _, cause := range err.Causes {
			faults = append(faults, e.faults(cause)...)
		}
		return faults
	}

	path, v := e.locate(err.InstanceLocation)
	if len(err.Causes) > 0 && keyword != "minContains" {
		return e.alternatives(path, keyword, err.Causes)
	}
	var prefix string
	if len(path) > 0 && checksName(err.KeywordLocation) {
		prefix, v = "as a property name, ", value.Text(path[len(path)-1].name)
	}
	return []fault{{path, keyword, prefix + reason(keyword, schema, v)}}
}

// failedKeyword returns the keyword that err is about, and its subschema.
func (e explainer) failedKeyword(err *jsonschema.ValidationError) (schema value.Value, keyword string) {
	_, location, _ := strings.Cut(err.AbsoluteKeywordLocation, "#")
	tokens := splitLocation(location)
	for i, token := range slices.Backward(tokens) {
		if s, ok := e.outline.byPointer[joinPointer(tokens[:i])]; ok {
			return s.value, token
		}
	}
	return value.Value{}, ""
}

// locate returns the part of the instance at a location, and the way to it.
func (e explainer) locate(location string) (path []step, v value.Value) {
	v = e.instance
	for _, token := range splitLocation(location) {
		if index, err := strconv.Atoi(token); err == nil && v.Kind() == value.KindList {
			path, v = append(path, step{index: index}), v.Index(index)
		} else {
			path, v = append(path, step{name: token, index: -1}), v.Get(token)
		}
	}
	return path, v
}

// checksName reports whether the way to a keyword leads through "propertyNames".
func checksName(keywordLocation string) bool {
	tokens := strings.Split(keywordLocation, "/")
	for i := 0; i < len(tokens); i++ {
		if tokens[i] == "propertyNames" {
			return true
		}
		if keywords[tokens[i]].holds == holdsNamed {
			i++ // the next token is a name, whatever it looks like
		}
	}
	return false
}

// alternatives explains why no branch of an "anyOf" or "oneOf" fits. If the
// value was plainly meant for one, the faults against that one say the most.
func (e explainer) alternatives(path []step, keyword string, branches []*jsonschema.ValidationError) []fault {
	rulesOut := func(f fault) bool {
		isTag := f.keyword == "const" || f.keyword == "enum"
		return len(f.path) == len(path) && f.keyword == "type" || len(f.path) == len(path)+1 && isTag
	}
	var firsts []fault
	var plausible [][]fault
	for _, branch := range branches {
		faults := e.faults(branch)
		firsts = append(firsts, slices.MinFunc(faults, compareFaults))
		if !slices.ContainsFunc(faults, rulesOut) {
			plausible = append(plausible, faults)
		}
	}
	if len(plausible) == 1 {
		return plausible[0]
	}
	details := listSome(firsts, mostAlternatives, " | ", func(f fault) string {
		if len(f.path) == len(path) {
			return clip(f.reason, longestDetail)
		}
		return clip(f.String(), longestDetail)
	})
	return []fault{{path, keyword, "fits none of the alternatives (" + details + ")"}}
}
