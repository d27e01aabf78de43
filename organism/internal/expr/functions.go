package expr

import (
	"errors"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// The functions that cel-go's macros expand to.
const (
	mathLeast    = "math.@min"
	mathGreatest = "math.@max"
	sortByKeys   = "@sortByAssociatedKeys"
	mapInsert    = "cel.@mapInsert"
)

// An overload is one meaning of a function. It must not keep args.
type overload func(m *meter, args []datum) (datum, error)

// Errors of an overload that apply words in full.
var (
	errNoMatch  = errors.New("the overload is for other kinds")
	errNoAnswer = errors.New("the overload has no answer for these values")
)

// apply calls the first overload that takes args.
func apply(m *meter, function string, overloads []overload, args []datum) (datum, error) {
	m.spend(priceCall)
	for _, o := range overloads {
		switch result, err := o(m, args); {
		case err == nil:
			return result, nil
		case errors.Is(err, errNoMatch):
		case errors.Is(err, errNoAnswer):
			return nil, m.fail(cannotCompute(function, args))
		default:
			return nil, m.fail(err)
		}
	}
	kinds := make([]string, len(args))
	for i, arg := range args {
		kinds[i] = kindOf(arg)
	}
	return nil, m.fail(cannotApply(function, kinds))
}

// ownOverloads lists what comes before cel-go's overloads: all that touches a
// list, an object or an optional, and all where cel-go's would not be exact,
// bounded or the same everywhere.
func ownOverloads() map[string][]overload {
	own := map[string][]overload{
		operators.LogicalNot: {unary(not)},
		operators.Equals:     {binary(equals)},
		operators.NotEquals:  {binary(differs)},
		operators.In:         {binary(inList), binary(inObject)},
		operators.Index:      {binary(lookUp)},
		operators.OptIndex:   {binary(lookUpOptional)},
		operators.OptSelect:  {binary(lookUpOptional)},
		operators.Has:        {binary(has)},

		operators.Add:      {binary(add), binary(concatTexts), binary(concatLists)},
		operators.Subtract: {binary(subtract)},
		operators.Multiply: {binary(multiply)},
		operators.Divide:   {binary(divide)},
		operators.Modulo:   {binary(remainder)},
		operators.Negate:   {unary(negate)},
		"sum":              {unary(sum)},
		"round":            {unary(roundToWhole), binary(round)},
		mathLeast:          {extreme(below)},
		mathGreatest:       {extreme(above)},
		"math.isFinite":    {forNumbers(types.True)},
		"math.isInf":       {forNumbers(types.False)},
		"math.isNaN":       {forNumbers(types.False)},

		"dyn":    {unary(itself[datum])},
		"type":   {unary(typeOf)},
		"int":    {unary(itself[bigInt])},
		"string": {unary(numberAsText)},
		"date":   {unary(isoDate), binary(dateWithLayout)},

		"size":        {unary(listSize), unary(objectSize)},
		"first":       {unary(first)},
		"last":        {unary(last)},
		"slice":       {ternary(sublist)},
		"reverse":     {unary(reverseList)},
		"flatten":     {unary(flattenOnce), binary(flatten)},
		"distinct":    {unary(distinct)},
		"sort":        {unary(sortList)},
		sortByKeys:    {binary(sortBy)},
		"lists.range": {unary(integersBelow)},
		gather:        {binary(gatherItem)},
		mapInsert:     {ternary(insert), binary(insertAll)},

		"join":             {unary(joinTight), binary(join)},
		"format":           {binary(format)},
		"matches":          {binary(matches)},
		"regex.extract":    {binary(extract)},
		"regex.extractAll": {binary(extractAll)},
		"regex.replace":    {replaceMatches},

		"optional.none":           {none},
		"optional.of":             {unary(some)},
		"optional.ofNonZeroValue": {unary(someUnlessZero)},
		"optional.unwrap":         {unary(unwrapAll)},
		"unwrapOpt":               {unary(unwrapAll)},
		"hasValue":                {unary(hasValue)},
		"value":                   {unary(valueOf)},
	}
	for _, operator := range []string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals} {
		own[operator] = []overload{ordering(operator)}
	}
	for _, rounding := range []string{"ceil", "floor", "round", "trunc"} {
		own["math."+rounding] = []overload{unary(itself[types.Int])}
	}
	for _, field := range []string{
		"FullYear", "Month", "DayOfYear", "DayOfMonth", "Date", "DayOfWeek", "Hours", "Minutes", "Seconds", "Milliseconds",
	} {
		own["get"+field] = []overload{binary(inZone)}
	}
	return own
}

func not(_ *meter, b types.Bool) (datum, error) { return !b, nil }

func itself[T datum](_ *meter, d T) (datum, error) { return d, nil }

func typeOf(_ *meter, d datum) (datum, error) {
	t, _ := d.Type().(*types.Type) // there is no other ref.Type
	return t, nil
}

// forNumbers returns the overload that has one answer for every number.
func forNumbers(answer datum) overload {
	return unary(func(_ *meter, d datum) (datum, error) {
		if !isNumber(d) {
			return nil, errNoMatch
		}
		return answer, nil
	})
}

func unary[A datum](f func(*meter, A) (datum, error)) overload {
	return func(m *meter, args []datum) (datum, error) {
		if len(args) == 1 {
			if a, ok := args[0].(A); ok {
				return f(m, a)
			}
		}
		return nil, errNoMatch
	}
}

func binary[A, B datum](f func(*meter, A, B) (datum, error)) overload {
	return func(m *meter, args []datum) (datum, error) {
		if len(args) == 2 {
			a, okA := args[0].(A)
			b, okB := args[1].(B)
			if okA && okB {
				return f(m, a, b)
			}
		}
		return nil, errNoMatch
	}
}

func ternary[A, B, C datum](f func(*meter, A, B, C) (datum, error)) overload {
	return func(m *meter, args []datum) (datum, error) {
		if len(args) == 3 {
			a, okA := args[0].(A)
			b, okB := args[1].(B)
			c, okC := args[2].(C)
			if okA && okB && okC {
				return f(m, a, b, c)
			}
		}
		return nil, errNoMatch
	}
}
