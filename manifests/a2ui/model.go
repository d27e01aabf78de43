package a2ui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// steps splits a JSON Pointer. "/" is the whole model.
func steps(pointer string) (path []string) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for step := range strings.FieldsFuncSeq(pointer, func(r rune) bool { return r == '/' }) {
		path = append(path, unescape.Replace(step))
	}
	return path
}

// model is a data model as a tree, in which an update costs only its own size.
type model struct {
	leaf   value.Value // absent in an object or list
	parts  map[string]*model
	isList bool
}

// set replaces the value at a path, or deletes it if v is absent.
func (m *model) set(path []string, v value.Value) {
	for _, step := range path[:min(len(path), value.MaxDepth)] {
		if m.parts[step] == nil {
			if m.parts == nil {
				*m = model{parts: make(map[string]*model), isList: step == "0"}
			}
			m.parts[step] = new(model)
		}
		m = m.parts[step]
	}
	*m = model{isList: v.Kind() == value.KindList}
	if !m.isList && v.Kind() != value.KindObject {
		m.leaf = v
		return
	}
	m.parts = make(map[string]*model)
	for name, member := range v.Members() {
		m.set([]string{name}, member)
	}
	for item := range v.Items() {
		m.set([]string{strconv.Itoa(len(m.parts))}, item)
	}
}

// erase deletes the parts that have one of some names, at any depth.
func (m *model) erase(names map[string]bool) {
	for name, part := range m.parts {
		if names[name] {
			*part = model{}
		}
		part.erase(names)
	}
}

// at returns the part at a path, which is empty if there is none.
func (m *model) at(path []string) *model {
	for _, step := range path {
		if m = m.parts[step]; m == nil {
			return new(model)
		}
	}
	return m
}

// value returns the model as JSON.
func (m *model) value() value.Value {
	if m.parts == nil {
		return m.leaf
	}
	if m.isList {
		items := make([]value.Value, len(m.parts))
		for i := range items {
			items[i] = m.at([]string{strconv.Itoa(i)}).value()
		}
		return value.List(items...)
	}
	var members []value.Member
	for name, part := range m.parts {
		members = append(members, value.Member{Name: name, Value: part.value()})
	}
	return value.Object(members...)
}

// scope is the path of the list's item that a repeated component stands for.
type scope []string

func (s scope) resolve(pointer string) []string {
	if strings.HasPrefix(pointer, "/") {
		return steps(pointer)
	}
	return slices.Concat(s, steps(pointer))
}

func pointerTo(path []string) string { return "/" + strings.Join(path, "/") }
