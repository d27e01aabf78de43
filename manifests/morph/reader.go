package morph

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// reader fills the types from a document, as their tags say.
type reader struct {
	options
	notes document.Problems

	used     map[reference]bool
	absent   map[reference][]string // as an earlier reading found
	usedVars []string
	listKeys []string // keys of the state that hold lists
	timers   int
	within   []string // the kinds of the blocks around the one being read
}

func newReader(root document.Node, o options, absent map[reference][]string) *reader {
	r := &reader{options: o, absent: absent, used: make(map[reference]bool)}
	r.vars = varValues(root.Get("vars"), o.vars)
	return r
}

// A part may take a hand in its own reading.
type (
	// selfReader has a form that tags cannot describe.
	selfReader interface {
		readFrom(r *reader, n document.Node, how rules) *fault
	}
	// finisher checks and completes itself once its fields are read.
	finisher interface {
		finish(r *reader, n document.Node) *fault
	}
	// keyTaker reads further keys as it finishes.
	keyTaker interface{ takes(key string) bool }
	// identified may stand only once in a list.
	identified interface{ identity() string }
)

// The reader finds these by reflection, so a slip in a signature would go unnoticed.
var (
	_ = []selfReader{(*Call)(nil), (*Days)(nil), (*GridColumns)(nil), (*Instructions)(nil), (*Vars)(nil), (*When)(nil)}
	_ = []finisher{
		(*Accordion)(nil), (*Action)(nil), (*Call)(nil), (*Callout)(nil), (*Column)(nil), (*Field)(nil), (*File)(nil), (*Guard)(nil), (*Kanban)(nil),
		(*Lookup)(nil), (*Notes)(nil), (*Option)(nil), (*Picture)(nil), (*Popup)(nil), (*Progress)(nil), (*Pulse)(nil), (*Reflex)(nil),
		(*Row)(nil), (*Slider)(nil), (*StateOp)(nil), (*Surface)(nil), (*Table)(nil), (*Timer)(nil), (*Trigger)(nil), (*View)(nil),
	}
)

// isUnset reports whether a key is left out. Null counts, since programs write it for that.
func isUnset(n document.Node) bool { return n.Missing() || n.Value.Kind() == value.KindNull }

// readInto reads n into the variable that into points to.
func readInto[T any](r *reader, n document.Node, into *T, how rules) *fault {
	return r.read(n, reflect.ValueOf(into).Elem(), how)
}

func (r *reader) read(n document.Node, into reflect.Value, how rules) *fault {
	switch part := into.Addr().Interface().(type) {
	case selfReader:
		return part.readFrom(r, n, how)
	case *value.Value:
		return r.readValue(n, part, how)
	case *Block:
		return r.readBlock(n, part)
	}
	switch into.Kind() {
	case reflect.Pointer:
		target := reflect.New(into.Type().Elem())
		if f := r.read(n, target.Elem(), how); f != nil {
			return f
		}
		into.Set(target)
		return nil
	case reflect.Struct:
		return r.readPart(n, into, how)
	case reflect.Slice:
		return r.readList(n, into, how)
	case reflect.Map:
		return r.readMap(n, into, how)
	default:
		return r.readScalar(n, into, how)
	}
}

func (r *reader) readPart(n document.Node, into reflect.Value, how rules) *fault {
	fields := fieldsOf(into.Type())
	isPlain := n.Value.IsScalar() && slices.ContainsFunc(fields, func(f field) bool { return f.plain })
	if !isPlain && n.Value.Kind() != value.KindObject {
		return mistyped(n, "an object")
	}
	part := into.Addr().Interface()
	for broken := range unknownKeys(n, fields, into.Addr()) {
		if how.closed {
			return broken
		}
		if r.drop(broken.at, broken); len(r.notes) > maxNotes {
			break
		}
	}
	for _, f := range fields {
		at := f.find(n)
		if isPlain && f.plain {
			at = n
		}
		if broken := r.readField(at, into.FieldByIndex(f.index), f); broken != nil {
			if f.strict || how.typed && broken.mistyped {
				return broken
			}
			r.drop(at, broken)
		}
	}
	if part, ok := part.(finisher); ok {
		if broken := part.finish(r, n); broken != nil {
			return broken
		}
	}
	if row, ok := part.(*Row); ok {
		return row.readFacts(r, n, how.typed)
	}
	return nil
}

// find returns the field's node, under whichever of its spellings is written.
func (f field) find(object document.Node) document.Node {
	at := object.Get(f.key)
	for _, other := range f.others {
		if n := object.Get(other); isUnset(at) && !isUnset(n) {
			at = n
		}
	}
	return at
}

func (f field) isSpelled(key string) bool { return key == f.key || slices.Contains(f.others, key) }

// readField leaves the default in a field that is missing or broken.
func (r *reader) readField(n document.Node, into reflect.Value, f field) *fault {
	var broken *fault
	if !isUnset(n) {
		broken = r.read(n, into, f.rules)
	}
	isEmpty := (into.Kind() == reflect.String || into.Kind() == reflect.Slice) && into.Len() == 0
	switch {
	case broken == nil && f.required && isUnset(n):
		return faultAt(n, "it is missing")
	case broken == nil && f.required && isEmpty:
		return faultAt(n, "it is empty")
	case broken != nil || isUnset(n) || isEmpty:
		into.SetZero()
		if !f.initial.IsZero() {
			r.read(document.Node{Value: f.initial}, into, rules{})
		}
	}
	if broken == errUnfilledVar {
		return nil
	}
	return broken
}

