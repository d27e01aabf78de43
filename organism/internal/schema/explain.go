package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// explain lists the first few faults that the library has found in an instance.
func explain(failure *jsonschema.ValidationError, o *outline, instance value.Value) string {
	e := explainer{o, instance, make(map[*jsonschema.ValidationError][]fault)}
	return listSome(e.faults(failure), mostFaults, "; ", fault.String)
}

// An explainer turns the library's errors into faults. It reads only their
// locations, never their words.
type explainer struct {
	outline  *outline
	instance value.Value
	known    map[*jsonschema.ValidationError][]fault // since one error may be the cause of many
}

// faults returns those of err, in order.
func (e explainer) faults(err *jsonschema.ValidationError) []fault {
	if e.known[err] == nil {
		e.known[err] = e.find(err)
	}
	return e.known[err]
}

func (e explainer) find(err *jsonschema.ValidationError) []fault {
	schema, keyword := e.failedKeyword(err)
	isGroup := err.Message == "" || keyword != "anyOf" && keyword != "oneOf" && keyword != "minContains"
	if isGroup && len(err.Causes) == 1 {
		return e.faults(err.Causes[0])
	}
	if isGroup && len(err.Causes) > 1 {
		var faults []fault
		for _, cause := range err.Causes {
			faults = append(faults, e.faults(cause)...)
		}
		return inOrder(faults)
	}

	depth, atName := descent(err.KeywordLocation)
	path, v := locate(e.instance, splitLocation(err.InstanceLocation), make([]step, 0, depth), depth)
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
	for end := strings.LastIndexByte(location, '/'); end >= 0; end = strings.LastIndexByte(location[:end], '/') {
		if s, ok := e.outline.byLocation[location[:end]]; ok {
			keyword, _, _ = strings.Cut(location[end+1:], "/")
			return s.value, keyword
		}
	}
	return value.Value{}, ""
}

// locate follows the tokens of a location from v, and returns the part there and the
// way to it. The library leaves empty names out of a location, so where that is
// shorter than the depth, they are put back at the first places that lead to a part.
func locate(v value.Value, tokens []string, path []step, depth int) ([]step, value.Value) {
	if unnamed := len(path)+len(tokens) < depth; unnamed && !v.IsZero() {
		whole, part := locate(v.Get(""), tokens, append(path, step{index: inObject}), depth)
		if !part.IsZero() || len(tokens) == 0 {
			return whole, part
		}
	}
	if len(tokens) == 0 || v.IsZero() {
		return path, v
	}
	if v.Kind() == value.KindList {
		if index, err := strconv.Atoi(tokens[0]); err == nil {
			return locate(v.Index(index), tokens[1:], append(path, step{index: index}), depth)
		}
	}
	return locate(v.Get(tokens[0]), tokens[1:], append(path, step{name: tokens[0], index: inObject}), depth)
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
		isKind, isTag := f.keyword == "type" || f.keyword == "false", f.keyword == "const" || f.keyword == "enum"
		return len(f.path) == len(path) && isKind || len(f.path) == len(path)+1 && isTag
	}
	var telling []fault // one for each branch
	var plausible [][]fault
	for _, branch := range branches {
		faults := e.faults(branch)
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
