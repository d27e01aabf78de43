package mcp

import (
	"fmt"
	"path"
	"regexp"
	"strings"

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
	for _, candidate := range append(candidates, value.Object().With("type", schema.Get("type"))) {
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

// standAlone returns a part of root with a copy, under $defs, of each other
// part that it refers to.
func standAlone(part, root value.Value) value.Value {
	var defs value.Value
	names := map[string]string{} // in defs, by reference
	var localise func(value.Value) value.Value
	localise = func(schema value.Value) value.Value {
		ref := schema.Get("$ref").TextOrEmpty()
		if ref != "#" && !strings.HasPrefix(ref, "#/") {
			return schema
		}
		if names[ref] == "" {
			name := freeName(path.Base(ref), func(name string) bool { return !defs.Get(name).IsZero() })
			names[ref], defs = name, defs.With(name, value.Bool(true)) // first, for a part that refers to itself
			if target := reshape.Follow(root, ref); !target.IsZero() {
				copied := reshape.Objects(withoutRootKeywords(target), localise)
				defs = defs.With(name, copied)
			}
		}
		return schema.With("$ref", value.Text("#/$defs/"+names[ref]))
	}
	if part = reshape.Objects(part, localise); defs.IsZero() {
		return part
	}
	return part.With("$defs", defs)
}

func withoutRootKeywords(schema value.Value) value.Value {
	for _, keyword := range []string{"$schema", "$id", "$defs", "definitions"} {
		if !schema.Get(keyword).IsZero() {
			schema = schema.With(keyword, value.Value{})
		}
	}
	return schema
}
