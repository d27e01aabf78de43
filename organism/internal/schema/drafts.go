package schema

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A draft is a version of JSON Schema. Later ones are greater.
type draft uint8

const (
	draft6 draft = iota
	draft7
	draft2019
	draft2020
)

var libraryDrafts = [...]*jsonschema.Draft{jsonschema.Draft6, jsonschema.Draft7, jsonschema.Draft2019, jsonschema.Draft2020}

var drafts = map[string]draft{
	"json-schema.org/schema":               draft2020,
	"json-schema.org/draft/2020-12/schema": draft2020,
	"json-schema.org/draft/2019-09/schema": draft2019,
	"json-schema.org/draft-07/schema":      draft7,
	"json-schema.org/draft-06/schema":      draft6,
}

// lookUpDraft returns the draft that a "$schema" names, or else the default.
func lookUpDraft(uri string) (_ draft, known bool) {
	scheme, name, _ := strings.Cut(strings.TrimSuffix(uri, "#"), "://")
	if d, known := drafts[name]; known && (scheme == "http" || scheme == "https") {
		return d, true
	}
	return draft2020, false
}

// introduced has the keywords that the drafts before one ignore.
var introduced = map[string]draft{
	"if": draft7, "then": draft7, "else": draft7,

	"$recursiveRef": draft2019, "dependentRequired": draft2019, "dependentSchemas": draft2019,
	"minContains": draft2019, "maxContains": draft2019, "unevaluatedItems": draft2019, "unevaluatedProperties": draft2019,

	"$dynamicRef": draft2020, "prefixItems": draft2020,
}

var (
	defining = []string{"$defs", "definitions"}
	// harmless keywords mean the same beside a "$ref" in every draft.
	harmless = slices.Concat(defining, []string{"$ref", "default", "description", "examples", "title"})
)

// modernName returns what 2020-12 calls a keyword of s, or "" if the schema's own draft ignores it.
func (o *outline) modernName(s *subschema, keyword string) string {
	switch {
	case o.draft < introduced[keyword], s.onlyRefers && !slices.Contains(harmless, keyword):
		return ""
	case o.draft == draft2020 || s.value.Get("items").Kind() != value.KindList:
		return keyword
	case keyword == "items":
		return "prefixItems"
	case keyword == "additionalItems":
		return "items"
	}
	return keyword
}

// modernPointer returns that of s by the names of [outline.modernName], unless it is within what is ignored.
func (o *outline) modernPointer(s *subschema) (_ []string, ok bool) {
	pointer := slices.Clone(s.pointer)
	for i, step := range s.pointer {
		if outer := o.byPointer[joinPointer(s.pointer[:i])]; outer != nil {
			if pointer[i] = o.modernName(outer, step); pointer[i] == "" {
				return nil, false
			}
		}
	}
	return pointer, true
}
