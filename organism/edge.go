package organism

import (
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Edge brings a value to an input port, from an output port or from a literal.
type Edge struct {
	From    End // meaningless if there is a Literal
	Literal value.Value
	Port    int32 // among the consumer's inputs
	OnFail  bool
	Guard   *Guard

	selector *expr.Program
}

// Select returns the edge's CEL projection, or "" if it delivers values whole.
func (e *Edge) Select() string {
	if e.selector == nil {
		return ""
	}
	return e.selector.Source()
}

// Passes reports whether the edge's guard, if it has one, lets v through.
func (e *Edge) Passes(v value.Value) (bool, error) {
	if e.Guard == nil {
		return true, nil
	}
	return e.Guard.Passes(v)
}

// Project returns what the edge delivers of a value that has passed.
func (e *Edge) Project(v value.Value) (value.Value, error) {
	if e.selector == nil {
		return v, nil
	}
	return e.selector.Eval([]value.Member{{Value: v}})
}

// Guard is a test of a value.
type Guard struct {
	field  string
	equals value.Value
	when   *expr.Program
}

// Passes tests v.
func (g *Guard) Passes(v value.Value) (bool, error) {
	switch {
	case g.when != nil:
		return g.when.Test(v)
	case g.field != "":
		v = v.Get(g.field)
	}
	return v.Equal(g.equals), nil
}

// String returns the test as an expression.
func (g *Guard) String() string {
	switch {
	case g.when != nil:
		return g.when.Source()
	case g.field != "":
		return "value." + g.field + " == " + g.equals.String()
	}
	return "value == " + g.equals.String()
}
