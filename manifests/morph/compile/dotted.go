package compile

import (
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// unfold lets paths reach the keys that hold dots, as {{fields.System.Title}} does
// "System.Title", by adding the objects that such a path expects.
func unfold(v value.Value, paths []string) value.Value {
	switch {
	case len(paths) == 0:
	case v.Kind() == value.KindList:
		var items []value.Value
		for item := range v.Items() {
			inside, _ := below(strconv.Itoa(len(items)), paths)
			items = append(items, unfold(item, append(inside, paths...)))
		}
		return value.List(items...)
	case v.Kind() == value.KindObject:
		for name, member := range v.Members() {
			inside, isRead := below(name, paths)
			if !isRead {
				continue
			}
			if unfolded := unfold(member, inside); strings.Contains(name, ".") {
				v = graft(v, hole.ParsePath(name), unfolded)
			} else if !unfolded.Equal(member) {
				v = v.With(name, unfolded)
			}
		}
	}
	return v
}

// below returns what is left of the paths that lead through a key.
func below(key string, paths []string) (rests []string, isRead bool) {
	for _, path := range paths {
		rest, starts := strings.CutPrefix(path, key)
		if inside, goesOn := strings.CutPrefix(rest, "."); starts && goesOn {
			rests, isRead = append(rests, inside), true
		}
		isRead = isRead || path == key
	}
	return rests, isRead
}

// graft puts a value at a path, unless another is in its way.
func graft(v value.Value, path hole.Path, leaf value.Value) value.Value {
	switch {
	case len(path) == 0 && v.IsZero():
		return leaf
	case len(path) == 0 || !v.IsZero() && v.Kind() != value.KindObject:
		return v
	}
	return v.With(path[0], graft(v.Get(path[0]), path[1:], leaf))
}
