package schema

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// kinds gives the kind of value for each name that "type" may hold.
var kinds = map[string]value.Kind{
	"array":   value.KindList,
	"boolean": value.KindBool,
	"integer": value.KindNumber,
	"null":    value.KindNull,
	"number":  value.KindNumber,
	"object":  value.KindObject,
	"string":  value.KindText,
}

var typeNames = slices.Sorted(maps.Keys(kinds))

func isTypeName(name string) bool { return kinds[name] != value.KindAbsent }

func hasType(v value.Value, name string) bool {
	if name == "integer" && v.Kind() == value.KindNumber {
		exact, ok := new(big.Rat).SetString(v.String())
		return ok && exact.IsInt()
	}
	return v.Kind() == kinds[name]
}

// describeTypes names types as they read in a sentence: "a string or null".
func describeTypes(names []string) string {
	phrases := make([]string, len(names))
	for i, name := range names {
		switch name {
		case "null":
			phrases[i] = name
		case "array", "integer", "object":
			phrases[i] = "an " + name
		default:
			phrases[i] = "a " + name
		}
	}
	return strings.Join(phrases, " or ")
}
