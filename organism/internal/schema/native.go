package schema

import (
	"encoding/json"
	"math/big"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A census measures the values that it converts for the library.
type census struct{ parts, depth int }

// native returns v as encoding/json would decode it, with exact numbers.
func (c *census) native(v value.Value, depth int) any {
	c.parts, c.depth = c.parts+1, max(c.depth, depth)
	switch v.Kind() {
	case value.KindBool:
		b, _ := v.Bool()
		return b
	case value.KindNumber:
		return nativeNumber(v.String())
	case value.KindText:
		return v.TextOrEmpty()
	case value.KindList:
		items := []any{}
		for item := range v.Items() {
			items = append(items, c.native(item, depth+1))
		}
		return items
	case value.KindObject:
		members := make(map[string]any)
		for name, member := range v.Members() {
			members[name] = c.native(member, depth+1)
		}
		return members
	default:
		return nil
	}
}

func toNative(v value.Value) any { return new(census).native(v, 1) }

// nativeNumber gives equal numbers one spelling. In canonical form only the
// huge have two: 1e+21, and the same in digits.
func nativeNumber(canonical string) json.Number {
	if strings.Contains(canonical, "e+") {
		exact, _ := new(big.Rat).SetString(canonical)
		return json.Number(exact.RatString())
	}
	return json.Number(canonical)
}

// identity returns a text that two native values share only if they are equal.
func identity(native any) string {
	text, _ := json.Marshal(native) // it came from JSON, so it goes back
	return string(text)
}

// firstRepeat returns the indices of the first two equal items, if native is a list.
func firstRepeat(native any) (first, second int, found bool) {
	items, _ := native.([]any)
	seen := make(map[string]int, len(items))
	for i, item := range items {
		key := identity(item)
		if first, found = seen[key]; found {
			return first, i, true
		}
		seen[key] = i
	}
	return 0, 0, false
}
