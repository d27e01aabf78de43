package organism

import (
	"iter"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// The keywords whose arguments are data, and those whose arguments' keys are names.
var (
	holdData  = []string{"const", "default", "dependentRequired", "enum", "examples"}
	holdNames = []string{"$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties"}
)

// OrderedSchema returns the text of a schema in normal form, with the properties at
// every depth in their propertyOrder and that keyword gone. A model writes them
// in the order that it is shown.
func OrderedSchema(schema value.Value) []byte { return appendSchema(nil, schema) }

func appendSchema(dst []byte, schema value.Value) []byte {
	switch schema.Kind() {
	case value.KindObject:
		return appendObject(dst, schema.With("propertyOrder", value.Value{}).Members(), func(dst []byte, keyword string, argument value.Value) []byte {
			switch {
			case keyword == "properties":
				return appendObject(dst, OrderedProperties(schema), appendNamed)
			case slices.Contains(holdNames, keyword):
				return appendObject(dst, argument.Members(), appendNamed)
			case slices.Contains(holdData, keyword):
				return append(dst, argument.String()...)
			}
			return appendSchema(dst, argument)
		})
	case value.KindList:
		dst = append(dst, '[')
		separator := ""
		for item := range schema.Items() {
			dst, separator = appendSchema(append(dst, separator...), item), ","
		}
		return append(dst, ']')
	}
	return append(dst, schema.String()...)
}

func appendNamed(dst []byte, _ string, schema value.Value) []byte { return appendSchema(dst, schema) }

func appendObject(dst []byte, members iter.Seq2[string, value.Value], appendMember func([]byte, string, value.Value) []byte) []byte {
	dst = append(dst, '{')
	separator := ""
	for name, member := range members {
		dst = append(value.AppendText(append(dst, separator...), name), ':')
		dst, separator = appendMember(dst, name, member), ","
	}
	return append(dst, '}')
}

// OrderedProperties yields those of a schema, in the order in which they were written.
func OrderedProperties(schema value.Value) iter.Seq2[string, value.Value] {
	all, order := schema.Get("properties"), schema.Get("propertyOrder")
	if order.IsZero() {
		return all.Members()
	}
	return func(yield func(string, value.Value) bool) {
		for name := range order.Items() {
			if name := name.TextOrEmpty(); !yield(name, all.Get(name)) {
				return
			}
		}
	}
}
