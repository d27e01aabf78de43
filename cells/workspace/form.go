package workspace

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/morphogen-go/morphogen/organism/document"
)

// A TextFile is a file as it was saved. A model sees it with LF and no byte
// order mark, and whatever it writes is put back into the file's own form.
type TextFile struct {
	data []byte
	text string // in UTF-8, with the line ends of data
}

// DecodeFile fails for what is not text.
func DecodeFile(data []byte) (TextFile, error) {
	text, ok := document.DecodeText(data)
	if !ok || bytes.IndexByte(text, 0) >= 0 {
		return TextFile{}, errNotText
	}
	return TextFile{data, string(text)}, nil
}

// Shown returns the text as a model sees it.
func (f TextFile) Shown() string { return f.WithLF(f.text) }

// WithLF returns a passage as it would be shown. A lone CR ends a line only in a file with no LF.
func (f TextFile) WithLF(passage string) string {
	if passage = strings.ReplaceAll(passage, "\r\n", "\n"); f.endsLinesWithCR() {
		return strings.ReplaceAll(passage, "\r", "\n")
	}
	return passage
}

func (f TextFile) endsLinesWithCR() bool {
	return !strings.Contains(f.text, "\n") && strings.Contains(f.text, "\r")
}

// withLineEnds gives text the line end that most of the file's lines have.
func (f TextFile) withLineEnds(text string) string {
	switch {
	case f.endsLinesWithCR():
		return strings.ReplaceAll(f.WithLF(text), "\n", "\r")
	case 2*strings.Count(f.text, "\r\n") > strings.Count(f.text, "\n"):
		return strings.ReplaceAll(f.WithLF(text), "\n", "\r\n")
	}
	return text
}

// Replace returns the file's bytes with a replacement for each passage of one
// length, at offsets into what is shown.
func (f TextFile) Replace(places []int, length int, replacement string) ([]byte, error) {
	replacement = f.withLineEnds(f.WithLF(replacement))
	if len(places)*len(replacement) > maxFileBytes {
		return nil, errTooLarge
	}
	return f.encode(splice(f.text, places, length, replacement))
}

// splice replaces passages of one length. They were found with CRLF read as LF,
// and every byte outside them stays as it is.
func splice(text string, places []int, length int, replacement string) string {
	var spliced strings.Builder
	take := func(n int) (taken string) {
		end := 0
		for ; n > 0; n, end = n-1, end+1 {
			if strings.HasPrefix(text[end:], "\r\n") {
				end++
			}
		}
		taken, text = text[:end], text[end:]
		return taken
	}
	done := 0
	for _, place := range places {
		spliced.WriteString(take(place - done))
		spliced.WriteString(replacement)
		take(length)
		done = place + length
	}
	return spliced.String() + text
}

// encode returns text in the file's encoding, with its byte order mark.
func (f TextFile) encode(text string) ([]byte, error) {
	encoding := unicode.UTF8
	switch {
	case bytes.HasPrefix(f.data, []byte("\uFEFF")):
		encoding = unicode.UTF8BOM
	case bytes.HasPrefix(f.data, []byte("\xFF\xFE")):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(f.data, []byte("\xFE\xFF")):
		encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	data, err := encoding.NewEncoder().Bytes([]byte(text))
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}
