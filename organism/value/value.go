// Package value holds the JSON values that flow between cells.
//
// A [Value] is its canonical text: RFC 8785, except that an integer beyond
// 2^53 keeps every digit. So a value is encoded once, when it is made; it is
// compared, measured and written without further work; and its parts are
// substrings that share its memory. Values are immutable and safe for
// concurrent use.
package value

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// The ceilings on a value that enters a run.
const (
	MaxSize  = 16 << 20 // bytes of canonical text
	MaxDepth = 200      // nested lists and objects
)

// Errors that [Value.Check] wraps for a value past a ceiling.
var (
	ErrTooLarge = errors.New("over the ceiling of 16 MiB a value")
	ErrTooDeep  = fmt.Errorf("nested deeper than the ceiling of %d levels of JSON", MaxDepth)
)

// Value is a JSON value. The zero Value is absent, which is not the same as
// [Null]. Compare values with [Value.Equal].
type Value struct {
	_    [0]func() // == would compare the memos
	text string
	memo *memo // nil for a small, sound value
}

// memoSize is the size above which a value remembers its parts and digest.
// Below it, scanning the text again costs less than remembering.
const memoSize = 1024

type memo struct {
	broken error // set at birth by a constructor that was given no JSON value

	indexOnce sync.Once
	parts     []Member

	digestOnce sync.Once
	digest     Digest

	// depth, unless it is 0, is at least how deep the value nests, and passes MaxDepth only if that does.
	depth atomic.Int32
}

func fromCanonical(text string) Value {
	if len(text) > memoSize {
		return Value{text: text, memo: new(memo)}
	}
	return Value{text: text}
}

// Kind is the JSON type of a value.
type Kind uint8

// The kinds of value.
const (
	KindAbsent Kind = iota
	KindNull
	KindBool
	KindNumber
	KindText
	KindList
	KindObject
)

// String names the kind as it reads in a sentence: "got a list".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "text", "a list", "an object"}[k]
}

// Kind returns the JSON type of v.
func (v Value) Kind() Kind {
	if v.text == "" {
		return KindAbsent
	}
	switch v.text[0] {
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBool
	case '"':
		return KindText
	case '[':
		return KindList
	case '{':
		return KindObject
	default:
		return KindNumber
	}
}

// IsZero reports whether v is absent.
func (v Value) IsZero() bool { return v.text == "" }

// IsScalar reports whether v is text, a number or a boolean.
func (v Value) IsScalar() bool { return v.Kind() > KindNull && v.Kind() < KindList }

// String returns the canonical text of v, which is empty if v is absent.
func (v Value) String() string { return v.text }

// ReadOnlyBytes returns the same without copying it. They are the memory of a
// string, which other values share.
func (v Value) ReadOnlyBytes() []byte { return asBytes(v.text) }

// Size returns the length of the canonical text in bytes.
func (v Value) Size() int { return len(v.text) }

// Equal reports whether v and w are the same JSON value.
func (v Value) Equal(w Value) bool { return v.text == w.text }

// Text returns the string that v holds, if it is one.
func (v Value) Text() (string, bool) {
	if v.Kind() != KindText {
		return "", false
	}
	return unquote(v.text), true
}

// TextOrEmpty returns the string that v holds, or "" if it is none.
func (v Value) TextOrEmpty() string {
	text, _ := v.Text()
	return text
}

// Bool returns the boolean that v holds, if it is one.
func (v Value) Bool() (b, ok bool) { return v.text == "true", v.Kind() == KindBool }

// Int returns the number that v holds, if it is an integer that fits.
func (v Value) Int() (int64, bool) {
	if v.Kind() != KindNumber {
		return 0, false
	}
	if n, err := strconv.Atoi(v.text); err == nil { // which is faster, but may have only 32 bits
		return int64(n), true
	}
	n, err := strconv.ParseInt(v.text, 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// Float returns the float nearest to the number that v holds, if it is one.
func (v Value) Float() (float64, bool) {
	if v.Kind() != KindNumber {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.text, 64)
	return f, err == nil
}

// Excerpt returns the canonical text, cut to a length that suits a message.
func (v Value) Excerpt() string { return Clip(v.text, 80) }

// Clip returns text that has at most the given number of bytes as it is, and
// otherwise the whole characters among that many, and an ellipsis.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Check reports why v may not enter a run: it is past a ceiling, or was built
// from something that JSON cannot hold, such as NaN or broken UTF-8.
func (v Value) Check() error {
	switch {
	case v.broken() != nil:
		return v.broken()
	case len(v.text) > MaxSize:
		return fmt.Errorf("%d bytes is %w", len(v.text), ErrTooLarge)
	case len(v.text) > 2*MaxDepth && v.tooDeep():
		return ErrTooDeep
	}
	return nil
}

func (v Value) broken() error {
	if v.memo == nil {
		return nil
	}
	return v.memo.broken
}

func (v Value) tooDeep() bool {
	if v.memo == nil {
		return depthOf(v.text, MaxDepth) > MaxDepth
	}
	if v.memo.depth.Load() == 0 {
		v.memo.depth.Store(int32(max(depthOf(v.text, MaxDepth), 1)))
	}
	return v.memo.depth.Load() > MaxDepth
}

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // canonical text is valid
	return asString(text)
}
