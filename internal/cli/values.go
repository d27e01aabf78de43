package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// argumentValue reads JSON for a json port, and text for any other.
func argumentValue(port organism.Type, text string) (value.Value, error) {
	file, isFile := strings.CutPrefix(text, "@")
	if strings.HasPrefix(file, "@") && isFile {
		text, isFile = file, false
	}
	var v value.Value
	var err error
	switch {
	case isFile && port == organism.JSON:
		v, err = readValue(file)
	case isFile:
		v, err = readText(file)
	case port == organism.JSON:
		if v, err = value.Parse([]byte(text)); err != nil {
			err = fmt.Errorf(`this port takes JSON: %w; text needs its quotes, as in '"hello"' or '["a", "b"]'`, err)
		}
	default:
		v = value.Text(text)
	}
	if err != nil {
		return v, err
	}
	return v, v.Check()
}

// readValue reads one value: YAML from a file that is named so, and otherwise
// JSON. Almost any text is valid YAML, so guessing would mangle a CSV file.
func readValue(path string) (value.Value, error) {
	var v value.Value
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		doc, err := document.Read(path)
		if err != nil {
			return v, err
		}
		v = doc.Root().Value
	} else {
		text, err := readDecoded(path)
		if err != nil {
			return v, err
		}
		if v, err = document.ParseJSON(path, text, 0); err != nil {
			return v, err
		}
	}
	if err := v.Check(); err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

func readText(path string) (value.Value, error) {
	data, err := readDecoded(path)
	if err != nil {
		return value.Value{}, err
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			return value.Value{}, fmt.Errorf("%s:%d: broken Unicode: the line is not UTF-8; save the file as UTF-8", path, number)
		}
	}
	return value.Text(text), nil
}
