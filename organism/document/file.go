package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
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

func decodeFile(name string, data []byte) ([]byte, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, Problems{{File: name, Message: err.Error(), Hint: saveAsUTF8}}
	}
	return text, nil
}

const saveAsUTF8 = "save the file as UTF-8"
