package document

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism/value"
)

const jsonSpace = " \t\r\n"

// ParseJSON is [value.ParseWrapped] with an error of type [Problems].
func ParseJSON(name string, text []byte, levels int) (value.Value, error) {
	v, err := value.ParseWrapped(text, levels)
	broken, ok := errors.AsType[*value.SyntaxError](err)
	if !ok {
		return v, err
	}
	if len(bytes.Trim(text, jsonSpace)) == 0 {
		return v, emptyFile(name)
	}
	at, before, rest := positionAt(text, broken.Offset), text[:broken.Offset], text[broken.Offset:]
	if hasAnyPrefix(rest, "\n", "\r\n") {
		return v, Problems{at.problem(name, "the line ends in the middle of a value").WithHint(`close the quote, or write a line break as \n`)}
	}
	return v, Problems{at.problem(name, broken.Reason).WithHint(jsonHint(before, rest))}
}

func emptyFile(name string) error {
	return Problems{position{1, 1}.problem(name, "the file is empty").WithHint("write {} for an object with no keys")}
}

const noComments = "JSON has no comments: remove it"

// jsonHint guesses, from the text on each side of an error, which habit of
// another language caused it.
func jsonHint(before, rest []byte) string {
	before = bytes.TrimRight(before, jsonSpace)
	last, _ := utf8.DecodeLastRune(before)
	next, size := utf8.DecodeRune(rest)
	switch {
	case len(rest) == 0:
		return "close every quote, bracket and brace"
	case next == utf8.RuneError && size == 1, next == 0:
		return saveAsUTF8
	case hasAnyPrefix(rest, "//", "/*", "#"):
		return noComments
	case strings.ContainsRune("'‘’“”", next):
		return `JSON needs straight double quotes (")`
	case next == '`':
		return "remove the code fence"
	case hasAnyPrefix(rest, "True", "False", "None"):
		return "JSON spells these true, false and null"
	case hasAnyPrefix(rest, "NaN", "Infinity", "undefined"):
		return "JSON has no such value: use null or text"
	case strings.ContainsRune("{[", next) && jsontext.Value(before).IsValid():
		return "put several values in one list"
	case strings.ContainsRune(`"{[`, next) && strings.ContainsRune(`"}]0123456789el`, last):
		return "is a comma or colon missing before it?"
	case unicode.IsLetter(next) && (unicode.IsLetter(last) || strings.ContainsRune("{[,:", last)):
		return "put keys and text in double quotes"
	}
	return ""
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(text, []byte(prefix)) {
			return true
		}
	}
	return false
}

func jsonDocument(name string, text []byte) (*Document, error) {
	v, err := ParseJSON(name, text, wrapping)
	if problems, ok := errors.AsType[Problems](err); ok && problems[0].Hint == noComments {
		problems[0].Hint += ", or write the file as YAML"
	}
	if err != nil {
		return nil, err
	}
	at := positionAt(text, len(text)-len(bytes.TrimLeft(text, jsonSpace)))
	return &Document{Name: name, value: v, source: new(jsonSpot(bytes.Trim(text, jsonSpace), at))}, nil
}

// jsonSpot returns the spot of one valid JSON value that starts at the position.
func jsonSpot(text []byte, at position) spot {
	s := spot{origin: origin{key: at, value: at}}
	switch text[0] {
	case '{', '[':
		s.unfold = func() []spot { return jsonParts(text, at) }
	case '"':
	default:
		s.literal = string(text)
	}
	return s
}

// jsonParts splits a list or object. The text has been parsed once already, so
// reading it cannot fail.
func jsonParts(text []byte, at position) []spot {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	_, _ = tokens.ReadToken()
	passed := 0 // the offset that at stands for
	next := func() ([]byte, position) {
		raw, _ := tokens.ReadValue()
		end := int(tokens.InputOffset())
		start := end - len(raw)
		at, passed = at.after(text[passed:start]), start
		return text[start:end], at
	}

	var parts []spot
	for text[0] == '[' && tokens.PeekKind() != ']' {
		parts = append(parts, jsonSpot(next()))
	}
	for text[0] == '{' && tokens.PeekKind() != '}' {
		key, keyAt := next()
		name, _ := jsontext.AppendUnquote(nil, key)
		part := jsonSpot(next())
		part.name, part.key = string(name), keyAt
		parts = append(parts, part)
	}
	return parts
}
