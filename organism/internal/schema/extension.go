package schema

import (
	"encoding/json"
	"fmt"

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
	return object.With(indexKeyword, value.Int(s.index))
}

// An extension is our share of checking one subschema.
type extension struct {
	validator *validator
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
	schema := v.outline.subschemas[index].value

	e := &extension{validator: v, never: schema.Equal(value.Bool(false))}
	e.unique, _ = schema.Get("uniqueItems").Bool()
	if enum := schema.Get("enum"); !enum.IsZero() {
		e.enum = make(map[string]bool)
		for member := range enum.Items() {
			e.enum[identity(new(census).native(member, 1))] = true
		}
	}
	return e, nil
}

// Validate implements [jsonschema.ExtSchema].
func (e *extension) Validate(ctx jsonschema.ValidationContext, instance any) error {
	e.validator.step()
	switch {
	case e.never:
		return ctx.Error("false", "failed")
	case e.enum != nil && !e.enum[identity(instance)]:
		return ctx.Error("enum", "failed")
	case e.unique && hasRepeat(instance):
		return ctx.Error("uniqueItems", "failed")
	}
	return nil
}

func hasRepeat(instance any) bool {
	items, _ := instance.([]any)
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		seen[identity(item)] = true
	}
	return len(seen) < len(items)
}
