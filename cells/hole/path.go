package hole

import (
	"cmp"
	"maps"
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

// inState returns the path under which a scope has the morph's own value for
// state.KEY, or nil if this is no such path.
func (p Path) inState() Path {
	if len(p) < 2 || p[0] != "state" {
		return nil
	}
	return append(Path{State}, p[1:]...)
}

// A Scope is what holes read: objects, of which the first that has a path gives its value.
type Scope []value.Value

// Get returns the value at a path, which may be absent. state.KEY is sought under
// [State] first, since many APIs give their items a state too.
func (s Scope) Get(path Path) value.Value {
	if v := s.first(path.inState()); !v.IsZero() {
		return v
	}
	return s.first(path)
}

func (s Scope) first(path Path) value.Value {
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
func (s *Selection) Of(v value.Value) value.Value {
	switch {
	case s.whole:
		return v
	case v.Kind() == value.KindObject:
		members, same := make([]value.Member, 0, 16), true
		for name, member := range v.Members() {
			var kept value.Value
			if inner := s.steps[name]; inner != nil {
				kept = inner.Of(member)
				members = append(members, value.Member{Name: name, Value: kept})
			}
			same = same && kept.Equal(member)
		}
		if same {
			return v
		}
		return value.Object(members...)
	case v.Kind() == value.KindList:
		var items []value.Value
		for item := range v.Items() {
			if item = s.and(s.steps[strconv.Itoa(len(items))]).Of(item); item.IsZero() {
				item = value.Null() // which keeps the others in their places
			}
			items = append(items, item)
		}
		return value.List(items...)
	}
	return value.Value{}
}

// and returns the selection of the paths of both. Either may be nil.
func (s *Selection) and(other *Selection) *Selection {
	if s == nil || other == nil {
		return cmp.Or(s, other)
	}
	both := &Selection{whole: s.whole || other.whole, steps: map[string]*Selection{}}
	maps.Copy(both.steps, s.steps)
	for step, inner := range other.steps {
		both.steps[step] = inner.and(s.steps[step])
	}
	return both
}
