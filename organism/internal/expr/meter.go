package expr

import (
	"errors"
	"fmt"
)

// maxWork is what one evaluation may spend. A unit stands for about a
// nanosecond, and for no more than about half a byte of memory kept.
const maxWork = 500_000_000

// The prices of work. They decide which expressions fail, so to change one is
// to change what old receipts replay to.
const (
	priceStep    = 20   // a condition, a comparison or a turn of a loop
	priceCall    = 40   // an operator or function
	priceLibrary = 200  // a function of cel-go's
	priceItem    = 60   // a part read from an input, or put in a list or object
	priceEncode  = 150  // a part of the result
	priceSlow    = 1000 // an error, a date, a rounding, or a comparison past 64 bits

	priceRead  = 1 // a byte compared or searched
	priceWrite = 4 // a byte of new text
	priceRunes = 8 // a byte that cel-go expands to a code point
)

var errOverspent = fmt.Errorf("the expression does more than the ceiling of %d million units of work; "+
	"look for a loop within a loop, or split it among cells", maxWork/1_000_000)

// A meter counts work before it is done. The count depends only on the
// expression and its arguments.
type meter struct{ spent int64 }

// spend panics past the ceiling, for unlike an error, that must not be
// absorbed by && or ||.
func (m *meter) spend(units int64) {
	if m.spent += units; m.spent > maxWork {
		panic(errOverspent)
	}
}

// spendEach spends price, count times.
func (m *meter) spendEach(count int, price int64) {
	m.spend(min(int64(count), maxWork+1) * min(price, maxWork+1))
}

// fail charges for an error, of which a loop can make and drop many.
func (m *meter) fail(err error) error {
	m.spend(priceSlow)
	return err
}

// catchOverspending, when deferred, turns the panic of spend into an error.
func catchOverspending(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	if e, ok := cause.(error); !ok || !errors.Is(e, errOverspent) {
		panic(cause)
	}
	*err = errOverspent
}
