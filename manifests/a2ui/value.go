package a2ui

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

func orElse(v, other value.Value) value.Value {
	if v.IsZero() {
		return other
	}
	return v
}

func object(key string, v value.Value) value.Value {
	return value.Object(value.Member{Name: key, Value: v})
}

func hasAny(object value.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !object.Get(key).IsZero() })
}

type props map[string]value.Value

func (p props) value() value.Value {
	var members []value.Member
	for name, v := range p {
		members = append(members, value.Member{Name: name, Value: v})
	}
	return value.Object(members...)
}

func optional(text string) value.Value {
	if text == "" {
		return value.Value{}
	}
	return value.Text(text)
}
