package workload

import (
	"errors"
	"fmt"
)

// ErrWrongResult is wrapped by the error for a result that is not the oracle's.
var ErrWrongResult = errors.New("wrong result")

// A Case is one run's argument, and the result that every engine must reach.
type Case struct {
	Argument, Want State
}

// Case returns the i-th run's.
func (o Oracle) Case(i int) Case {
	argument := Argument(i)
	return Case{Argument: argument, Want: o(argument)}
}

// Check reports a result that is not the wanted one.
func (c Case) Check(got State) error {
	if got != c.Want {
		return fmt.Errorf("%w for n = %d: got %s, want %s", ErrWrongResult, c.Argument.N, got, c.Want)
	}
	return nil
}
