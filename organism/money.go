package organism

import (
	"math"
	"strconv"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Money counts billionths of a US dollar, so that sums are exact.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1e9

// MaxMoney is the most that a budget, a price or a call can come to.
const MaxMoney = 1e6 * Dollar

// Dollars converts an amount that is not negative, to the nearest unit.
func Dollars(amount float64) Money {
	return Money(math.Round(min(amount*float64(Dollar), float64(MaxMoney))))
}

// Value returns the amount in dollars.
func (m Money) Value() value.Value { return value.Float(float64(m) / float64(Dollar)) }

// MarshalJSON writes the amount in dollars.
func (m Money) MarshalJSON() ([]byte, error) { return m.Value().MarshalJSON() }

// UnmarshalJSON reads what MarshalJSON writes.
func (m *Money) UnmarshalJSON(data []byte) error {
	amount, err := strconv.ParseFloat(string(data), 64)
	*m = Dollars(amount)
	return err
}

// ReadMoney reads an amount of dollars, and adds its problems to check.
func ReadMoney(n document.Node, check *document.Checker) Money {
	amount, ok := n.Value.Float()
	if !n.Missing() && (!ok || amount < 0 || amount > float64(MaxMoney/Dollar)) {
		check.Add(n.Problem("expected dollars as a number from 0 to %d, got %s", MaxMoney/Dollar, n.Value.Excerpt()))
		return 0
	}
	return Dollars(amount)
}
