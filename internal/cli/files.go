package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// readDocument reads a JSON or YAML file, or for "-" standard input.
func readDocument(path string) (*document.Document, error) {
	if path != "-" {
		return document.Read(path)
	}
	data, err := readStdin(document.MaxSize)
	if err != nil {
		return nil, err
	}
	return document.Parse("stdin", data)
}

// readDecoded reads a text file, or for "-" standard input, as UTF-8.
func readDecoded(path string) ([]byte, error) { return readDecodedUpTo(path, document.MaxSize) }

func readDecodedUpTo(path string, limit int64) ([]byte, error) {
	if path != "-" {
		return document.ReadFile(path, limit)
	}
	data, err := readStdin(limit)
	if err != nil {
		return nil, err
	}
	return document.Decode(data)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// readWith reads an optional file of the host's. For no path it returns the zero T.
func readWith[T any](path string, read func(*document.Document) (T, error)) (T, error) {
	var nothing T
	if path == "" {
		return nothing, nil
	}
	doc, err := readDocument(path)
	if err != nil {
		return nothing, err
	}
	return read(doc)
}

// writeFile replaces a file all at once, so that a crash leaves the old one
// whole. It writes through a link, and into a device or pipe.
func writeFile(path string, data []byte) error {
	const mode = 0o666 // less the umask
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return maybe.WriteFile(path, data, mode)
}

// receiptFile returns a receipt as a file holds it.
func receiptFile(r *receipt.Receipt) []byte { return append(slices.Clip(r.Bytes()), '\n') }

// checkWritable finds out before a run, and not after, that its receipt would
// have nowhere to go, or would replace one of the run's own inputs or a store.
func checkWritable(path string, inputs ...string) error {
	return checkDestination("receipt", "-o", path, inputs...)
}

func checkDestination(what, flag, path string, inputs ...string) error {
	if strings.HasPrefix(filepath.Base(path), store.FileName) { // its journals too
		return fmt.Errorf("%s: the %s could replace a store; give %s another name", path, what, flag)
	}
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && existing.Mode().IsRegular() && os.SameFile(existing, info) {
				return fmt.Errorf("%s: the %s would replace this input of the run; give %s another name", path, what, flag)
			}
		}
		if existing.IsDir() {
			return fmt.Errorf("%s: this is a folder; give %s the name of a file", path, flag)
		}
		if !existing.Mode().IsRegular() {
			return nil
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".receipt-*")
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: cannot write the %s there: %w", path, what, fault.Err)
	} else if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
