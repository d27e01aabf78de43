package value

import (
	"iter"
	"slices"
	"strings"
)

// Get returns the named member of an object. It is absent if there is no such
// member, or v is no object.
func (v Value) Get(name string) Value {
	if v.Kind() == KindObject && v.memo != nil {
		parts := v.index()
		i, found := slices.BinarySearchFunc(parts, name, func(m Member, name string) int { return CompareNames(m.Name, name) })
		if found {
			return parts[i].Value
		}
		return Value{}
	}
	for n, member := range v.Members() {
		if n == name {
			return member
		}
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

// index returns the parts of a large list or object, which it splits once.
func (v Value) index() []Member {
	v.memo.indexOnce.Do(func() {
		for c := scan(v.text); c.next(); {
			v.memo.parts = append(v.memo.parts, c.part)
		}
	})
	return v.memo.parts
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
		end := stringEnd(c.rest, 0)
		c.part.Name, c.rest = unquote(c.rest[:end]), c.rest[end+1:]
	}
	end := valueEnd(c.rest)
	c.part.Value, c.rest = fromCanonical(c.rest[:end]), c.rest[end+1:]
	return true
}

// The functions below read canonical text, so they check nothing.

// valueEnd returns the offset of the comma or bracket that ends the first value.
func valueEnd(text string) int {
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
}

// stringEnd returns the offset just past the string that opens at start.
func stringEnd(text string, start int) int {
	for i := start + 1; ; i++ {
		i += strings.IndexByte(text[i:], '"')
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func nestsPast(text string, limit int) bool {
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			if depth++; depth > limit {
				return true
			}
		case ']', '}':
			depth--
		}
	}
	return false
}
