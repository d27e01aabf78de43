package value

import (
	"iter"
	"slices"
	"sort"
	"unsafe"
)

// Get returns the named member of an object. It is absent if there is no such
// member, or v is no object.
func (v Value) Get(name string) Value {
	if v.Kind() != KindObject {
		return Value{}
	}
	if v.memo != nil {
		parts := v.index()
		i, found := slices.BinarySearchFunc(parts, name, func(m Member, name string) int { return CompareNames(m.Name, name) })
		if found {
			return parts[i].Value
		}
		return Value{}
	}
	for rest := v.text[1:]; len(rest) > 1; {
		var n string
		n, rest = cutName(rest)
		order := CompareNames(n, name)
		if order > 0 {
			break
		}
		end := valueEnd(rest)
		if order == 0 {
			return Value{text: rest[:end]}
		}
		rest = rest[end+1:]
	}
	return Value{}
}

// Index returns the item of a list at i. It is absent if there is no such
// item, or v is no list.
func (v Value) Index(i int) Value {
	if v.Kind() == KindList && v.memo != nil {
		if parts := v.index(); i >= 0 && i < len(parts) {
			return parts[i].Value
		}
		return Value{}
	}
	for item := range v.Items() {
		if i == 0 {
			return item
		}
		i--
	}
	return Value{}
}

// Len returns the number of items or members, and 0 for any other kind.
func (v Value) Len() int {
	switch {
	case v.Kind() < KindList:
		return 0
	case v.memo != nil:
		return len(v.index())
	}
	n := 0
	for c := v.walk(); c.next(); {
		n++
	}
	return n
}

// Members yields the members of an object in canonical order, and nothing for
// any other kind.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != KindObject {
			return
		}
		for c := v.walk(); c.next(); {
			if !yield(c.part.Name, c.part.Value) {
				return
			}
		}
	}
}

// Items yields the items of a list, and nothing for any other kind.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != KindList {
			return
		}
		for c := v.walk(); c.next(); {
			if !yield(c.part.Value) {
				return
			}
		}
	}
}

// Offset returns where in the text of v a part starts, at any depth. It is -1
// unless the part was taken from v: an equal value is not enough.
func (v Value) Offset(part Value) int {
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part.text))) - uintptr(unsafe.Pointer(unsafe.StringData(v.text)))
	if offset >= uintptr(len(v.text)) {
		return -1
	}
	return int(offset)
}

// PartAt returns the last item or member of v that starts at or before an
// offset, and its index, which is -1 if there is none. An item has no name.
func (v Value) PartAt(offset int) (int, Member) {
	parts := v.parts()
	i := sort.Search(len(parts), func(i int) bool { return v.Offset(parts[i].Value) > offset }) - 1
	if i < 0 {
		return i, Member{}
	}
	return i, parts[i]
}

// parts returns the items or members, if v has any. They are not to be changed.
func (v Value) parts() []Member {
	switch {
	case v.Kind() < KindList:
		return nil
	case v.memo != nil:
		return v.index()
	}
	return split(v.text)
}

// index returns the parts of a large list or object, which it splits once.
func (v Value) index() []Member {
	v.memo.indexOnce.Do(func() {
		v.memo.parts = split(v.text)
		if depth := v.memo.depth.Load(); depth > 1 && depth <= MaxDepth {
			for _, part := range v.memo.parts {
				if part.Value.memo != nil {
					part.Value.memo.depth.Store(depth - 1)
				}
			}
		}
	})
	return v.memo.parts
}

func split(text string) (parts []Member) {
	for c := scan(text); c.next(); {
		if len(parts) == cap(parts) { // append would grow a long list by a quarter at a time
			parts = slices.Grow(parts, max(len(parts), 4))
		}
		parts = append(parts, c.part)
	}
	return parts
}

// A cursor steps through the parts of a list or object.
type cursor struct {
	part    Member
	indexed []Member // the parts to come, if they are remembered
	rest    string   // else their text, up to the closing bracket
	named   bool
}

func (v Value) walk() cursor {
	if v.memo != nil {
		return cursor{indexed: v.index()}
	}
	return scan(v.text)
}

func scan(text string) cursor { return cursor{rest: text[1:], named: text[0] == '{'} }

func (c *cursor) next() bool {
	if len(c.indexed) > 0 {
		c.part, c.indexed = c.indexed[0], c.indexed[1:]
		return true
	}
	if len(c.rest) <= 1 {
		return false
	}
	if c.named {
		c.part.Name, c.rest = cutName(c.rest)
	}
	end := valueEnd(c.rest)
	c.part.Value, c.rest = fromCanonical(c.rest[:end]), c.rest[end+1:]
	return true
}
