package expr

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A number's form follows from its canonical text alone, never from how it was
// made: plain digits are a types.Int, or a bigInt if they do not fit. So a
// types.Double has a fraction or is at least 1e21, and equals no types.Int.

// A bigInt is an integer past int64. It can be compared and passed on.
type bigInt struct{ value.Value }

func (bigInt) Type() ref.Type { return types.IntType }

var errNotFinite = errors.New("the result is not a finite number")

func decodeNumber(v value.Value) datum {
	if strings.ContainsAny(v.String(), ".e") {
		f, _ := v.Float()
		return types.Double(f)
	}
	if n, ok := v.Int(); ok {
		return types.Int(n)
	}
	return bigInt{v}
}

// encodeNumber returns an absent value if d is no number.
func encodeNumber(d datum) value.Value {
	switch d := d.(type) {
	case types.Int:
		return value.Int(d)
	case types.Double:
		return value.Float(float64(d))
	case bigInt:
		return d.Value
	}
	return value.Value{}
}

func fromFloat(f float64) (datum, error) {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, errNotFinite
	case f != math.Trunc(f) || size >= 1e21:
		return types.Double(f), nil
	case size < 1<<53:
		return types.Int(f), nil
	}
	return decodeNumber(value.Float(f)), nil
}

func fromUint(n uint64) datum { return decodeNumber(value.MustParse(strconv.FormatUint(n, 10))) }

func isNumber(d datum) bool {
	switch d.(type) {
	case types.Int, types.Double, bigInt:
		return true
	}
	return false
}

// asFloat returns the float nearest to a number that arithmetic is allowed on.
func asFloat(d datum) (float64, bool) {
	switch d := d.(type) {
	case types.Int:
		return float64(d), true
	case types.Double:
		return float64(d), true
	}
	return 0, false
}

// compareNumbers orders two numbers exactly.
func compareNumbers(m *meter, a, b datum) int {
	if i, j, ok := both[types.Int](a, b); ok {
		return cmp.Compare(i, j)
	}
	x, xFits := asFloat(a)
	y, yFits := asFloat(b)
	if xFits && yFits {
		return cmp.Compare(x, y) // rounding an Int cannot carry it across a Double
	}
	exact := func(d datum) *big.Rat {
		text := encodeNumber(d).String()
		m.spend(priceSlow + int64(len(text))*priceStep)
		r, _ := new(big.Rat).SetString(text)
		return r
	}
	return exact(a).Cmp(exact(b))
}

// both returns a and b if each is a T.
func both[T datum](a, b datum) (x, y T, ok bool) {
	if x, ok = a.(T); ok {
		y, ok = b.(T)
	}
	return x, y, ok
}
