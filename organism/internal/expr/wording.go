package expr

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/morphogen-go/morphogen/organism/value"
)

// The sentences here serve both the checker and the evaluator.

func cannotApply(function string, kinds []string) error {
	operands := "nothing"
	if last := len(kinds) - 1; last == 0 {
		operands = kinds[0]
	} else if last > 0 {
		operands = strings.Join(kinds[:last], ", ") + " and " + kinds[last]
	}
	return fmt.Errorf("cannot apply %s to %s", spelling(function), operands)
}

func notCondition(kind string) error {
	return fmt.Errorf("a condition must be a boolean, not %s", kind)
}

func notIterable(kind string) error { return fmt.Errorf("cannot loop over %s", kind) }

func notOptional(kind string) error { return fmt.Errorf("? must mark an optional, not %s", kind) }

func noParts(kind string, key datum) error {
	return fmt.Errorf("cannot look up %s in %s", excerpt(key), kind)
}

// cannotCompute is the error of a function that got the right kinds of
// argument, but values that it has no answer for.
func cannotCompute(function string, args []datum) error {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = excerpt(arg)
	}
	if symbol, ok := operators.FindReverseBinaryOperator(function); ok {
		return fmt.Errorf("cannot compute %s", strings.Join(shown, " "+symbol+" "))
	}
	return fmt.Errorf("cannot compute %s(%s)", spelling(function), strings.Join(shown, ", "))
}

// spelling returns a function's name as an author writes it.
func spelling(function string) string {
	switch function {
	case operators.Index, operators.OptIndex:
		return "[]"
	case operators.OptSelect:
		return ".?"
	case mathLeast:
		return "math.least"
	case mathGreatest:
		return "math.greatest"
	case sortByKeys:
		return "sortBy"
	case mapInsert:
		return "transformMapEntry"
	}
	if symbol, _ := operators.FindReverse(function); symbol != "" {
		return symbol
	}
	return function
}

// kindOf names the kind of d as it reads in a sentence. It tells the numbers
// apart, because some functions take only integers.
func kindOf(d datum) string {
	switch d.(type) {
	case types.Double:
		return "a decimal number"
	case bigInt:
		return "an integer past 64 bits"
	}
	return kindName(d.Type())
}

func kindName(t ref.Type) string {
	switch t.TypeName() {
	case types.NullType.TypeName():
		return "null"
	case types.BoolType.TypeName():
		return "a boolean"
	case types.IntType.TypeName():
		return "a number"
	case types.StringType.TypeName():
		return "text"
	case types.BytesType.TypeName():
		return "bytes"
	case types.ListType.TypeName():
		return "a list"
	case types.MapType.TypeName():
		return "an object"
	case types.TimestampType.TypeName():
		return "a timestamp"
	case types.DurationType.TypeName():
		return "a duration"
	case types.OptionalType.TypeName():
		return "an optional"
	case types.TypeType.TypeName():
		return "a type"
	}
	return "a value"
}

// excerpt shows a scalar briefly, and anything else by its kind.
func excerpt(d datum) string {
	const enough = 100 // more than Excerpt keeps
	if s, ok := d.(types.String); ok {
		return value.Text(strings.ToValidUTF8(string(s[:min(len(s), enough)]), "")).Excerpt()
	}
	if v, err := encodeScalar(d); err == nil {
		return v.Excerpt()
	}
	return kindOf(d)
}
