package morph

import (
	"bytes"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Encode returns a morph, or any part of one, as JSON that reads back the same. Defaults are left out.
func Encode[Part any](part Part) value.Value { return encode(reflect.ValueOf(&part)) }

func encode(v reflect.Value) value.Value {
	switch part := v.Interface().(type) {
	case value.Value:
		return part
	case GridColumns:
		if part == AutoColumns {
			return value.Text("auto")
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return value.Value{}
		}
		if block, ok := reflect.TypeAssert[Block](v); ok && v.Kind() == reflect.Pointer {
			return encode(v.Elem()).With("kind", value.Text(block.Kind()))
		}
		return encode(v.Elem())
	case reflect.Struct:
		var members []value.Member
		for _, f := range fieldsOf(v.Type()) {
			member := v.FieldByIndex(f.index)
			if f.initial.IsZero() && (member.IsZero() || member.Kind() == reflect.Map && member.Len() == 0) {
				continue
			}
			if encoded := encode(member); !encoded.Equal(f.initial) {
				members = append(members, value.Member{Name: f.key, Value: encoded})
			}
		}
		return value.Object(members...)
	case reflect.Map:
		var members []value.Member
		for key, member := range v.Seq2() {
			members = append(members, value.Member{Name: key.String(), Value: encode(member)})
		}
		return value.Object(members...)
	case reflect.Slice:
		var items []value.Value
		for _, item := range v.Seq2() {
			items = append(items, encode(item))
		}
		return value.List(items...)
	case reflect.String:
		return value.Text(v.String())
	case reflect.Bool:
		return value.Bool(v.Bool())
	case reflect.Int:
		return value.Int(v.Int())
	default:
		return value.Float(v.Float())
	}
}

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
