package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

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

	depth, atName := descent(err.KeywordLocation)
	path, v := e.locate(err.InstanceLocation, depth)
	if len(err.Causes) > 0 && keyword != "minContains" {
		return e.alternatives(path, keyword, err.Causes)
	}
	var prefix string
	if atName && len(path) > 0 {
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

// locate returns the part of the instance at a location, and the way to it. The
// library leaves empty names out of a location, so where it is shorter than the
// depth, they are put back at the first objects that have such a member.
func (e explainer) locate(location string, depth int) (path []step, v value.Value) {
	v = e.instance
	for tokens := splitLocation(location); ; tokens = tokens[1:] {
		for len(path)+len(tokens) < depth && !v.Get("").IsZero() {
			path, v = append(path, step{index: inObject}), v.Get("")
		}
		if len(tokens) == 0 {
			return path, v
		}
		if index, err := strconv.Atoi(tokens[0]); err == nil && v.Kind() == value.KindList {
			path, v = append(path, step{index: index}), v.Index(index)
		} else {
			path, v = append(path, step{name: tokens[0], index: inObject}), v.Get(tokens[0])
		}
	}
}

// descent reads the way to a keyword: how many levels it leads into the
// instance, and whether it ends at the name of a property instead of its value.
func descent(keywordLocation string) (depth int, atName bool) {
	tokens := strings.Split(keywordLocation, "/")
	for i := 0; i < len(tokens)-1; i++ {
		k := keywords[tokens[i]]
		if k.holds != holdsNone && !k.inPlace {
			depth++
		}
		atName = atName || tokens[i] == "propertyNames"
		if k.holds == holdsNamed || tokens[i] == "dependentRequired" {
			i++ // the next token is a name, whatever it looks like
		}
	}
	return depth, atName
}

// alternatives explains why no branch of an "anyOf" or "oneOf" fits. If the
// value was plainly meant for one, the faults against that one say the most.
func (e explainer) alternatives(path []step, keyword string, branches []*jsonschema.ValidationError) []fault {
	rulesOut := func(f fault) bool {
		isTag := f.keyword == "const" || f.keyword == "enum"
		return len(f.path) == len(path) && f.keyword == "type" || len(f.path) == len(path)+1 && isTag
	}
	var telling []fault // one for each branch
	var plausible [][]fault
	for _, branch := range branches {
		faults := e.faults(branch)
		slices.SortFunc(faults, compareFaults)
		decisive := slices.IndexFunc(faults, rulesOut)
		if decisive < 0 {
			plausible = append(plausible, faults)
		}
		telling = append(telling, faults[max(decisive, 0)])
	}
	if len(plausible) == 1 {
		return plausible[0]
	}
	details := listSome(telling, mostAlternatives, " | ", func(f fault) string {
		if len(f.path) == len(path) {
			return value.Clip(f.reason, longestDetail)
		}
		return value.Clip(f.String(), longestDetail)
	})
	return []fault{{path, keyword, "fits none of the alternatives (" + details + ")"}}
}
