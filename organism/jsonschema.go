package organism

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// ObjectSchema returns the JSON Schema of an object with a member for each
// port, in the given order or else their own. Like every schema in normal form,
// it states that order as propertyOrder.
func ObjectSchema(ports []Port, order []string) value.Value {
	properties := make([]value.Member, len(ports))
	var required []string
	for i := range ports {
		port := &ports[i]
		base := "#/properties/" + port.Name
		if port.Many {
			base += "/items"
		}
		properties[i] = member(port.Name, rebase(port.jsonSchema(), base))
		if port.Required() {
			required = append(required, port.Name)
		}
	}
	schema := value.Object(member("properties", value.Object(properties...)), member("type", value.Text("object")))
	if len(required) > 0 {
		schema = schema.With("required", value.Texts(required))
	}
	if order == nil {
		order = portNames(ports)
	}
	if len(ports) > 1 {
		schema = schema.With("propertyOrder", value.Texts(order))
	}
	return schema
}

const fileSchema = `{"type": "object", "required": ["digest", "mediaType", "name", "size"], "properties": {
	"digest": {"type": "string"}, "mediaType": {"type": "string"}, "name": {"type": "string"}, "size": {"type": "integer"}}}`

func (p *Port) jsonSchema() value.Value {
	schema := value.Object(member("type", value.Text("string")))
	switch {
	case p.Type == File:
		schema = value.MustParse(fileSchema)
	case p.Type == JSON && p.Schema.Kind() == value.KindObject:
		schema = p.Schema.With("$schema", value.Value{}).With("$id", value.Value{})
	case p.Type == JSON:
		schema = value.Object()
	case len(p.Labels) > 0:
		schema = schema.With("enum", value.Texts(p.Labels))
	}
	if p.Many {
		schema = value.Object(member("items", schema), member("type", value.Text("array")))
	}
	if p.Description != "" {
		schema = schema.With("description", value.Text(p.Description))
	}
	if !p.Default.IsZero() {
		schema = schema.With("default", p.Default)
	}
	return schema
}

// rebase keeps a schema's references to its own parts true once it stands at
// base within another.
func rebase(schema value.Value, base string) value.Value {
	if !strings.Contains(schema.String(), `"$ref":"#`) {
		return schema
	}
	within := func(part value.Value) value.Value { return rebase(part, base) }
	if schema.Kind() == value.KindList {
		return reshape.Parts(schema, within)
	}
	for keyword, part := range schema.Members() {
		switch keyword {
		case "const", "default", "enum", "examples": // data, whatever it looks like
		case "$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties":
			schema = schema.With(keyword, reshape.Parts(part, within))
		case "$ref":
			if pointer, ok := strings.CutPrefix(part.TextOrEmpty(), "#"); ok && (pointer == "" || pointer[0] == '/') {
				schema = schema.With(keyword, value.Text(base+pointer))
			}
		default:
			schema = schema.With(keyword, within(part))
		}
	}
	return schema
}

// InterfaceSchemas returns the JSON Schemas of the arguments and of the outputs,
// by their names in the interface. No output is required, since a skip can
// leave any out.
func (o *Organism) InterfaceSchemas() (inputs, outputs value.Value) {
	results := o.exposed(o.Outputs)
	for i := range results {
		results[i].Optional, results[i].Default = true, value.Value{}
	}
	return ObjectSchema(o.exposed(o.Inputs), nil), ObjectSchema(results, nil)
}
