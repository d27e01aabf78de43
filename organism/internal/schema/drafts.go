package schema

import (
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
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
