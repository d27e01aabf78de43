package morph

import (
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Encode returns a morph, or any part of one, as JSON that reads back the same. Defaults are left out.
func Encode[Part any](part Part) value.Value {
	v, _ := value.Parse(appendJSON(nil, reflect.ValueOf(&part))) // absent for a nil part
	return v
}

// Format is [Encode] for people: indented, with the keys in the order of the types.
func Format[Part any](part Part) string {
	text := jsontext.Value(appendJSON(nil, reflect.ValueOf(&part)))
	_ = text.Indent(jsontext.WithIndent("  ")) // fails only for a nil part, which has no text
	return string(text)
}

func appendJSON(dst []byte, v reflect.Value) []byte {
	switch part := v.Interface().(type) {
	case value.Value:
		return append(dst, part.String()...)
	case GridColumns:
		if part == autoColumns {
			return append(dst, `"auto"`...)
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return dst
		}
		return appendJSON(dst, v.Elem())
	case reflect.Struct:
		return appendPart(dst, v)
	case reflect.Map:
		dst = append(dst, '{')
		for _, key := range sortedKeys(v) {
			dst = appendJSON(appendKey(dst, key.String()), v.MapIndex(key))
		}
		return append(dst, '}')
	case reflect.Slice:
		dst = append(dst, '[')
		for i := range v.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSON(dst, v.Index(i))
		}
		return append(dst, ']')
	case reflect.String:
		return value.AppendText(dst, v.String())
	case reflect.Float64:
		return append(dst, value.Float(v.Float()).String()...)
	default:
		return fmt.Append(dst, v.Interface())
	}
}

func appendPart(dst []byte, v reflect.Value) []byte {
	dst = append(dst, '{')
	if block, ok := reflect.TypeAssert[Block](reflect.New(v.Type())); ok {
		dst = value.AppendText(appendKey(dst, "kind"), block.Kind())
	}
	for _, f := range fieldsOf(v.Type()) {
		member := v.FieldByIndex(f.index)
		zeroIsUnset := f.initial.IsZero() || member.Kind() == reflect.String || f.least > 0
		if member.IsZero() && zeroIsUnset || member.Kind() == reflect.Map && member.Len() == 0 {
			continue
		}
		if text := appendJSON(nil, member); string(text) != f.initial.String() {
			dst = append(appendKey(dst, f.key), text...)
		}
	}
	return append(dst, '}')
}

func appendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(value.AppendText(dst, key), ':')
}
