package script

import (
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// legacyRef returns the digest that the original Morphogen gives a request,
// which lacks the fields that we have added.
func legacyRef(request value.Value) string {
	for _, added := range []string{"feedback", "path", "prefill", "tools"} {
		request = request.With(added, value.Value{})
	}
	return request.With("output", reshape.Objects(request.Get("output"), withoutPropertyOrder)).LegacyRef()
}

// withoutPropertyOrder drops the keyword. A property of that name stays: its
// value is a schema, and so never a list.
func withoutPropertyOrder(object value.Value) value.Value {
	if object.Get("propertyOrder").Kind() == value.KindList {
		return object.With("propertyOrder", value.Value{})
	}
	return object
}
