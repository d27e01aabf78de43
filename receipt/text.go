package receipt

import (
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A text grows as a slice does by append. It is canonical, provided that it is
// given keys in canonical order and that neither keys nor words need escapes.
// Each member ends in a comma, which closed takes back. Except for number and
// word, the methods add nothing for a zero value.
type text []byte

func (t text) key(key string) text { return append(append(append(t, '"'), key...), '"', ':') }

func (t text) object(key string) text { return append(t.key(key), '{') }

// closed ends the innermost list or object, as a member of the one around it.
func (t text) closed(bracket byte) text {
	if t[len(t)-1] == ',' {
		t = t[:len(t)-1]
	}
	return append(t, bracket, ',')
}

// whole returns a list or object that has been closed, and is in no other.
func (t text) whole() []byte { return t[:len(t)-1] }

func (t text) word(key, word string) text {
	return append(append(append(t.key(key), '"'), word...), '"', ',')
}

func (t text) number(key string, n int64) text {
	return append(strconv.AppendInt(t.key(key), n, 10), ',')
}

func (t text) count(key string, n int) text {
	if n == 0 {
		return t
	}
	return t.number(key, int64(n))
}

func (t text) flag(key string, set bool) text {
	if !set {
		return t
	}
	return append(t.key(key), "true,"...)
}

func (t text) string(key, s string) text {
	if s == "" {
		return t
	}
	return append(value.AppendText(t.key(key), s), ',')
}

func (t text) value(key string, v value.Value) text {
	if v.IsZero() {
		return t
	}
	return append(append(t.key(key), v.String()...), ',')
}

func (t text) digest(key string, d *value.Digest) text {
	if d.IsZero() {
		return t
	}
	return append(d.Append(append(t.key(key), '"')), '"', ',')
}

func (t text) cost(key string, cost organism.Money) text {
	if cost == 0 {
		return t
	}
	return t.value(key, cost.Value())
}

func (t text) failure(key string, f *organism.Failure) text {
	if f == nil {
		return t
	}
	return t.value(key, f.Value())
}

// roomy doubles a long text's room, where append would add a quarter at a time.
func (t text) roomy() text {
	if len(t) > MaxInline && cap(t)-len(t) < len(t)/16 {
		return slices.Grow(t, len(t))
	}
	return t
}
