package schema

import (
	"regexp"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A shape is what a keyword's argument must look like. The library checks the
// same by the meta-schema, but in random order and in its own words.
type shape struct {
	wanted string // completes "expected …"
	fits   func(value.Value) bool
}

var (
	anything = shape{"anything", func(value.Value) bool { return true }}
	aBoolean = ofKind(value.KindBool)
	aNumber  = ofKind(value.KindNumber)
	aText    = ofKind(value.KindText)
	aList    = ofKind(value.KindList)
	anObject = ofKind(value.KindObject)

	// The library holds counts as floats, so larger ones would not be exact.
	aCount = shape{"a whole number from 0 to 2^53", func(v value.Value) bool {
		n, ok := v.Int()
		return ok && 0 <= n && n <= 1<<53
	}}
	aDivisor = shape{"a number above 0", func(v value.Value) bool {
		f, _ := v.Float()
		return f > 0
	}}
	anAnchor = shape{"a name of letters, digits and -_.", func(v value.Value) bool {
		return anchorPattern.MatchString(v.TextOrEmpty())
	}}
	someItems = shape{"a list that is not empty", func(v value.Value) bool {
		return v.Kind() == value.KindList && v.Len() > 0
	}}
	someNames = shape{"a list of distinct names", isNames}
	someTypes = shape{`a type such as "string" or "null" (in quotes), or a list of distinct ones`, func(v value.Value) bool {
		return v.Kind() == value.KindText || isNames(v) && v.Len() > 0
	}}
	namesByName = shape{"an object of lists of distinct names", func(v value.Value) bool {
		for _, names := range v.Members() {
			if !isNames(names) {
				return false
			}
		}
		return v.Kind() == value.KindObject
	}}

	anchorPattern = regexp.MustCompile(`^[A-Za-z_][-A-Za-z0-9._]*$`)
)

func ofKind(kind value.Kind) shape {
	return shape{kind.String(), func(v value.Value) bool { return v.Kind() == kind }}
}

func isNames(v value.Value) bool {
	for name := range v.Items() {
		if name.Kind() != value.KindText {
			return false
		}
	}
	_, _, repeated := firstRepeat(toNative(v))
	return v.Kind() == value.KindList && !repeated
}
