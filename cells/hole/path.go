package hole

import (
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A Path leads into a value. In a list, a number is an index, "length" and
// "count" give its size, and any other step is taken in each item.
type Path []string

// ParsePath reads a dot path. The empty one leads to the value itself.
func ParsePath(text string) Path {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return strings.Split(text, ".")
}

func (p Path) String() string { return strings.Join(p, ".") }

// In returns what the path leads to, which may be absent.
func (p Path) In(v value.Value) value.Value {
	for i, step := range p {
		if v.Kind() != value.KindList {
			v = v.Get(step)
			continue
		}
		switch index, err := strconv.Atoi(step); {
		case err == nil:
			v = v.Index(index)
		case step == "length" || step == "count":
			v = value.Int(v.Len())
		default:
			var found []value.Value
			for item := range v.Items() {
				found = append(found, p[i:].In(item))
			}
			return value.List(found...)
		}
	}
	return v
}

// A Scope is what holes read: objects, of which the first that has a path gives its value.
type Scope []value.Value

// Get returns the value at a path, which may be absent.
func (s Scope) Get(path Path) value.Value {
	if len(path) > 0 {
		for _, layer := range s {
			if v := path.In(layer); !v.IsZero() {
				return v
			}
		}
	}
	return value.Value{}
}

// A Selection is the part of a value that some paths lead to.
type Selection struct {
	whole bool
	steps map[string]*Selection
}

// Select returns the selection of the paths in a list of texts.
func Select(paths value.Value) *Selection {
	root := new(Selection)
	for path := range paths.Items() {
		at := root
		for _, step := range ParsePath(path.TextOrEmpty()) {
			if at.steps == nil {
				at.steps = map[string]*Selection{}
			}
			if at.steps[step] == nil {
				at.steps[step] = new(Selection)
			}
			at = at.steps[step]
		}
		at.whole = true
	}
	return root
}

// Of returns v without all that no path leads to. Each path gives the same in both.
func (s *Selection) Of(v value.Value) value.Value { return narrow(v, []*Selection{s}) }

func narrow(v value.Value, selections []*Selection) value.Value {
	for _, s := range selections {
		if s.whole {
			return v
		}
	}
	switch v.Kind() {
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			if inner := stepInto(selections, name); inner != nil {
				members = append(members, value.Member{Name: name, Value: narrow(member, inner)})
			}
		}
		return value.Object(members...)
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			if item = narrow(item, append(stepInto(selections, strconv.Itoa(len(items))), selections...)); item.IsZero() {
				item = value.Null() // which keeps the others in their places
			}
			items = append(items, item)
		}
		return value.List(items...)
	}
	return value.Value{}
}

func stepInto(selections []*Selection, step string) (inner []*Selection) {
	for _, s := range selections {
		if next := s.steps[step]; next != nil {
			inner = append(inner, next)
		}
	}
	return inner
}