// errUnfilledVar stands for a number or boolean that waits for a var's value. The default serves until then.
var errUnfilledVar = &fault{}

func unknownKeys(n document.Node, fields []field, part reflect.Value) iter.Seq[*fault] {
	taker, _ := reflect.TypeAssert[keyTaker](part)
	_, isBlock := reflect.TypeAssert[Block](part)
	return func(yield func(*fault) bool) {
		for key, member := range n.Members() {
			if isBlock && key == "kind" || taker != nil && taker.takes(key) ||
				slices.ContainsFunc(fields, func(f field) bool { return f.isSpelled(key) }) {
				continue
			}
			known := make([]string, len(fields))
			for i, f := range fields {
				known[i] = f.key
			}
			if !yield(&fault{at: member, atKey: true, message: "unknown key " + quote(key), hint: document.Suggest(key, known)}) {
				return
			}
		}
	}
}

func (r *reader) readList(n document.Node, into reflect.Value, how rules) *fault {
	items := n.Items()
	switch {
	case n.Value.IsScalar() && into.Type().Elem().Kind() == reflect.String:
		items = slices.All([]document.Node{n})
	case n.Value.Kind() != value.KindList:
		return mistyped(n, "a list")
	}
	each := how.forItems()
	// A table's row would shift if it lost a value.
	each.strict = into.Type().Elem().Kind() == reflect.Slice
	seen := make(map[string]bool)
	for i, at := range items {
		if how.max > 0 && into.Len() == how.max {
			r.dropExtra(at, how.max, n.Value.Len()-i)
			break
		}
		item := reflect.New(into.Type().Elem())
		broken := r.read(at, item.Elem(), each)
		if part, ok := reflect.TypeAssert[identified](item); ok && broken == nil {
			if seen[part.identity()] {
				broken = faultAt(at, "%s is taken by an earlier one", quote(part.identity()))
			}
			seen[part.identity()] = true
		}
		switch {
		case broken == nil:
			into.Set(reflect.Append(into, item.Elem()))
		case how.strict && !how.required:
			return broken
		default:
			r.drop(at, broken)
		}
	}
	return nil
}

func (r *reader) dropExtra(first document.Node, limit, extra int) {
	rest := "it is"
	if extra > 1 {
		rest = fmt.Sprintf("it and the %d after it are", extra-1)
	}
	r.note(Dropped, faultAt(first, "over the limit of %d, so %s dropped", limit, rest))
}

func (r *reader) readMap(n document.Node, into reflect.Value, how rules) *fault {
	if n.Value.Kind() != value.KindObject {
		return mistyped(n, "an object")
	}
	keys := n.WrittenKeys()
	for i, key := range keys {
		at := n.Get(key)
		if how.max > 0 && into.Len() == how.max {
			r.dropExtra(at, how.max, len(keys)-i)
			break
		}
		item := reflect.New(into.Type().Elem()).Elem()
		broken := r.read(at, item, how.forItems())
		if _, err := checkFormat(how.keys, key); err != nil {
			broken = &fault{at: at, atKey: true, message: err.Error()}
		}
		switch {
		case broken == nil:
			if into.IsNil() {
				into.Set(reflect.MakeMap(into.Type()))
			}
			into.SetMapIndex(reflect.ValueOf(key), item)
		case how.strict:
			return broken
		default:
			r.drop(at, broken)
		}
	}
	return nil
}

func (r *reader) readValue(n document.Node, into *value.Value, how rules) *fault {
	if how.format == "state" && !n.Value.IsScalar() {
		if n.Value.Kind() != value.KindList || slices.ContainsFunc(slices.Collect(n.Value.Items()), isNoText) {
			return mistyped(n, stateValues)
		}
	}
	*into = r.fillValue(n.Value)
	return nil
}

const stateValues = "text, a number, true or false"

func isNoText(v value.Value) bool { return v.Kind() != value.KindText }

func (r *reader) readBlock(n document.Node, into *Block) *fault {
	if n.Value.Kind() != value.KindObject {
		return mistyped(n, "a block")
	}
	at := n.Get("kind")
	kind := strings.ToLower(strings.TrimSpace(at.Value.TextOrEmpty()))
	types := blockTypes()
	t, ok := types[kind]
	switch {
	case isUnset(at):
		return faultAt(at, "it is missing")
	case !ok:
		hint := document.Suggest(kind, slices.Collect(maps.Keys(types)))
		return faultAt(at, "unknown kind %s", at.Value.Excerpt()).withHint(cmp.Or(hint, `"morphogen morph guide" lists the kinds`))
	case kind == "view" && r.noViews:
		return faultAt(n, "the organisation's policy blocks this morph's views")
	}
	for _, outer := range r.within {
		if !mayHold(outer, kind) {
			return faultAt(at, "a block of the kind %q cannot stand inside one of the kind %q", kind, outer)
		}
	}
	r.within = append(r.within, kind)
	defer func() { r.within = r.within[:len(r.within)-1] }()
	block := reflect.New(t)
	*into, _ = reflect.TypeAssert[Block](block)
	return r.readPart(n, block.Elem(), rules{})
}
