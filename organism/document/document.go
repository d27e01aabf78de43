// Package document reads the JSON and YAML files that people write, and says
// where in them something is wrong.
//
// A file is parsed straight to a canonical [value.Value]. A reader walks it
// through [Node]s, usually with a [Checker], and collects [Problems]. What the
// canonical form forgets (positions, the order of keys, the spelling of
// numbers) is looked up in the source only when it is asked for.
package document

import (
	"bytes"
	"path/filepath"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

// MaxSize is the ceiling on a document, in bytes.
const MaxSize = 64 << 20

// wrapping is how many levels a document's own structure may put around a
// value that is nested as deeply as a value may be.
const wrapping = 16

// Document is a parsed file. It is safe for concurrent use. It keeps its
// source in memory for as long as it or one of its nodes is kept.
type Document struct {
	Name string // as problems name it

	value value.Value

	mu     sync.Mutex // guards the spots, which are filled in on demand
	source *spot      // nil if there is no source text
}

// Read reads and parses a file of at most [MaxSize] bytes.
func Read(path string) (*Document, error) {
	data, err := readAtMost(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses JSON or YAML 1.2, as the extension of name says. Under any other
// name, text that opens with a bracket or brace is JSON and the rest is YAML.
// The caller must not change data afterwards. An error is of type [Problems].
func Parse(name string, data []byte) (*Document, error) {
	if len(data) > MaxSize {
		return nil, tooLarge(name, MaxSize)
	}
	text, err := decodeFile(name, data)
	if err != nil {
		return nil, err
	}
	if isJSON(name, text) {
		return jsonDocument(name, text)
	}
	return yamlDocument(name, text)
}

func isJSON(name string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".json":
		return true
	case ".yaml", ".yml":
		return false
	}
	text = bytes.TrimLeft(text, jsonSpace)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// FromValue returns a document that has no source text: its problems have a
// path but no position, and its keys count as written in canonical order.
func FromValue(name string, v value.Value) *Document {
	return &Document{Name: name, value: v}
}

// Root returns the node of the whole document.
func (d *Document) Root() Node { return Node{d.value, place{doc: d}} }
