package expr

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// compare orders two numbers, or two scalars of one kind that has an order.
func compare(m *meter, a, b datum) (order int, ok bool) {
	m.spend(priceStep)
	if isNumber(a) && isNumber(b) {
		return compareNumbers(m, a, b), true
	}
	x, ordered := a.(traits.Comparer)
	y, scalar := b.(ref.Val)
	if !ordered || !scalar || a.Type() != b.Type() {
		return 0, false
	}
	m.spendEach(min(byteLen(a), byteLen(b)), priceRead)
	result, ok := x.Compare(y).(types.Int)
	return int(result), ok
}

// equal compares deeply. Data of different kinds are unequal.
func equal(m *meter, a, b datum) bool {
	if x, y, ok := both[*list](a, b); ok {
		return x.equal(m, y)
	}
	if x, y, ok := both[*object](a, b); ok {
		return x.equal(m, y)
	}
	if x, y, ok := both[optional](a, b); ok {
		return x.equal(m, y)
	}
	if x, y, ok := both[*types.Type](a, b); ok {
		return x.TypeName() == y.TypeName()
	}
	order, ok := compare(m, a, b)
	return ok && order == 0 || a == types.NullValue && b == types.NullValue
}

// An outcome is a set of the ways in which one datum can stand to another.
type outcome uint8

const (
	below outcome = 1 << iota
	same
	above
	unrelated // of different kinds
)

func outcomeOf(order int) outcome { return below << (cmp.Compare(order, 0) + 1) }

// accepted returns the outcomes that make a comparison true. It is empty for
// any other function.
func accepted(function string) outcome {
	switch function {
	case operators.Less:
		return below
	case operators.LessEquals:
		return below | same
	case operators.Equals:
		return same
	case operators.NotEquals:
		return below | above | unrelated
	case operators.GreaterEquals:
		return same | above
	case operators.Greater:
		return above
	}
	return 0
}

// ordering returns the overload for one of <, <=, > and >=.
func ordering(operator string) overload {
	wanted := accepted(operator)
	return binary(func(m *meter, a, b datum) (datum, error) {
		order, ok := compare(m, a, b)
		if !ok {
			return nil, errNoMatch
		}
		return types.Bool(outcomeOf(order)&wanted != 0), nil
	})
}

func equals(m *meter, a, b datum) (datum, error) { return types.Bool(equal(m, a, b)), nil }

func differs(m *meter, a, b datum) (datum, error) { return types.Bool(!equal(m, a, b)), nil }

// extreme returns the overload that picks the least or the greatest number,
// of its arguments or of a list.
func extreme(better outcome) overload {
	return func(m *meter, args []datum) (datum, error) {
		misfit := errNoMatch
		if l, ok := args[0].(*list); ok && len(args) == 1 {
			args, misfit = l.slice(m), errNoAnswer
		}
		if len(args) == 0 || slices.ContainsFunc(args, func(d datum) bool { return !isNumber(d) }) {
			return nil, misfit
		}
		best := args[0]
		for _, d := range args[1:] {
			if order, _ := compare(m, d, best); outcomeOf(order) == better {
				best = d
			}
		}
		return best, nil
	}
}
