package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Member is one name of an object, with its value.
type Member struct {
	Name  string
	Value Value
}

// Null returns the JSON null.
func Null() Value { return Value{text: "null"} }

// Bool returns b as a value.
func Bool(b bool) Value { return Value{text: strconv.FormatBool(b)} }

// Int returns n as a value.
func Int[N ~int | ~int32 | ~int64](n N) Value {
	// Unlike FormatInt, this allocates nothing for a number that is only copied into another value.
	return Value{text: string(strconv.AppendInt(make([]byte, 0, 20), int64(n), 10))}
}

// Float returns f as a value. If f is not finite, the value and all that is
// built from it fail [Value.Check].
func Float(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return unsound(fmt.Errorf("%v is not a JSON number", f))
	}
	return Value{text: string(appendFloat(make([]byte, 0, 32), f))}
}

var errBrokenText = errors.New("text is not valid UTF-8")

// Text returns s as a value. If s is not UTF-8, the value and all that is
// built from it fail [Value.Check].
func Text[S ~string](s S) Value {
	return fromText(appendText(make([]byte, 0, len(s)+2), string(s)))
}

// fromText takes over canonical text, unless something in it was not UTF-8.
func fromText(text []byte, isUTF8 bool) Value {
	if !isUTF8 {
		return unsound(errBrokenText)
	}
	return fromCanonical(asString(text))
}

// List returns the list of those items that are not absent.
func List(items ...Value) Value {
	size := 2
	for _, item := range items {
		if err := item.broken(); err != nil {
			return unsound(err)
		}
		size += len(item.text) + 1
	}
	text := append(make([]byte, 0, size), '[')
	for _, item := range items {
		if !item.IsZero() {
			text = append(appendComma(text, 1), item.text...)
		}
	}
	return fromCanonical(asString(append(text, ']'))).madeOf(len(items), func(i int) Value { return items[i] })
}

// Texts returns the list of the given strings.
func Texts[S ~string](texts []S) Value {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = Text(s)
	}
	return List(items...)
}

// Object returns the object of those members whose values are not absent. Of
// two members with one name, the later wins. It is fastest when the members
// come in canonical order.
func Object(members ...Member) Value { return object(nil, members) }

func object(s *Scratch, members []Member) Value {
	size, ordered := 2, true
	for i := range members {
		m := &members[i]
		if err := m.Value.broken(); err != nil {
			return unsound(err)
		}
		if !m.Value.IsZero() {
			size += len(m.Name) + len(m.Value.text) + len(`"":,`)
		}
		ordered = ordered && (i == 0 || CompareNames(members[i-1].Name, m.Name) < 0)
	}
	if !ordered {
		members = lastOfEachName(members)
	}
	return fromText(appendObject(s.room(size), members)).madeOf(len(members), func(i int) Value { return members[i].Value })
}

func lastOfEachName(members []Member) []Member {
	members = slices.Clone(members)
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b Member) int { return CompareNames(a.Name, b.Name) })
	return slices.CompactFunc(members, func(a, b Member) bool { return a.Name == b.Name })
}

// With returns the object v with one member set, or removed if member is
// absent. If v is no object, it counts as an empty one.
func (v Value) With(name string, member Value) Value { return v.WithAt([]string{name}, member) }

// WithAt is [Value.With] at the end of a path of one or more names. It copies
// the member once, however long the path is.
func (v Value) WithAt(path []string, member Value) Value {
	if err := cmp.Or(v.broken(), member.broken()); err != nil {
		return unsound(err)
	}
	size := len(v.text) + len(member.text)
	for _, name := range path {
		size += len(name) + len(`{"":}`)
	}
	return fromText(v.appendWith(make([]byte, 0, size), path, member))
}

func (v Value) appendWith(text []byte, path []string, member Value) (_ []byte, isUTF8 bool) {
	if len(path) == 0 {
		return append(text, member.text...), true
	}
	before, own, after := v.around(path[0])
	start, nameIsUTF8, restIsUTF8 := len(text)+1, true, true
	if text = append(append(text, '{'), before...); len(path) > 1 || !member.IsZero() {
		text, nameIsUTF8 = appendText(appendComma(text, start), path[0])
		text, restIsUTF8 = own.appendWith(append(text, ':'), path[1:], member)
	}
	if after != "" {
		text = append(appendComma(text, start), after...)
	}
	return append(text, '}'), nameIsUTF8 && restIsUTF8
}

// around returns the member of a name, and the text of those before and after it.
func (v Value) around(name string) (before string, own Value, after string) {
	if v.Kind() != KindObject {
		return "", own, ""
	}
	beforeEnd, ownEnd := 1, 1
	for c := v.walk(); c.next(); {
		order := CompareNames(c.part.Name, name)
		if order > 0 {
			break
		}
		if ownEnd = v.Offset(c.part.Value) + c.part.Value.Size(); order == 0 {
			own = c.part.Value
			break
		}
		beforeEnd = ownEnd
	}
	return v.text[1:beforeEnd], own, strings.TrimPrefix(v.text[ownEnd:len(v.text)-1], ",")
}

// Append returns the list v with one more item. If v is no list, it counts as
// an empty one.
func (v Value) Append(item Value) Value {
	if err := cmp.Or(v.broken(), item.broken()); err != nil {
		return unsound(err)
	}
	switch {
	case v.Kind() != KindList || v.text == "[]":
		return List(item)
	case item.IsZero():
		return v
	}
	return fromCanonical(v.text[:len(v.text)-1] + "," + item.text + "]")
}

// unsound keeps the constructors free of error results: the fault travels in
// the value, and is reported where the value would enter a run.
func unsound(err error) Value { return Value{text: "null", memo: &memo{broken: err}} }

// asString takes over b, which nothing may write to again.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// asBytes lends s to a function that only reads.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
