package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// byteLen returns the length of text or bytes, and 0 for any other kind.
func byteLen(d datum) int {
	switch d := d.(type) {
	case types.String:
		return len(d)
	case types.Bytes:
		return len(d)
	}
	return 0
}

func concatTexts(m *meter, a, b types.String) (datum, error) {
	m.spendEach(len(a)+len(b), priceWrite)
	return a + b, nil
}

// numberAsText writes a number as JSON does.
func numberAsText(m *meter, d datum) (datum, error) {
	if !isNumber(d) {
		return nil, errNoMatch
	}
	m.spend(priceEncode)
	return types.String(encodeNumber(d).String()), nil
}

func joinTight(m *meter, l *list) (datum, error) { return join(m, l, "") }

func join(m *meter, l *list, separator types.String) (datum, error) {
	var joined strings.Builder
	for i, item := range l.all(m) {
		s, ok := item.(types.String)
		if !ok {
			return nil, fmt.Errorf("cannot apply join to a list that holds %s", kindOf(item))
		}
		if m.spendEach(len(separator)+len(s), priceWrite); i > 0 {
			joined.WriteString(string(separator))
		}
		joined.WriteString(string(s))
	}
	return types.String(joined.String()), nil
}

// format hands cel-go's formatter what it cannot read as JSON text.
func format(m *meter, layout types.String, l *list) (datum, error) {
	const longestNumber = 420 // 1e308 to 100 places
	m.spendEach(len(layout), priceRunes)
	var args []ref.Val
	for _, item := range l.all(m) {
		arg, ok := item.(ref.Val)
		if !ok {
			v, err := encode(m, item)
			if err != nil {
				return nil, errNoAnswer
			}
			arg = types.String(v.String())
		}
		if _, ok := arg.(types.Double); ok {
			m.spendEach(longestNumber, priceWrite)
		}
		m.spend(priceSlow)
		m.spendEach(byteLen(arg), 2*priceWrite) // %x doubles it
		args = append(args, arg)
	}
	return adopt(language().format(layout, types.NewRefValList(types.DefaultTypeAdapter, args)))
}

// spendOnText charges for what one of cel-go's functions will do with the text
// among its arguments.
func (m *meter) spendOnText(function string, args []datum) {
	text := func(i int) string {
		s, _ := args[i].(types.String)
		return string(s)
	}
	size := 0
	for _, arg := range args {
		size += byteLen(arg)
	}
	switch function {
	case "startsWith", "endsWith":
		m.spendEach(len(text(1)), priceRead)
	case "contains", "size", "trim":
		m.spendEach(size, 2*priceRead)
	case "indexOf", "lastIndexOf":
		m.spendEach(size, priceRunes+priceRead*overlaps(text(1)))
	case "split":
		m.spendEach(size, 2*priceRead)
		m.spendEach(occurrences(text(0), text(1), args[2:]), 2*priceItem)
	case "replace":
		m.spendEach(size, priceWrite)
		m.spendEach(occurrences(text(0), text(1), args[3:]), priceStep+priceWrite*int64(len(text(2))))
	case "strings.quote", "double", "duration", "timestamp":
		m.spendEach(size, priceStep)
	default:
		m.spendEach(size, priceRunes)
	}
}

// occurrences counts part in text, up to the limit that a call may end with.
func occurrences(text, part string, limit []datum) int {
	count := types.Int(strings.Count(text, part))
	for _, d := range limit {
		if most, ok := d.(types.Int); ok && most >= 0 {
			count = min(count, most)
		}
	}
	return int(count)
}

// overlaps bounds how many attempts to match literal can be under way at one
// place in a text: each began where its first character recurs.
func overlaps(literal string) int64 {
	_, size := utf8.DecodeRuneInString(literal)
	return int64(strings.Count(literal, literal[:size]))
}
