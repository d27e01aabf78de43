package mcp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// described gives a tool the same schema for its input and output, and checks
// that a registry takes it.
func described(t *testing.T, schema string) remoteTool {
	t.Helper()
	tool := describe(listing{InputSchema: []byte(schema), OutputSchema: []byte(schema)}, organism.Tool{Name: "s.t"})
	if _, err := new(organism.Registry).With(tool.Tool); err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestSchemaOfAPort(t *testing.T) {
	for name, test := range map[string]struct{ property, want string }{
		"order": {
			`{"properties": {"z": {}, "a": {}}}`,
			`{"properties":{"a":{},"z":{}},"propertyOrder":["z","a"]}`,
		},
		"only the definitions that it needs": {
			`{"$ref": "#/$defs/tree"}`,
			`{"$defs":{"leaf":{"type":"null"},"tree":{"contains":{"$ref":"#/$defs/leaf"},"items":{"$ref":"#/$defs/tree"}}},"$ref":"#/$defs/tree"}`,
		},
		"a sibling": {
			`{"items": {"$ref": "#/properties/a~1b"}}`,
			`{"$defs":{"a/b":{"type":"boolean"}},"items":{"$ref":"#/$defs/a~1b"}}`,
		},
		"an anchor": {`{"$ref": "#nothing"}`, `{"$defs":{"leaf":{"type":"null"}},"$ref":"#/$defs/leaf"}`},
		"an inner id, and two parts of one name": {
			`{"items": {"$ref": "#/$defs/leaf"}, "not": {"$id": "urn:example:a", "$ref": "#/$defs/leaf", "$defs": {"leaf": {"type": "string"}}}}`,
			`{"$defs":{"leaf":{"type":"null"},"leaf_1":{"type":"string"}},"items":{"$ref":"#/$defs/leaf"},"not":{"$ref":"#/$defs/leaf_1"}}`,
		},
		"data like a reference": {`{"const": {"$ref": "#/$defs/leaf"}}`, `{"const":{"$ref":"#/$defs/leaf"}}`},
		"dynamic reference":     {`{"type": "array", "items": {"$dynamicRef": "#nothing"}}`, `{"type":"array"}`},
		"dangling reference":    {`{"type": "array", "not": {"$ref": "#/$defs/gone"}}`, `{"type":"array"}`},
		"large bound":           {`{"maximum": 9007199254740993}`, `{"maximum":9007199254740993}`},
		"look-ahead":            {`{"type": "string", "maxLength": 9, "pattern": "(?!a)"}`, `{"maxLength":9,"type":"string"}`},
		"negated look-ahead":    {`{"type": "string", "not": {"pattern": "(?!a)"}}`, `{"type":"string"}`},
		"remote reference":      {`{"type": "object", "$ref": "other.json"}`, `{"type":"object"}`},
		"unknown type":          {`{"type": "float"}`, ``},
		"no schema":             {`5`, ``},
	} {
		tool := described(t, `{"properties": {"x": `+test.property+`, "a/b": {"type": "boolean"}}, "$defs": {"unused": {"pattern": "(?!a)"},
			"leaf": {"$anchor": "nothing", "type": "null"}, "tree": {"items": {"$ref": "#/$defs/tree"}, "contains": {"$ref": "#/$defs/leaf"}}}}`)
		if got := tool.Inputs[0].Schema.String(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestAPortKeepsTheMeaningOfAnOlderDraft(t *testing.T) {
	tool := described(t, `{"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"n": {"type": "number"}},
		"properties": {"pair": {"items": [{"$ref": "#/definitions/n", "maximum": 0}], "additionalItems": false}}}`)
	const want = `{"$defs":{"n":{"type":"number"}},"items":false,"prefixItems":[{"$ref":"#/$defs/n"}]}`
	if got := tool.Inputs[0].Schema.String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPortNames(t *testing.T) {
	tool := described(t, `{"required": ["a_b", "unlisted"], "properties": {
		"text": {"description": "`+strings.Repeat("😀", 3000)+`"}, "a.b": {}, "a_b": {}, "2nd": {}, "": {}, "`+strings.Repeat("é", 99)+`": {}}}`)
	var got []string
	for _, port := range tool.Inputs {
		got = append(got, fmt.Sprint(port.Name, " ", port.Optional))
	}
	want := []string{"text true", "a_b_2 true", "a_b false", "_2nd true", "_ true", strings.Repeat("_", 56) + " true", "unlisted false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantAll(t, tool.Signature().String(), `"inputOrder":["text","a_b_2","a_b",`, "😀…")
	wantAll(t, tool.arguments(value.MustParse(`{"a_b": 1, "a_b_2": 2, "_": 3}`)).String(), `{"":3,"a.b":2,"a_b":1}`)
	if tool.fields["text_2"] != "text" {
		t.Errorf("the outputs are %v", slices.Collect(maps.Keys(tool.fields)))
	}
}

func TestSchemasThatDoNotSplit(t *testing.T) {
	var wide value.Value
	for i := range maxPorts + 1 {
		wide = wide.With(fmt.Sprint("p", i), value.Object())
	}
	for _, schema := range []string{`{"additionalProperties": {"type": "number"}}`, `{"properties": ` + wide.String() + `}`} {
		if got := described(t, schema).arguments(value.MustParse(`{"arguments": {"p1": 1}}`)); got.String() != `{"p1":1}` {
			t.Errorf("%.40s: got %s", schema, got)
		}
	}
}
