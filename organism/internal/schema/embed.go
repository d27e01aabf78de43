package schema

import (
	"net/url"
	"slices"
	"strconv"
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

// WithPointers returns a schema in 2020-12 with no ids or anchors, whose references
// are all pointers: many models and clients can follow no others. The schema is to
// stand at the given place. No pointer can stand for a dynamic reference, or lead
// to what an older draft ignores.
func WithPointers(schema value.Value, at ...string) (_ value.Value, ok bool) {
	if !strings.Contains(schema.String(), `"$`) {
		return schema, true
	}
	o, err := survey(schema)
	if err != nil {
		return value.Value{}, false
	}
	r := rewriter{outline: o, locate: func(target *subschema) ([]string, bool) {
		pointer, ok := o.modernPointer(target)
		return slices.Concat(at, pointer), ok
	}}
	rewritten := r.rewrite(o.subschemas[0])
	return rewritten, !r.failed
}

// Properties returns a function that gives the schema of a property, in the form of
// [WithPointers] and with a copy under "$defs" of each other part that it refers to.
// That is absent if a reference is dynamic, or leads nowhere.
func Properties(schema value.Value) func(name string) value.Value {
	o, err := survey(schema)
	return func(name string) value.Value {
		if err != nil {
			return value.Value{}
		}
		return o.standAlone(o.byPointer[joinPointer([]string{"properties", name})])
	}
}

func (o *outline) standAlone(part *subschema) value.Value {
	if part == nil {
		return value.Value{}
	}
	var targets []*subschema
	names, taken := map[*subschema]string{}, map[string]bool{}
	r := rewriter{outline: o, dropsDefinitions: true, locate: func(target *subschema) ([]string, bool) {
		if _, named := names[target]; !named {
			name := "root"
			if n := len(target.pointer); n > 0 {
				name = target.pointer[n-1]
			}
			for taken[name] {
				name += "_" + strconv.Itoa(len(targets))
			}
			targets, names[target], taken[name] = append(targets, target), name, true
		}
		return []string{"$defs", names[target]}, true
	}}
	alone := r.rewrite(part)
	var defs []value.Member
	for len(defs) < len(targets) { // which grow meanwhile
		target := targets[len(defs)]
		defs = append(defs, value.Member{Name: names[target], Value: r.rewrite(target)})
	}
	switch {
	case r.failed:
		return value.Value{}
	case len(defs) == 0:
		return alone
	}
	return alone.With("$defs", value.Object(defs...))
}

// A rewriter gives subschemas the form of [WithPointers].
type rewriter struct {
	*outline
	locate           func(target *subschema) (pointer []string, ok bool)
	dropsDefinitions bool
	failed           bool
}

var naming = []string{"$anchor", "$dynamicAnchor", "$id", "$recursiveAnchor", "$schema"}

func (r *rewriter) rewrite(s *subschema) value.Value {
	if s.value.Kind() != value.KindObject {
		return s.value
	}
	nameOf := func(keyword string) string {
		if slices.Contains(naming, keyword) || r.dropsDefinitions && slices.Contains(defining, keyword) {
			return ""
		}
		return r.modernName(s, keyword)
	}
	mapped := mapSubschemas(document.FromValue("", s.value).Root(), func(sub document.Node, steps ...string) value.Value {
		if nameOf(steps[0]) == "" {
			return sub.Value
		}
		return r.rewrite(r.byPointer[joinPointer(slices.Concat(s.pointer, steps))])
	})
	var members []value.Member
	for keyword, argument := range mapped.Members() {
		switch name := nameOf(keyword); name {
		case "":
		case "$ref":
			members = append(members, value.Member{Name: name, Value: r.pointerFrom(s)})
		case "$dynamicRef", "$recursiveRef":
			r.failed = true
		default:
			members = append(members, value.Member{Name: name, Value: argument})
		}
	}
	return value.Object(members...)
}

func (r *rewriter) pointerFrom(s *subschema) value.Value {
	if ref, err := r.reference(s, "$ref"); err == nil {
		if pointer, ok := r.locate(ref.target); ok {
			return value.Text("#" + (&url.URL{Fragment: joinPointer(pointer)}).EscapedFragment())
		}
	}
	r.failed = true
	return value.Value{}
}
