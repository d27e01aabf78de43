package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile reads a file of at most limit bytes, and passes it through [Decode].
func ReadFile(path string, limit int64) ([]byte, error) {
	data, err := readAtMost(path, limit)
	if err != nil {
		return nil, err
	}
	return decodeFile(path, data)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()

	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case info.IsDir():
		return nil, Problems{{File: path, Message: "this is a folder, not a file"}}
	case info.Size() > limit:
		return nil, tooLarge(path, limit)
	}

	// A pipe states no size, so the read is bounded too.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(file, limit+1))
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case size > limit:
		return nil, tooLarge(path, limit)
	}
	return data.Bytes(), nil
}

// unreadable drops the name of the system call, which tells a user nothing.
func unreadable(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func tooLarge(path string, limit int64) error {
	return Problems{{File: path, Message: "the file is over the ceiling of " + humanize.IBytesN(uint64(limit), 1)}}
}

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

func decodeFile(name string, data []byte) ([]byte, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, Problems{{File: name, Message: err.Error(), Hint: saveAsUTF8}}
	}
	return text, nil
}

const saveAsUTF8 = "save the file as UTF-8"
