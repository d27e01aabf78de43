package mcpserver

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Ordered returns the text of a schema in normal form as other programs expect
// it: with its properties in the order of propertyOrder, and without that keyword.
func Ordered(schema value.Value) []byte { return appendOrdered(nil, schema, value.Value{}) }

// appendOrdered puts an object's members in the given order, if there is one.
func appendOrdered(dst []byte, v, order value.Value) []byte {
	switch v.Kind() {
	case value.KindList:
		dst = append(dst, '[')
		for i, item := range slices.Collect(v.Items()) {
			dst = appendOrdered(separate(dst, i), item, value.Value{})
		}
		return append(dst, ']')
	case value.KindObject:
		var propertyOrder value.Value
		if stated := v.Get("propertyOrder"); stated.Kind() == value.KindList { // else it is a property of that name
			v, propertyOrder = v.With("propertyOrder", value.Value{}), stated
		}
		dst = append(dst, '{')
		for i, name := range memberNames(v, order) {
			var within value.Value
			if name == "properties" {
				within = propertyOrder
			}
			dst = appendOrdered(append(value.AppendText(separate(dst, i), name), ':'), v.Get(name), within)
		}
		return append(dst, '}')
	}
	return append(dst, v.String()...)
}

func memberNames(object, order value.Value) (names []string) {
	rank := map[string]int{}
	for name := range order.Items() {
		rank[name.TextOrEmpty()] = len(rank)
	}
	for name := range object.Members() {
		names = append(names, name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	return names
}

func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}
