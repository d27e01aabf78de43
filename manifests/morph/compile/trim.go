package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A trim is what a pulse or a lookup reads of a response. The zero one reads it all.
type trim struct {
	root hole.Path
	keep *hole.Selection
	// dotted are the paths, from the top of the response, in which a key could hold a dot.
	dotted []string
}

func newTrim(root string, keep value.Value) trim {
	t := trim{root: hole.ParsePath(root), keep: hole.Select(keep)}
	if len(t.root) > 1 {
		t.dotted = []string{t.root.String()}
	}
	for written := range keep.Items() {
		if path := hole.ParsePath(written.TextOrEmpty()); len(path) > 1 {
			t.dotted = append(t.dotted, slices.Concat(t.root, path).String())
		}
	}
	return t
}

// Trim returns a response with only what the pulse reads of it, so that its receipt
// holds no more than that. The keys that hold dots are unfolded.
func (p *Program) Trim(pulse string, body value.Value) value.Value { return p.trims[pulse].of(body) }

// TrimLookup is [Program.Trim] for a lookup.
func (p *Program) TrimLookup(name string, body value.Value) value.Value {
	return p.lookupTrims[name].of(body)
}

func (t trim) of(body value.Value) value.Value {
	if t.keep == nil || body.Len() == 0 {
		return body
	}
	list := t.root.In(unfold(body, t.dotted))
	switch list.Kind() {
	case value.KindAbsent:
		return value.Bool(false) // which has no root either
	case value.KindObject:
		list = value.List(t.keep.Of(list))
	case value.KindList:
		list = each(slices.Collect(list.Items()), func(item value.Value) value.Value {
			if item.Kind() != value.KindObject {
				return item
			}
			return t.keep.Of(item)
		})
	}
	for _, step := range slices.Backward(t.root) {
		list = object{step: list}.value()
	}
	return list
}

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
