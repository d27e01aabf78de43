package mcp

import (
	"fmt"
	"regexp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// read passes a schema through the reader of signatures. It returns the normal
// form even of one that the reader refuses, and nothing if the text is no JSON.
func read(schema string) (normal value.Value, admitted bool) {
	signature, err := document.Parse("schema.json", fmt.Appendf(nil, `{"inputs": {"x": {"type": "json", "schema": %s}}}`, schema))
	if err != nil {
		return value.Value{}, false
	}
	var check document.Checker
	tool := organism.ReadTool("", signature.Root(), &check)
	return tool.Inputs[0].Schema, len(check.Problems) == 0
}

// normalForm records the written order of properties, which a value forgets.
func normalForm(schema []byte) value.Value {
	normal, _ := read(string(schema))
	return normal
}

// negating finds the keywords under which a looser part makes a stricter whole.
var negating = regexp.MustCompile(`"(oneOf|not|if|maxContains)":`)

// admissible returns as much of a schema as the reader takes, or nothing. What
// is lost here, the server still checks.
func admissible(schema value.Value) value.Value {
	candidates := []value.Value{schema}
	if !negating.MatchString(schema.String()) {
		candidates = append(candidates, reshape.Objects(schema, dropForeignPattern))
	}
	for _, candidate := range append(candidates, typeOf(schema)) {
		if normal, admitted := read(candidate.String()); admitted && normal.Len() > 0 {
			return normal
		}
	}
	return value.Value{}
}

// dropForeignPattern mends the commonest fault: a look-ahead, which RE2 lacks.
func dropForeignPattern(schema value.Value) value.Value {
	if _, err := regexp.Compile(schema.Get("pattern").TextOrEmpty()); err != nil {
		return schema.With("pattern", value.Value{})
	}
	return schema
}

func typeOf(schema value.Value) value.Value { return value.Object().With("type", schema.Get("type")) }
