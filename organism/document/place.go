package document

import (
	"iter"
	"strconv"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A place is where a value stands in a document. Only a problem needs the way
// there, so that is worked out from the offset when it is asked for.
type place struct {
	doc    *Document
	offset int32 // in the document's canonical text

	// isLacking says that the place is a member which the object at offset lacks.
	isLacking bool
	lacking   string
}

// A step leads from a list or object to one of its parts.
type step struct {
	name  string // in an object
	index int    // in a list, or else inObject
}

const inObject = -1

// steps yields the way from the root of the document.
func (p place) steps() iter.Seq[step] {
	return func(yield func(step) bool) {
		if p.doc == nil {
			return
		}
		for v, offset := p.doc.value, int(p.offset); offset > 0; {
			index, part := v.PartAt(offset)
			if v.Kind() == value.KindObject {
				index = inObject
			}
			if !yield(step{part.Name, index}) {
				return
			}
			v, offset = part.Value, offset-v.Offset(part.Value)
		}
		if p.isLacking {
			yield(step{p.lacking, inObject})
		}
	}
}

// path returns text such as cells[2].with["a key"].
func (p place) path() string {
	var path []byte
	for s := range p.steps() {
		switch {
		case s.index != inObject:
			path = append(strconv.AppendInt(append(path, '['), int64(s.index), 10), ']')
		case !isWord(s.name):
			path = append(append(append(path, '['), quote(s.name)...), ']')
		case len(path) > 0:
			path = append(append(path, '.'), s.name...)
		default:
			path = append(path, s.name...)
		}
	}
	return string(path)
}
