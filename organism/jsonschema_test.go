package organism_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestObjectSchema(t *testing.T) {
	got := organism.ObjectSchema([]organism.Port{
		{Name: "any", Type: organism.JSON, Optional: true},
		{Name: "mode", Type: organism.Choice, Labels: []string{"a", "b"}, Default: value.Text("a")},
		{Name: "words", Type: organism.Text, Many: true, Description: "What to look for."},
	}, []string{"words", "mode", "any"})
	want := value.MustParse(`{"type": "object", "required": ["words"], "propertyOrder": ["words", "mode", "any"], "properties": {
		"any": {},
		"mode": {"type": "string", "enum": ["a", "b"], "default": "a"},
		"words": {"type": "array", "items": {"type": "string"}, "description": "What to look for."}}}`)
	if !got.Equal(want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// A port's schema must mean the same once it is a part of the object's.
func TestObjectSchemaKeepsReferencesTrue(t *testing.T) {
	const number, draft7 = `"$defs": {"n": {"type": "number"}}`, `"$schema": "http://json-schema.org/draft-07/schema#"`
	for _, c := range []struct{ name, schema, good, bad string }{
		{"a definition", `{"$ref": "#/$defs/n", ` + number + `}`, `1`, `"1"`},
		{"its own root", `{"type": "array", "items": {"$ref": "#"}}`, `[[], [[]]]`, `[[1]]`},
		{"within a list", `{"anyOf": [{"type": "null"}, {"$ref": "#/$defs/n"}], ` + number + `}`, `1`, `"1"`},
		{"beside an id", `{"$id": "urn:example:n", "items": {"$ref": "#/$defs/n"}, ` + number + `}`, `[1]`, `["1"]`},
		{"an anchor", `{"$ref": "#n", "$defs": {"n": {"$anchor": "n", "type": "number"}}}`, `1`, `"1"`},
		{"by its id", `{"$id": "https://example.com/n", "items": {"$ref": "https://example.com/n#/$defs/n"}, ` + number + `}`, `[1]`, `["1"]`},
		{"below an inner id", `{"items": {"$id": "urn:example:inner", "$ref": "#/$defs/n", ` + number + `}}`, `[1]`, `["1"]`},
		{"a name that needs escapes", `{"$ref": "#/$defs/a%20~1b", "$defs": {"a /b": {"type": "number"}}}`, `1`, `"1"`},
		{"a dynamic anchor", `{"$dynamicAnchor": "n", "type": "array", "items": {"$dynamicRef": "#n"}, "contains": {"$ref": "#"}, "minContains": 0}`, `[[]]`, `[[1]]`},
		{"an older tuple", `{` + draft7 + `, "items": [{"type": "number"}], "additionalItems": {"$ref": "#/items/0"}}`, `[1, 2]`, `[1, "2"]`},
		{"what an older draft ignores", `{` + draft7 + `, "items": {"$ref": "#/$defs/n", "maximum": 0}, "prefixItems": [false], ` + number + `}`, `[1]`, `["1"]`},
		{"a property named like a keyword", `{"properties": {"default": {"$ref": "#/$defs/n"}}, ` + number + `}`, `{"default": 1}`, `{"default": "1"}`},
		{"data that looks like a reference", `{"enum": [{"$ref": "#/a"}]}`, `{"$ref": "#/a"}`, `{}`},
	} {
		for _, many := range []bool{false, true} {
			port := organism.Port{Name: "x", Type: organism.JSON, Many: many, Schema: value.MustParse(c.schema)}
			twin := organism.Port{Name: "y", Type: organism.JSON, Optional: true, Schema: port.Schema}
			whole := organism.ObjectSchema([]organism.Port{port, twin}, nil)
			schema, err := jsonschema.CompileString("object.json", whole.String())
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			for text, want := range map[string]bool{c.good: true, c.bad: false} {
				if many {
					text = "[" + text + "]"
				}
				var instance any
				if err := json.Unmarshal([]byte(`{"x":`+text+`}`), &instance); err != nil {
					t.Fatal(err)
				}
				if err := schema.Validate(instance); (err == nil) != want {
					t.Errorf("%s: %s under %s gives %v", c.name, text, whole, err)
				}
			}
		}
	}
}

func TestInterfaceSchemasGoByTheInterfacesNames(t *testing.T) {
	o, err := load(`{"interface": {"inputs": {"question": "in.q"}, "outputs": {"echo": "in.q"}},
		"cells": [{"id": "in", "kind": "input", "outputs": {"q": "text"}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	inputs, outputs := o.InterfaceSchemas()
	if inputs.String() != `{"properties":{"question":{"type":"string"}},"required":["question"],"type":"object"}` ||
		outputs.String() != `{"properties":{"echo":{"type":"string"}},"type":"object"}` {
		t.Errorf("got %s and %s", inputs, outputs)
	}
}

func TestOrderedTellsKeywordsFromNamesAndData(t *testing.T) {
	got := organism.OrderedSchema(value.MustParse(`{"const": {"propertyOrder": 1}, "$defs": {"const": {"anyOf": [
		{"propertyOrder": ["propertyOrder", "a"], "properties": {"a": true, "propertyOrder": false}}]}}}`))
	const want = `{"$defs":{"const":{"anyOf":[{"properties":{"propertyOrder":false,"a":true}}]}},"const":{"propertyOrder":1}}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
