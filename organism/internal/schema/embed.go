package schema

import (
	"net/url"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Embed returns a schema that means the same once it stands at a pointer within
// another, beside others of its kind.
func Embed(schema value.Value, at ...string) value.Value {
	if embedded, ok := WithPointers(schema, at...); ok {
		return embedded
	}
	if !schema.Get("$id").IsZero() {
		return schema
	}
	return schema.With("$id", value.Text(rootURL.JoinPath(joinLocation(at), "/").String()))
}

// WithPointers returns a schema with no ids or anchors, whose references are
// all pointers: many models and clients can follow no others. The schema is to
// stand at the given place. No pointer can stand for a dynamic reference.
func WithPointers(schema value.Value, at ...string) (_ value.Value, ok bool) {
	if !strings.Contains(schema.String(), `"$`) {
		return schema, true
	}
	o, err := newOutline(schema)
	if err != nil || slices.ContainsFunc(o.subschemas, (*subschema).refersDynamically) {
		return value.Value{}, false
	}
	return o.embed(document.FromValue("", schema).Root(), nil, at), true
}

func (s *subschema) refersDynamically() bool {
	return slices.ContainsFunc(s.references, func(r reference) bool { return r.keyword != "$ref" })
}

func (o *outline) embed(n document.Node, pointer, at []string) value.Value {
	if n.Value.Kind() != value.KindObject {
		return n.Value
	}
	embedded := mapSubschemas(n, func(sub document.Node, steps ...string) value.Value {
		return o.embed(sub, slices.Concat(pointer, steps), at)
	})
	for _, name := range []string{"$anchor", "$dynamicAnchor", "$id", "$recursiveAnchor", "$schema"} {
		embedded = embedded.With(name, value.Value{})
	}
	for _, r := range o.byPointer[joinPointer(pointer)].references {
		target := url.URL{Fragment: joinPointer(slices.Concat(at, r.target.pointer))}
		embedded = embedded.With("$ref", value.Text("#"+target.EscapedFragment()))
	}
	return embedded
}
