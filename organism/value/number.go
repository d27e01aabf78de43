package value

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDigits bounds a number's literal, because exact arithmetic on digits
// (which schemas need) takes more than linear time.
const maxDigits = 1000

var (
	errLongNumber = fmt.Errorf("a number is longer than the ceiling of %d characters; write it as text", maxDigits)
	errHugeNumber = errors.New("a number is too large for JSON; write it as text")
)

// appendNumber appends the canonical form of a valid JSON number.
func appendNumber(dst, literal []byte) ([]byte, error) {
	if len(literal) > maxDigits {
		return dst, errLongNumber
	}
	if !bytes.ContainsAny(literal, ".eE") && string(literal) != "-0" {
		return append(dst, literal...), nil
	}
	f, err := strconv.ParseFloat(string(literal), 64)
	if err != nil {
		return dst, errHugeNumber
	}
	// In this range RFC 8785 prints plain digits, and 9007199254740993.0 must
	// not lose one that 9007199254740993 keeps.
	if size := math.Abs(f); size >= 1<<53 && size < 1e21 {
		if exact, ok := new(big.Rat).SetString(string(literal)); ok && exact.IsInt() {
			return exact.Num().Append(dst, 10), nil
		}
	}
	return appendFloat(dst, f), nil
}

func appendFloat(dst []byte, f float64) []byte {
	if f == 0 {
		return append(dst, '0') // not -0
	}
	return jsontext.AppendFloat(dst, f, 64)
}
