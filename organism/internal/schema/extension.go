package schema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// indexKeyword ties a subschema that the library compiles to ours.
const indexKeyword = "morphogen:index"

// withheld are the keywords that the library never sees.
var withheld = []string{
	// The extension checks these. In the library they can take quadratic time:
	// it scans an enum for each value, and its hash ignores signs and nesting.
	"enum", "uniqueItems",
	// The outline reads these, and the extension follows the references.
	"$schema", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$ref", "$dynamicRef", "$recursiveRef",
	// These are annotations, which the library would act on.
	"contentEncoding", "contentMediaType", "regexProperties", "$vocabulary",
}

// delegate returns s as the library is given it, from an object of its keywords
// whose subschemas are in that form already. Even true and false become objects,
// so that a forbidden property is reported at its own place.
func (s *subschema) delegate(object value.Value) value.Value {
	for _, name := range withheld {
		if !object.Get(name).IsZero() {
			object = object.With(name, value.Value{})
		}
	}
	if format, ok := object.Get("format").Text(); ok && formats[format] == nil {
		object = object.With("format", value.Value{})
	}
	if s.onlyRefers && object.Len() > 0 {
		object = value.Object().WithAt(ignored, object)
	}
	return object.With(indexKeyword, value.Int(s.index))
}

// ignored is where delegate puts keywords that do not apply, though a reference may lead into them.
var ignored = []string{"definitions", "ignored"}

// locationOf returns where delegate puts a subschema of s.
func (s *subschema) locationOf(steps []string) string {
	if s.onlyRefers {
		steps = slices.Concat(ignored, steps)
	}
	return s.location + joinLocation(steps)
}

// An extension is our share of checking one subschema.
type extension struct {
	validator *validator
	subschema *subschema
	never     bool
	unique    bool
	enum      map[string]bool // by identity; nil if there is none
}

// Compile implements [jsonschema.ExtCompiler].
func (v *validator) Compile(_ jsonschema.CompilerContext, object map[string]any) (jsonschema.ExtSchema, error) {
	number, _ := object[indexKeyword].(json.Number)
	index, err := number.Int64()
	if err != nil || index < 0 || index >= int64(len(v.outline.subschemas)) {
		return nil, fmt.Errorf("no subschema has the index %q", number)
	}
	s := v.outline.subschemas[index]

	e := &extension{validator: v, subschema: s, never: s.value.Equal(value.Bool(false))}
	if s.onlyRefers {
		return e, nil
	}
	e.unique, _ = s.value.Get("uniqueItems").Bool()
	if enum := s.value.Get("enum"); !enum.IsZero() {
		e.enum = make(map[string]bool)
		for member := range enum.Items() {
			e.enum[identity(toNative(member))] = true
		}
	}
	return e, nil
}

// Validate implements [jsonschema.ExtSchema].
func (e *extension) Validate(ctx jsonschema.ValidationContext, instance any) error {
	e.validator.step()
	var failures []error
	if keyword := e.failedKeyword(instance); keyword != "" {
		failures = append(failures, ctx.Error(keyword, "failed"))
	}
	for _, ref := range e.subschema.references {
		if err := e.validator.follow(ctx, e.subschema, ref, instance); err != nil {
			failures = append(failures, err)
		}
	}
	switch len(failures) {
	case 0:
		return nil
	case 1:
		return failures[0]
	default:
		return jsonschema.ValidationError{}.Group(ctx.Error("", ""), failures...)
	}
}

func (e *extension) failedKeyword(instance any) string {
	switch {
	case e.never:
		return "false"
	case e.enum != nil && !e.enum[identity(instance)]:
		return "enum"
	case e.unique:
		if _, _, found := firstRepeat(instance); found {
			return "uniqueItems"
		}
	}
	return ""
}
