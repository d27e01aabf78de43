package script

import "github.com/morphogen-go/morphogen/organism/value"

// legacyRef returns the digest that the original Morphogen gives a request,
// which lacks the fields that we have added.
func legacyRef(request value.Value) string {
	for _, added := range []string{"feedback", "path", "prefill", "tools"} {
		request = request.With(added, value.Value{})
	}
	return request.With("output", withoutPropertyOrder(request.Get("output"))).LegacyRef()
}

// withoutPropertyOrder drops the keyword at every depth. A property of that
// name stays: its value is a schema, and so never a list.
func withoutPropertyOrder(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			items = append(items, withoutPropertyOrder(item))
		}
		return value.List(items...)
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			if name != "propertyOrder" || member.Kind() != value.KindList {
				members = append(members, value.Member{Name: name, Value: withoutPropertyOrder(member)})
			}
		}
		return value.Object(members...)
	default:
		return v
	}
}
