package document

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errBrokenUTF16 = errors.New("broken Unicode: half of a UTF-16 character is missing")

// Decode drops a byte order mark, and converts to UTF-8 if the mark is that of
// UTF-16. It never repairs: broken UTF-16 is an error, and broken UTF-8 is left
// for a parser to refuse with a position. Unmarked data is not copied.
func Decode(data []byte) ([]byte, error) {
	const leastMarkByte = 0xEF
	if len(data) < 2 || data[0] < leastMarkByte {
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if repaired(data, text) {
		return nil, errBrokenUTF16
	}
	return text, nil
}

// DecodeText is [Decode] for data that no parser will see. It reports whether that is text in valid Unicode.
func DecodeText(data []byte) (text []byte, ok bool) {
	text, err := Decode(data)
	return text, err == nil && utf8.Valid(text)
}

// repaired reports whether text holds a U+FFFD that the UTF-16 in data does
// not. That is the only sign the decoder gives of a broken character.
func repaired(data, text []byte) bool {
	replacement, isUTF16 := map[string]string{"\xFF\xFE": "\xFD\xFF", "\xFE\xFF": "\xFF\xFD"}[string(data[:2])]
	if !isUTF16 {
		return false
	}
	added := bytes.Count(text, []byte("\uFFFD"))
	for unit := range slices.Chunk(data, 2) {
		if string(unit) == replacement {
			added--
		}
	}
	return added > 0
}
