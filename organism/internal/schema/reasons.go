package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// mostListed is how many names or choices a reason spells out.
const mostListed = 12

// reason says why v fails one keyword of a subschema. These words enter
// receipts: a change to them makes recorded runs diverge.
func reason(keyword string, schema, v value.Value) string {
	got, argument := describe(v), schema.Get(keyword)
	limit := argument.Excerpt()
	switch keyword {
	case "false":
		return "is not allowed"
	case "type":
		return fmt.Sprintf("expected %s, got %s", describeTypes(reshape.Texts(argument)), got)
	case "const":
		return fmt.Sprintf("expected %s, got %s", limit, v.Excerpt())
	case "enum":
		return fmt.Sprintf("%s is not one of %s", v.Excerpt(), listChoices(argument))
	case "not":
		return fmt.Sprintf("%s fits the forbidden schema %s", got, limit)
	case "oneOf":
		return got + " fits more than one of the alternatives, and must fit exactly one"

	case "minimum":
		return fmt.Sprintf("%s is less than the minimum %s", got, limit)
	case "maximum":
		return fmt.Sprintf("%s is more than the maximum %s", got, limit)
	case "exclusiveMinimum":
		return fmt.Sprintf("%s is not more than %s", got, limit)
	case "exclusiveMaximum":
		return fmt.Sprintf("%s is not less than %s", got, limit)
	case "multipleOf":
		return fmt.Sprintf("%s is not a multiple of %s", got, limit)

	case "minLength", "minItems", "minProperties":
		return fmt.Sprintf("has %s, fewer than the minimum %s", size(v), limit)
	case "maxLength", "maxItems", "maxProperties":
		return fmt.Sprintf("has %s, more than the maximum %s", size(v), limit)
	case "pattern":
		return fmt.Sprintf("%s does not match the pattern %s", got, limit)
	case "format":
		return fmt.Sprintf("%s is not a valid %s", got, argument.TextOrEmpty())

	case "uniqueItems":
		if first, second, found := firstRepeat(toNative(v)); found {
			return fmt.Sprintf("items %d and %d are equal, and must differ", first, second)
		}
	case "minContains":
		return fmt.Sprintf("must have at least %s of its items fit %s", cmp.Or(limit, "1"), schema.Get("contains").Excerpt())
	case "maxContains":
		return fmt.Sprintf("must have at most %s of its items fit %s", limit, schema.Get("contains").Excerpt())

	case "required":
		return "lacks the required " + listSome(lacking(v, argument), mostListed, ", ", quote)
	case "dependentRequired", "dependencies":
		return unmetDependencies(v, argument)
	}
	return fmt.Sprintf("%s fails %s", got, quote(keyword))
}

func lacking(object, names value.Value) []string {
	return slices.DeleteFunc(reshape.Texts(names), func(name string) bool { return !object.Get(name).IsZero() })
}

func unmetDependencies(object, dependencies value.Value) string {
	var unmet []string
	for name, needs := range dependencies.Members() {
		if missing := lacking(object, needs); len(missing) > 0 && !object.Get(name).IsZero() {
			unmet = append(unmet, "has "+quote(name)+" but lacks "+listSome(missing, mostListed, ", ", quote))
		}
	}
	return listSome(unmet, mostAlternatives, ", and ", strings.Clone)
}

func size(v value.Value) string {
	n, one, many := v.Len(), "item", "items"
	switch v.Kind() {
	case value.KindText:
		n, one, many = utf8.RuneCountInString(v.TextOrEmpty()), "character", "characters"
	case value.KindObject:
		one, many = "property", "properties"
	}
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// describe shows a scalar, and names the type of anything larger.
func describe(v value.Value) string {
	switch v.Kind() {
	case value.KindAbsent:
		return "nothing"
	case value.KindList:
		return "an array"
	case value.KindObject:
		return "an object"
	default:
		return v.Excerpt()
	}
}

func quote(s string) string { return value.Text(s).Excerpt() }

func listChoices(enum value.Value) string {
	return listFirst(enum.Len(), mostListed, ", ", func(i int) string { return enum.Index(i).Excerpt() })
}

// listSome joins the first few of the things, and counts the rest.
func listSome[T any](things []T, most int, separator string, show func(T) string) string {
	return listFirst(len(things), most, separator, func(i int) string { return show(things[i]) })
}

func listFirst(total, most int, separator string, show func(i int) string) string {
	var shown []string
	for i := range min(total, most) {
		shown = append(shown, show(i))
	}
	if total > most {
		shown = append(shown, fmt.Sprintf("and %d more", total-most))
	}
	return strings.Join(shown, separator)
}
