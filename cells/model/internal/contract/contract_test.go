package contract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

var strict = Dialect{AllRequired: true, Recursive: true}

func native(schema string, dialect Dialect) (Contract, error) {
	return Native(&organism.Port{Type: organism.JSON, Schema: value.MustParse(schema)}, dialect)
}

func TestReduction(t *testing.T) {
	const text = `{"type": "string"}`
	for name, tc := range map[string]struct{ schema, want string }{
		"a constraint is told":    {`{"type": "string", "pattern": "^a", "description": "A name."}`, `{"type": "string", "description": "A name.\nMust also meet: {\"pattern\":\"^a\"}"}`},
		"a common format is kept": {`{"type": "string", "format": "date"}`, `{"type": "string", "format": "date"}`},
		"const becomes enum":      {`{"const": 9007199254740993}`, `{"type": "number", "enum": [9007199254740993]}`},
		"oneOf becomes anyOf":     {`{"oneOf": [` + text + `, {"type": "null"}]}`, `{"anyOf": [` + text + `, {"type": "null"}]}`},
		"a reference is followed": {`{"items": {"allOf": [{"$ref": "#/$defs/a~1b"}]}, "$defs": {"a/b": ` + text + `}}`, `{"type": "array", "items": ` + text + `}`},
		"recursion gets a name":   {`{"items": {"$ref": "#"}}`, `{"type": "array", "items": {"type": "array", "items": {"$ref": "#/$defs/part0"}}}`},
		"an anchor is followed":   {`{"items": {"$ref": "#a"}, "$defs": {"a": {"$anchor": "a", "type": "string"}}}`, `{"type": "array", "items": ` + text + `}`},
		"a reference starts from the nearest id": {
			`{"items": {"$id": "urn:example:inner", "$ref": "#/$defs/a", "$defs": {"a": ` + text + `}}, "$defs": {"a": {"type": "number"}}}`,
			`{"type": "array", "items": ` + text + `}`,
		},
		"optional becomes nullable": {
			`{"items": {"properties": {"a": ` + text + `}}}`,
			`{"type": "array", "items": {"type": "object", "additionalProperties": false, "required": ["a"],
				"properties": {"a": {"anyOf": [` + text + `, {"type": "null"}]}}}}`,
		},
	} {
		c, err := native(tc.schema, strict)
		reduced, _ := value.Parse(c.Schema)
		if got := reduced.Get("properties").Get(wrapperKey); !got.Equal(value.MustParse(tc.want)) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
		if recurs := strings.Contains(tc.want, "$ref"); recurs == reduced.Get("$defs").Get("part0").IsZero() {
			t.Errorf("%s: got the definitions %s", name, reduced.Get("$defs"))
		}
	}
}

func TestASchemaThatClosingWouldChangeIsStated(t *testing.T) {
	const listed = `"properties": {"a": {"type": "string"}}`
	for _, schema := range []string{
		`{"properties": {"a": {}}}`,
		`{"properties": {"a": {"type": "object"}}}`,
		`{"type": "array"}`,
		`{"$dynamicAnchor": "a", "items": {"$dynamicRef": "#a"}}`,
		`{"enum": [{"a": 1}]}`,
		`{"prefixItems": [{"type": "string"}], "items": {"type": "number"}}`,
		`{"allOf": [{` + listed + `}, {"required": ["a"]}]}`,
		`{` + listed + `, "required": ["b"]}`,
		`{` + listed + `, "additionalProperties": true}`,
		`{` + listed + `, "patternProperties": {"^x": true}}`,
		`{` + listed + `, "oneOf": [{"properties": {"b": true}}]}`,
		`{` + listed + `, "$ref": "#/$defs/more", "$defs": {"more": {"required": ["b"]}}}`,
	} {
		if c, err := native(schema, strict); err != nil || c.Schema != nil || !strings.HasSuffix(c.Instruction, value.MustParse(schema).String()) {
			t.Errorf("%s: got the schema %s, the instruction %q and %v", schema, c.Schema, c.Instruction, err)
		}
	}
}

func TestReferencesThatMultiplyAreRefused(t *testing.T) {
	defs := `"d40": {"type": "string"}`
	for i := range 40 {
		defs += fmt.Sprintf(`, "d%d": {"properties": {"a": {"$ref": "#/$defs/d%d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i+1)
	}
	if _, err := native(`{"$ref": "#/$defs/d0", "$defs": {`+defs+`}}`, Dialect{}); err == nil {
		t.Error("got no error")
	}
}

func TestOnlyTheNullsThatWereAddedAreRemoved(t *testing.T) {
	c, err := native(`{"properties": {"name": {"type": "string"}, "parent": {"enum": ["a", null]},
		"children": {"items": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}}}}`, strict)
	if err != nil {
		t.Fatal(err)
	}
	got, err := c.Read(`{"name": null, "parent": null, "children": [null, {"name": null, "parent": "a", "children": null}]}`)
	if want := value.MustParse(`{"parent": null, "children": [null, {"parent": "a"}]}`); !got.Equal(want) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
