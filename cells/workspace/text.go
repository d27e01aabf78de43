package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism/document"
)

const maxFileBytes = 16 << 20

var (
	errNotText  = errors.New("it is not text in UTF-8 or marked UTF-16")
	errTooLarge = errors.New("it is over the ceiling of 16 MiB a file")
)

// A textFile is a file as it was saved. A model sees it with LF and no byte
// order mark, and whatever it writes is put back into the file's own form.
type textFile struct {
	data []byte
	text string // in UTF-8, with the line ends of data
}

func (t *tree) load(name string) (textFile, error) {
	data, err := confined.Read(t.root, name, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return textFile{}, errMissing
	case errors.Is(err, confined.ErrNotAFile):
		return textFile{}, fmt.Errorf("%w; for a folder, use %s", err, List)
	case err != nil:
		return textFile{}, err
	case len(data) > maxFileBytes:
		return textFile{}, errTooLarge
	}
	text, ok := document.DecodeText(data)
	if !ok || bytes.IndexByte(text, 0) >= 0 {
		return textFile{}, errNotText
	}
	return textFile{data, string(text)}, nil
}

// encode returns text in the file's encoding, with its byte order mark.
func (f textFile) encode(text string) ([]byte, error) {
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

// withLineEnds gives text CRLF if most of the file's lines have that.
func (f textFile) withLineEnds(text string) string {
	if 2*strings.Count(f.text, "\r\n") <= strings.Count(f.text, "\n") {
		return text
	}
	return strings.ReplaceAll(withLF(text), "\n", "\r\n")
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// lineAt returns the number of the line in which a byte of text stands.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

const abridgedMarker = "[… and "

// abridge cuts text to about most bytes, and says so.
func abridge(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("%s%s%d more bytes]", strings.ToValidUTF8(text[:most], ""), abridgedMarker, len(text)-most)
}
