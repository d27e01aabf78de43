package document

import (
	"fmt"
	"iter"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Node is a value together with its place in a document. The zero Node is
// missing, and is in no document.
type Node struct {
	Value value.Value // absent if the node is missing

	place place
}

func (n Node) part(v value.Value) Node {
	if doc := n.place.doc; doc != nil {
		if offset := doc.value.Offset(v); offset >= 0 {
			return Node{v, place{doc: doc, offset: int32(offset)}}
		}
	}
	return Node{v, n.place} // n was given a value of the caller's own
}

// Missing reports whether the document has no value here. Null is a value.
func (n Node) Missing() bool { return n.Value.IsZero() }

// Get returns the named member of an object. If there is none, the result is
// missing, and its problems have the position of n.
func (n Node) Get(name string) Node {
	if n.Value.Kind() != value.KindObject {
		return Node{place: n.place}
	}
	if member := n.Value.Get(name); !member.IsZero() {
		return n.part(member)
	}
	return Node{place: place{doc: n.place.doc, offset: n.place.offset, isLacking: true, lacking: name}}
}

// Members yields the members of an object in canonical order, and nothing for
// any other kind.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for name, member := range n.Value.Members() {
			if !yield(name, n.part(member)) {
				return
			}
		}
	}
}

// Items yields the items of a list, and nothing for any other kind.
func (n Node) Items() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		i := 0
		for item := range n.Value.Items() {
			if !yield(i, n.part(item)) {
				return
			}
			i++
		}
	}
}

// WrittenKeys returns the keys of an object in the order of the source text.
// Keys that YAML merges in stand where their "<<" does.
func (n Node) WrittenKeys() []string {
	if n.Value.Kind() != value.KindObject {
		return nil
	}
	var keys []string
	if n.place.hasSource() {
		for _, member := range n.place.partSpots() {
			keys = append(keys, member.name)
		}
		return keys
	}
	for name := range n.Value.Members() {
		keys = append(keys, name)
	}
	return keys
}

// Problem returns a problem that is placed at the value.
func (n Node) Problem(format string, args ...any) Problem {
	return n.problemAt(n.place.origin().value, fmt.Sprintf(format, args...))
}

// KeyProblem returns a problem that is placed at the key of a member.
func (n Node) KeyProblem(format string, args ...any) Problem {
	return n.problemAt(n.place.origin().key, fmt.Sprintf(format, args...))
}

func (n Node) problemAt(at position, message string) Problem {
	var file string
	if n.place.doc != nil {
		file = n.place.doc.Name
	}
	p := at.problem(file, message)
	p.Path = n.place.path()
	return p
}

// literal returns a number or boolean as it was written.
func (n Node) literal() string {
	if !n.place.hasSource() {
		return n.Value.String()
	}
	return n.place.origin().literal
}
