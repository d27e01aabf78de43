package expr

import (
	"cmp"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// lazyCall plans a function that may leave an argument unevaluated, or look
// past its error.
func lazyCall(function string, args []node) (node, bool) {
	switch {
	case function == operators.Conditional:
		return choice(args[0], args[1], args[2]), true
	case function == operators.LogicalAnd:
		return junction(args[0], args[1], types.False), true
	case function == operators.LogicalOr:
		return junction(args[0], args[1], types.True), true
	case function == operators.NotStrictlyFalse:
		return notFalse(args[0]), true
	case (function == "or" || function == "orValue") && len(args) == 2:
		return fallback(function, args[0], args[1]), true
	}
	return node{}, false
}

func choice(condition, then, otherwise node) node {
	return node{eval: func(e *evaluation) (datum, error) {
		holds, err := e.condition(condition)
		if err != nil {
			return nil, err
		}
		if holds {
			return then.eval(e)
		}
		return otherwise.eval(e)
	}}
}

// junction is && or ||. As CEL has it, a decisive side wins even over an error
// on the other.
func junction(left, right node, decisive types.Bool) node {
	return node{eval: func(e *evaluation) (datum, error) {
		holds, leftErr := e.condition(left)
		if leftErr == nil && holds == decisive {
			return decisive, nil
		}
		holds, rightErr := e.condition(right)
		if rightErr == nil && holds == decisive {
			return decisive, nil
		}
		return !decisive, cmp.Or(leftErr, rightErr)
	}}
}

// notFalse keeps all and exists looking for a decisive item after an error.
func notFalse(condition node) node {
	return node{eval: func(e *evaluation) (datum, error) {
		holds, err := e.condition(condition)
		return holds || err != nil, nil
	}}
}

func fallback(function string, preferred, otherwise node) node {
	unwraps := function == "orValue"
	return node{eval: func(e *evaluation) (datum, error) {
		e.spend(priceCall)
		d, err := preferred.eval(e)
		if err != nil {
			return nil, err
		}
		switch o, ok := d.(optional); {
		case !ok:
			return nil, e.fail(cannotApply(function, []string{kindOf(d)}))
		case o.datum == nil:
			return otherwise.eval(e)
		case unwraps:
			return o.datum, nil
		}
		return d, nil
	}}
}
