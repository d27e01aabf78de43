package value

import (
	"cmp"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendText appends the canonical form of the string s. Bytes that are not
// UTF-8 become U+FFFD.
func AppendText(dst []byte, s string) []byte {
	dst, _ = appendText(dst, s)
	return dst
}

func appendText(dst []byte, s string) (_ []byte, isUTF8 bool) {
	if isPlain(s) {
		return append(append(append(dst, '"'), s...), '"'), true
	}
	dst, err := jsontext.AppendQuote(dst, s)
	return dst, err == nil
}

// isPlain reports whether s is ASCII that needs no escape, as nearly every name is.
func isPlain(s string) bool {
	for ; len(s) >= 8; s = s[8:] {
		if w := word(s); (w|below(w, ' ')|equal(w, '"')|equal(w, '\\'))&topBits != 0 {
			return false
		}
	}
	for i := range len(s) {
		if !plain[s[i]] {
			return false
		}
	}
	return true
}

var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// AppendObject appends the canonical form of an object whose members are
// already in canonical order, leaving out those that are absent.
func AppendObject(dst []byte, members []Member) []byte {
	dst, _ = appendObject(dst, members)
	return dst
}

func appendObject(dst []byte, members []Member) (_ []byte, isUTF8 bool) {
	dst = append(dst, '{')
	start, isUTF8 := len(dst), true
	for i := range members {
		if m := &members[i]; !m.Value.IsZero() {
			var ok bool
			dst, ok = appendText(appendComma(dst, start), m.Name)
			dst, isUTF8 = append(append(dst, ':'), m.Value.text...), isUTF8 && ok
		}
	}
	return append(dst, '}'), isUTF8
}

// CompareNames orders names as canonical form does: by UTF-16 code unit.
func CompareNames(a, b string) int {
	for i := range min(len(a), len(b)) {
		x, y := a[i], b[i]
		if x == y {
			continue
		}
		// UTF-8 and UTF-16 agree except that surrogates (lead bytes from 0xF0)
		// come before U+E000 to U+FFFF (lead bytes 0xEE and 0xEF).
		if min(x, y) >= 0xEE && (x >= 0xF0) != (y >= 0xF0) {
			return cmp.Compare(y, x)
		}
		return cmp.Compare(x, y)
	}
	return cmp.Compare(len(a), len(b))
}

// appendComma separates what follows from anything written since start.
func appendComma(dst []byte, start int) []byte {
	if len(dst) > start {
		return append(dst, ',')
	}
	return dst
}
