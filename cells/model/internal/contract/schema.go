package contract

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// branchesOf returns the alternatives of a schema that only offers a choice
// among others, and the keyword that holds them.
func branchesOf(schema value.Value) (keyword string, branches []value.Value) {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		list := schema.Get(keyword)
		if list.Len() > 0 && (keyword != "allOf" || list.Len() == 1) && len(typesOf(schema)) == 0 {
			return keyword, slices.Collect(list.Items())
		}
	}
	return "", nil
}

// constantsOf returns the list of the only values that a schema admits, if it has one.
func constantsOf(schema value.Value) value.Value {
	if constant := schema.Get("const"); !constant.IsZero() {
		return value.List(constant)
	}
	return schema.Get("enum")
}

var typeNames = map[value.Kind]string{
	value.KindNull: "null", value.KindBool: "boolean", value.KindNumber: "number",
	value.KindText: "string", value.KindList: "array", value.KindObject: "object",
}

// typesOf returns the types that a schema names, or else those that it implies.
func typesOf(schema value.Value) []string {
	var types []string
	switch named := schema.Get("type"); {
	case !named.IsZero():
		types = reshape.Texts(named)
	case !schema.Get("properties").IsZero():
		types = []string{"object"}
	case !schema.Get("items").IsZero():
		types = []string{"array"}
	default:
		for constant := range constantsOf(schema).Items() {
			if name := typeNames[constant.Kind()]; !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return types
}

func has(list, item value.Value) bool {
	return slices.ContainsFunc(slices.Collect(list.Items()), item.Equal)
}
