package morph

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Amend sets one top-level key of a morph file, or removes it if v is absent.
// The rest of the text stays as it was written.
func Amend(data []byte, key string, v value.Value) ([]byte, error) {
	text, err := document.Decode(data)
	if err != nil {
		return nil, err
	}
	if _, err := parseDocument("morph.json", text); err != nil {
		return nil, err
	}
	splice := func(from, to int, with string) []byte {
		return bytes.Join([][]byte{text[:from], []byte(with), text[to:]}, nil)
	}
	skip := func(from int, set string) int { return len(text) - len(bytes.TrimLeft(text[from:], set)) }
	const space = " \t\r\n"

	// The text has been parsed, so reading it again cannot fail.
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.ReadToken()
	opening := int(decoder.InputOffset())
	end := opening // of the last member that was read
	for decoder.PeekKind() == '"' {
		before := end
		name, _ := decoder.ReadToken()
		found := name.String() == key
		old, _ := decoder.ReadValue()
		end = int(decoder.InputOffset())
		switch {
		case !found:
		case !v.IsZero():
			return splice(end-len(old), end, v.String()), nil
		case before == opening:
			return splice(skip(before, space), skip(end, space+","), ""), nil
		default:
			return splice(before, end, ""), nil
		}
	}
	if v.IsZero() {
		return text, nil
	}
	member := string(text[opening:skip(opening, space)]) + value.Text(key).String() + ": " + v.String()
	if end > opening {
		member = "," + member
	}
	return splice(end, end, member), nil
}
