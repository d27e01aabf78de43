// Package reshape holds the walks over values that several packages need.
package reshape

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Parts passes each item of a list, or each member of an object, through change.
// Any other value it returns as it is.
func Parts(v value.Value, change func(value.Value) value.Value) value.Value {
	switch v.Kind() {
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			items = append(items, change(item))
		}
		return value.List(items...)
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			members = append(members, value.Member{Name: name, Value: change(member)})
		}
		return value.Object(members...)
	}
	return v
}

// Objects replaces each object in v, from the inside out, by what change makes of it.
func Objects(v value.Value, change func(value.Value) value.Value) value.Value {
	v = Parts(v, func(part value.Value) value.Value { return Objects(part, change) })
	if v.Kind() == value.KindObject {
		return change(v)
	}
	return v
}

// AsText leaves text as it is, and prints anything else as canonical JSON.
func AsText(v value.Value) string {
	if text, ok := v.Text(); ok {
		return text
	}
	return v.String()
}

// Texts returns the items of a list, with "" for any that is no text. One text stands for a list of it.
func Texts(v value.Value) (texts []string) {
	if text, ok := v.Text(); ok {
		return []string{text}
	}
	for item := range v.Items() {
		texts = append(texts, item.TextOrEmpty())
	}
	return texts
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Follow returns the part of root that a reference such as #/$defs/a points to.
// It is absent if the reference is no JSON Pointer.
func Follow(root value.Value, ref string) value.Value {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return value.Value{}
	}
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && root.Kind() == value.KindList {
			root = root.Index(i)
		} else {
			root = root.Get(pointerEscapes.Replace(step))
		}
	}
	return root
}
