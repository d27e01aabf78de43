package mcp

import (
	"encoding/json"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

const (
	maxPorts = 256

	// These count bytes, which are never fewer than the characters of a ceiling,
	// and leave room for an ellipsis.
	maxPortDescription = 2_000 - 1
	maxToolDescription = 8_000 - 1

	// wholePort is the one input of a tool whose schema does not split into ports.
	wholePort = "arguments"
)

// A listing is a tool as its server lists it.
type listing struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	Meta         json.RawMessage `json:"_meta"`
}

// A remoteTool is a signature, with the way back to the server's names.
type remoteTool struct {
	organism.Tool
	name       string
	parameters map[string]string // the property of each input; nil if wholePort takes them all
	fields     map[string]string // the property of each output that is one
	structured bool              // it has promised structured content
}

func describe(l listing, policy organism.Tool) remoteTool {
	t := remoteTool{Tool: policy, name: l.Name}
	t.Description, t.Inputs, t.InputOrder = value.Clip(l.Description, maxToolDescription), nil, nil

	input := normalForm(l.InputSchema)
	if splits(input) {
		t.Inputs, t.parameters = propertyPorts(input, nil)
	} else {
		t.Inputs = []organism.Port{{Name: wholePort, Type: organism.JSON, Optional: true, Schema: admissible(input)}}
	}

	output := normalForm(l.OutputSchema)
	t.structured = output.Kind() == value.KindObject
	t.Outputs = []organism.Port{
		{Name: "text", Type: organism.Text},
		{Name: "data", Type: organism.JSON, Optional: true, Schema: admissible(output)},
		{Name: "file", Type: organism.File, Optional: true},
		{Name: "files", Type: organism.JSON, Optional: true},
	}
	var fields []organism.Port
	fields, t.fields = propertyPorts(output, t.Outputs)
	for _, port := range fields {
		port.Optional = true
		t.Outputs = append(t.Outputs, port)
	}
	return t
}

// splits reports whether a port for each property can say all that the tool takes.
func splits(schema value.Value) bool {
	if count := len(propertyNames(schema)); count > 0 {
		return count <= maxPorts
	}
	return !slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "patternProperties", "additionalProperties"}, func(keyword string) bool {
		return !schema.Get(keyword).IsZero() && !schema.Get(keyword).Equal(value.Bool(false))
	})
}

// propertyPorts returns as many ports as fit beside the given ones, and the
// property that each stands for.
func propertyPorts(schema value.Value, beside []organism.Port) (ports []organism.Port, properties map[string]string) {
	names := propertyNames(schema)
	names = names[:min(len(names), maxPorts-len(beside))]
	required, schemaOf := reshape.Texts(schema.Get("required")), organism.PropertySchemas(schema)
	properties = map[string]string{}
	for _, property := range names {
		name := freeName(property, func(name string) bool {
			_, given := properties[name]
			return given || organism.PortIndex(beside, name) >= 0 || name != property && slices.Contains(names, name)
		})
		port := organism.Port{Name: name, Type: organism.JSON, Optional: !slices.Contains(required, property)}
		if own := schema.Get("properties").Get(property); own.Kind() == value.KindObject {
			port.Description = value.Clip(own.Get("description").TextOrEmpty(), maxPortDescription)
			port.Schema = admissible(firstPresent(schemaOf(property), typeOf(own)).With("description", value.Value{}))
		}
		ports, properties[name] = append(ports, port), property
	}
	return ports, properties
}

// propertyNames lists the properties as they were written, and then those that
// are only required.
func propertyNames(schema value.Value) []string {
	names := reshape.Texts(schema.Get("propertyOrder"))
	for name := range schema.Get("properties").Members() {
		names = append(names, name)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(names, reshape.Texts(schema.Get("required"))...), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// arguments turns a call's inputs by port into what the server expects.
func (t remoteTool) arguments(inputs value.Value) value.Value {
	if t.parameters == nil {
		return firstPresent(inputs.Get(wholePort), value.Object())
	}
	var members []value.Member
	for port, v := range inputs.Members() {
		members = append(members, value.Member{Name: t.parameters[port], Value: v})
	}
	return value.Object(members...)
}

func firstPresent(values ...value.Value) value.Value {
	for _, v := range values {
		if !v.IsZero() {
			return v
		}
	}
	return value.Value{}
}
