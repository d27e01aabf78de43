package expr

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/morphogen-go/morphogen/organism/value"
)

var (
	errOverflow = errors.New("the result is an integer past 64 bits")
	errByZero   = errors.New("division by zero")
)

// arithmetic applies the exact operation to two integers, and otherwise the
// inexact one. Each result is rounded and boxed, so no two can be fused.
func arithmetic(a, b datum, exact func(a, b types.Int) (datum, error), inexact func(a, b float64) float64) (datum, error) {
	if i, j, ok := both[types.Int](a, b); ok {
		return exact(i, j)
	}
	x, xFits := asFloat(a)
	y, yFits := asFloat(b)
	if !xFits || !yFits {
		return nil, errNoMatch
	}
	return fromFloat(inexact(x, y))
}

// checked reads the result of cel-go's arithmetic on integers, which notices overflow.
func checked(result datum) (datum, error) {
	if _, ok := result.(types.Int); !ok {
		return nil, errOverflow
	}
	return result, nil
}

func add(_ *meter, a, b datum) (datum, error) {
	return arithmetic(a, b,
		func(a, b types.Int) (datum, error) { return checked(a.Add(b)) },
		func(a, b float64) float64 { return a + b })
}

func subtract(_ *meter, a, b datum) (datum, error) {
	return arithmetic(a, b,
		func(a, b types.Int) (datum, error) { return checked(a.Subtract(b)) },
		func(a, b float64) float64 { return a - b })
}

func multiply(_ *meter, a, b datum) (datum, error) {
	return arithmetic(a, b,
		func(a, b types.Int) (datum, error) { return checked(a.Multiply(b)) },
		func(a, b float64) float64 { return float64(a * b) })
}

func negate(m *meter, a datum) (datum, error) { return subtract(m, types.IntZero, a) }

func divide(_ *meter, a, b datum) (datum, error) {
	if isNumber(a) && b == types.IntZero {
		return nil, errByZero
	}
	return arithmetic(a, b,
		func(a, b types.Int) (datum, error) {
			if a%b == 0 {
				return checked(a.Divide(b))
			}
			return fromFloat(float64(a) / float64(b))
		},
		func(a, b float64) float64 { return a / b })
}

func remainder(m *meter, a, b datum) (datum, error) {
	if isNumber(a) && b == types.IntZero {
		return nil, errByZero
	}
	return arithmetic(a, b,
		func(a, b types.Int) (datum, error) { return a % b, nil },
		func(a, b float64) float64 {
			_, high := math.Frexp(a)
			_, low := math.Frexp(b)
			m.spendEach(max(high-low, 0), priceStep) // Mod takes a step for each bit between
			return math.Mod(a, b)
		})
}

func sum(m *meter, l *list) (total datum, err error) {
	total = types.IntZero
	for _, item := range l.all(m) {
		if _, ok := asFloat(item); !ok {
			return nil, fmt.Errorf("cannot apply sum to a list that holds %s", kindOf(item))
		}
		if total, err = add(m, total, item); errors.Is(err, errNoMatch) {
			return nil, errOverflow
		} else if err != nil {
			return nil, err
		}
	}
	return total, nil
}

func roundToWhole(m *meter, x datum) (datum, error) { return round(m, x, 0) }

// round works on the decimal digits that x is written with, so 1.005 goes up
// although the float is a little less. Halves go away from zero.
func round(m *meter, x datum, places types.Int) (datum, error) {
	const pastAnyDigit = 400
	m.spend(priceSlow)
	if _, ok := asFloat(x); !ok {
		return nil, errNoMatch
	}
	sign, digits, exponent := decimal(x)
	unit := -int(min(max(places, -pastAnyDigit), pastAnyDigit))
	keep := len(digits) - (unit - exponent)
	if keep >= len(digits) {
		return x, nil
	}
	if keep < 0 {
		return types.IntZero, nil
	}
	kept, _ := strconv.ParseUint("0"+digits[:keep], 10, 64) // at most 18 digits
	if digits[keep] >= '5' {
		kept++
	}
	rounded, err := value.Parse(fmt.Appendf(nil, "%s%de%d", sign, kept, unit))
	if err != nil {
		return nil, errNotFinite
	}
	return decodeNumber(rounded), nil
}

// decimal splits a number into sign × digits × 10^exponent.
func decimal(x datum) (sign, digits string, exponent int) {
	text, negative := strings.CutPrefix(encodeNumber(x).String(), "-")
	if negative {
		sign = "-"
	}
	text, power, scientific := strings.Cut(text, "e")
	if scientific {
		exponent, _ = strconv.Atoi(power)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	return sign, whole + fraction, exponent - len(fraction)
}
