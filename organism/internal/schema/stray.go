package schema

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// IsStrayField reports whether it is a slip to read a field of a value that fits
// schema, which is a part of whole.
func IsStrayField(field string, schema, whole value.Value) (hint string, stray bool) {
	var listed []string
	for name := range schema.Get("properties").Members() {
		listed = append(listed, name)
	}
	return isStray(field, schema, listed, func(quoted string) bool { return strings.Contains(whole.String(), quoted) })
}

// checkRequired reports the first required name that is a slip.
func checkRequired(n document.Node, whole value.Value, c *document.Checker) {
	required := n.Get("required")
	if required.Value.Len() == 0 || !isNames(required.Value) {
		return
	}
	names := slices.Sorted(slices.Values(reshape.Texts(required.Value)))
	optional := slices.DeleteFunc(n.Get("properties").WrittenKeys(), func(key string) bool {
		_, isRequired := slices.BinarySearch(names, key)
		return isRequired
	})
	isKey := func(quoted string) bool { return strings.Contains(whole.String(), quoted+":") }
	for _, item := range required.Items() {
		if hint, stray := isStray(item.Value.TextOrEmpty(), n.Value, optional, isKey); stray {
			c.Add(item.Problem(`%s is not among the "properties"`, item.Value.Excerpt()).WithHint(hint))
			return
		}
	}
}

// isStray reports whether a schema rules out a property, or else says nothing of one
// that nearly spells a candidate and is not known elsewhere, as under "$defs".
func isStray(name string, schema value.Value, candidates []string, isKnown func(quoted string) bool) (hint string, stray bool) {
	properties, others := schema.Get("properties"), schema.Get("additionalProperties")
	if properties.Len() == 0 || !properties.Get(name).IsZero() || !schema.Get("patternProperties").IsZero() {
		return "", false
	}
	if others.IsZero() {
		_, isNear := document.Nearest(name, candidates)
		stray = isNear && !isKnown(value.Text(name).String())
	} else {
		stray = others.Equal(value.Bool(false))
	}
	if !stray {
		return "", false
	}
	return document.Suggest(name, candidates), true
}
