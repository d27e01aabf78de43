package schema

import (
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// follow applies what a reference of s names to the instance. The library is not
// left to do so: it picks among dynamic anchors in the order of a map, and judges
// a part of the value anew for each alternative that leads to it.
func (v *validator) follow(ctx jsonschema.ValidationContext, s *subschema, ref reference, instance any) error {
	outside := len(v.scope)
	defer func() { v.scope = v.scope[:outside] }()
	for r := s.resource; r != v.scope[outside-1]; r = r.outer {
		v.scope = slices.Insert(v.scope, outside, r)
	}
	target := ref.within(v.scope)
	v.scope = append(v.scope, target.resource)

	part, hasPlace := partOf(instance)
	key := application{target, part}
	err, known := v.verdicts[key]
	if !known {
		err = ctx.Validate(v.compiled[target], ref.keyword, instance, "")
		// An error names a place, so it holds for no equal value elsewhere.
		if !v.outline.needsContext && (err == nil || hasPlace) {
			v.verdicts[key] = err
		}
	}
	return err
}

// An application is of one subschema to one part of a value.
type application struct {
	subschema *subschema
	part      any // from partOf
}

// partOf returns a comparable stand-in for a native value: its address, if that
// tells its place in the whole, and else what it equals.
func partOf(native any) (part any, hasPlace bool) {
	switch v := native.(type) {
	case map[string]any:
		return reflect.ValueOf(v).UnsafePointer(), true
	case []any:
		if len(v) == 0 {
			return [0]any{}, false
		}
		return &v[0], true
	default:
		return v, false
	}
}
