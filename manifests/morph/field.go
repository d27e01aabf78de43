package morph

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

// field is a key of a part, with what its tag says. The package comment lists the rules.
type field struct {
	key   string
	index []int
	rules
}

type rules struct {
	required, strict, holes, plain, typed, closed, literal bool

	max, bytes    int
	least, most   int // a range, if most is not 0
	format, keys  string
	words, others []string
	initial       value.Value
}

var fieldsByType sync.Map

// fieldsOf returns the keys of a struct type, in the order in which they are declared.
func fieldsOf(t reflect.Type) []field {
	cached, _ := fieldsByType.Load(t)
	if fields, ok := cached.([]field); ok {
		return fields
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if key := f.Tag.Get("json"); key != "" && key != "-" {
			fields = append(fields, field{key, f.Index, parseRules(f)})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

func parseRules(f reflect.StructField) (r rules) {
	for rule := range strings.SplitSeq(f.Tag.Get("morph"), ",") {
		switch name, arg, _ := strings.Cut(rule, "="); name {
		case "":
		case "required":
			r.required, r.strict = true, true
		case "strict":
			r.strict = true
		case "holes":
			r.holes = true
		case "plain":
			r.plain = true
		case "closed":
			r.closed, r.strict = true, true
		case "literal":
			r.literal = true
		case "typed":
			r.typed = true
		case "max":
			r.max, _ = strconv.Atoi(arg)
		case "bytes":
			r.bytes, _ = strconv.Atoi(arg)
		case "range":
			least, most, _ := strings.Cut(arg, ":")
			r.least, _ = strconv.Atoi(least)
			r.most, _ = strconv.Atoi(most)
		case "as":
			r.format = arg
		case "keys":
			r.keys = arg
		case "is":
			r.words = strings.Split(arg, "|")
		case "or":
			r.others = strings.Split(arg, "|")
		case "default":
			r.initial = value.Text(arg)
			if f.Type.Kind() != reflect.String {
				r.initial = value.MustParse(arg)
			}
		default:
			panic("morph: the field " + f.Name + " has the unknown rule " + rule)
		}
	}
	return r
}

// forItems returns the rules that each item of a list or object follows.
func (r rules) forItems() rules {
	return rules{holes: r.holes, format: r.format, words: r.words}
}

// Choices returns the words that a key of a part may hold, such as Choices(Surface{}, "place").
func Choices[Part any](_ Part, key string) []string {
	for _, f := range fieldsOf(reflect.TypeFor[Part]()) {
		if f.key == key {
			return slices.Clone(f.words)
		}
	}
	return nil
}
