package value

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// The functions here read canonical text, so they check nothing.

// cutName splits text after the colon of the member that it starts with.
func cutName(text string) (name, rest string) {
	for i := 1; text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+2:]
		}
	}
	end := stringEnd(text, 0)
	return unquote(text[:end]), text[end+1:]
}

// valueEnd returns the offset of the comma or bracket that ends the first value.
func valueEnd(text string) int {
	if text[0] == '"' {
		return stringEnd(text, 0)
	}
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			if length := shortString(text[i+1:]); length >= 0 {
				i += length + 1
			} else {
				i = stringEnd(text, i) - 1
			}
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

// shortString returns where the first quote is, if it is among the first eight
// bytes and no backslash comes before it, or else -1. Most names are that short.
func shortString(text string) int {
	if len(text) < 8 {
		return -1
	}
	w := word(text)
	if i := bits.TrailingZeros64((equal(w, '"')|equal(w, '\\'))&topBits) / 8; i < 8 && text[i] == '"' {
		return i
	}
	return -1
}

// These look at eight bytes at once. A subtraction borrows, and so sets a
// byte's top bit, in the first byte that is below the amount, and in none before it.
const ones, topBits = 0x0101010101010101, 0x8080808080808080

func word(text string) uint64      { return binary.LittleEndian.Uint64(asBytes(text)) }
func below(w, limit uint64) uint64 { return (w - limit*ones) &^ w }
func equal(w, char uint64) uint64  { return below(w^char*ones, 1) }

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

// depthOf returns how deep a text nests, or else a bound on that which is at most enough.
func depthOf(text string, enough int) (deepest int) {
	// Counting is many times faster than scanning, and settles it for most values.
	if opened := strings.Count(text, "[") + strings.Count(text, "{"); opened <= enough {
		return opened
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		}
	}
	return deepest
}
