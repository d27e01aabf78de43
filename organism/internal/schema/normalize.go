package schema

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// Normalize returns the normal form of a schema, which is its own normal form.
// Canonical JSON sorts keys, yet a model answers in the order in which it is
// shown the properties; so each subschema with two or more lists them, as they
// were written, under "propertyOrder".
//
// It reports to c the slips that leave a schema valid but not as it was meant.
// What makes one invalid is left to [Compile].
func Normalize(n document.Node, c *document.Checker) value.Value { return normalize(n, n.Value, c) }

func normalize(n document.Node, whole value.Value, c *document.Checker) value.Value {
	if n.Value.Kind() != value.KindObject {
		return n.Value
	}
	checkSpelling(n, c)
	checkConstants(n, c)
	checkRequired(n, whole, c)
	normal := mapSubschemas(n, func(sub document.Node, _ ...string) value.Value { return normalize(sub, whole, c) })

	properties, order := n.Get("properties"), n.Get("propertyOrder")
	switch {
	case !order.Missing():
		checkOrder(order, properties.Value, c)
	case properties.Value.Kind() == value.KindObject && properties.Value.Len() >= 2:
		return normal.With("propertyOrder", value.Texts(properties.WrittenKeys()))
	}
	return normal
}

func checkOrder(order document.Node, properties value.Value, c *document.Checker) {
	isStranger := func(name string) bool { return properties.Get(name).IsZero() }
	names := reshape.Texts(order.Value)
	if !isNames(order.Value) || len(names) != properties.Len() || slices.ContainsFunc(names, isStranger) {
		c.Add(order.Problem(`expected a list that names each of the "properties" once`).
			WithHint("leave it out to keep the order in which they are written"))
	}
}

// lookalikes are annotations in common use that resemble a keyword by chance.
var lookalikes = []string{"comment", "example", "id", "note"}

func checkSpelling(n document.Node, c *document.Checker) {
	for name, argument := range n.Members() {
		if _, known := keywords[name]; known || strings.HasPrefix(name, "x-") || slices.Contains(lookalikes, name) {
			continue
		}
		// There are too many keywords to list, so any hint is a near miss.
		if hint := document.Suggest(name, keywordNames); hint != "" {
			c.Add(argument.KeyProblem("unknown keyword %q", name).WithHint(hint))
		}
	}
}

// checkConstants reports a "const" or a member of "enum" that "type" rules out.
func checkConstants(n document.Node, c *document.Checker) {
	types := reshape.Texts(n.Value.Get("type"))
	if len(types) == 0 || slices.ContainsFunc(types, func(name string) bool { return !isTypeName(name) }) {
		return
	}
	check := func(constant document.Node) {
		switch v := constant.Value; {
		case v.IsZero(), slices.ContainsFunc(types, func(name string) bool { return hasType(v, name) }):
		case slices.Contains(types, "string") && (v.Kind() == value.KindNumber || v.Kind() == value.KindBool):
			c.Text(constant) // for its advice on quoting
		default:
			c.Add(constant.Problem(`%s can never match, because "type" asks for %s`, v.Excerpt(), describeTypes(types)))
		}
	}
	check(n.Get("const"))
	for _, member := range n.Get("enum").Items() {
		check(member)
	}
}
