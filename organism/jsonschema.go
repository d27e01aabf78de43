package organism

import (
	"github.com/morphogen-go/morphogen/organism/internal/schema"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ObjectSchema returns the JSON Schema of an object with a member for each
// port, in the given order or else their own. Like every schema in normal form,
// it states that order as propertyOrder.
func ObjectSchema(ports []Port, order []string) value.Value {
	properties := make([]value.Member, len(ports))
	var required []string
	for i := range ports {
		port := &ports[i]
		properties[i] = member(port.Name, port.jsonSchema())
		if port.Required() {
			required = append(required, port.Name)
		}
	}
	object := value.Object(member("properties", value.Object(properties...)), member("type", value.Text("object")))
	if len(required) > 0 {
		object = object.With("required", value.Texts(required))
	}
	if order == nil {
		order = portNames(ports)
	}
	if len(ports) > 1 {
		object = object.With("propertyOrder", value.Texts(order))
	}
	return object
}

const fileSchema = `{"type": "object", "required": ["digest", "mediaType", "name", "size"], "properties": {
	"digest": {"type": "string"}, "mediaType": {"type": "string"}, "name": {"type": "string"}, "size": {"type": "integer"}}}`

// jsonSchema returns the port's part of an [ObjectSchema].
func (p *Port) jsonSchema() value.Value {
	own := value.Object(member("type", value.Text("string")))
	switch {
	case p.Type == File:
		own = value.MustParse(fileSchema)
	case p.Type == JSON && p.Schema.Kind() == value.KindObject:
		at := []string{"properties", p.Name}
		if p.Many {
			at = append(at, "items")
		}
		own = schema.Embed(p.Schema, at...)
	case p.Type == JSON:
		own = value.Object()
	case len(p.Labels) > 0:
		own = own.With("enum", value.Texts(p.Labels))
	}
	if p.Many {
		own = value.Object(member("items", own), member("type", value.Text("array")))
	}
	if p.Description != "" {
		own = own.With("description", value.Text(p.Description))
	}
	if !p.Default.IsZero() {
		own = own.With("default", p.Default)
	}
	return own
}

// PointerSchema returns the port's schema in 2020-12, with each reference as a
// pointer from its root, unless no pointer can stand for one.
func (p *Port) PointerSchema() (_ value.Value, ok bool) { return schema.WithPointers(p.Schema) }

// PropertySchemas returns a function that gives the schema of each of an object's
// properties, with all that it refers to. That is absent if it cannot stand alone.
func PropertySchemas(object value.Value) func(name string) value.Value {
	return schema.Properties(object)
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
