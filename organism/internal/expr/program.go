package expr

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/common/types"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	source string
	root   node
	inputs int // the number of variables
	slots  int // and of names that macros bind, with them

	subject string  // the variable, if there is just one
	claims  []claim // what follows if the result is true

	mentions []Mention
}

// Source returns the text that p was compiled from.
func (p *Program) Source() string { return p.source }

// Eval evaluates p. The arguments come in the order of its variables, and an
// absent one is null. The wording of its errors is stable.
func (p *Program) Eval(args []value.Member) (result value.Value, err error) {
	if len(args) != p.inputs {
		return result, fmt.Errorf("the expression has %d variables but got %d arguments", p.inputs, len(args))
	}
	if part := p.root.path.follow(args); !part.IsZero() {
		return part, nil
	}
	e := p.begin()
	defer e.end()
	defer catchOverspending(&err)
	for i, arg := range args {
		e.slots[i].input = arg.Value
	}
	d, err := p.root.eval(e)
	if err != nil {
		return result, err
	}
	return encode(&e.meter, d)
}

// Test evaluates a condition over one variable.
func (p *Program) Test(v value.Value) (bool, error) {
	result, err := p.Eval([]value.Member{{Value: v}})
	if err != nil {
		return false, err
	}
	holds, ok := result.Bool()
	if !ok {
		return false, notCondition(result.Kind().String())
	}
	return holds, nil
}

// A path is an expression that only picks fields from a variable. Following it
// hands even a long text on without decoding it.
type path struct {
	input  int
	fields []string
}

// follow returns the part of args at p. It is absent if there is none, or p is nil.
func (p *path) follow(args []value.Member) value.Value {
	if p == nil {
		return value.Value{}
	}
	part := args[p.input].Value
	for _, field := range p.fields {
		part = part.Get(field)
	}
	return part
}

// An evaluation is the state of one call of Eval.
type evaluation struct {
	meter
	slots    []slot
	stack    []datum             // the arguments of the calls under way
	patterns map[string]*pattern // those that were not known at compile time
}

// A slot holds what a name stands for. That may be an error, since && and ||
// can still make an error irrelevant.
type slot struct {
	input value.Value // decoded on first use
	datum datum
	err   error
}

var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

func (p *Program) begin() *evaluation {
	e := evaluations.Get().(*evaluation) //nolint:forcetypeassert // the pool holds nothing else
	e.slots = slices.Grow(e.slots, p.slots)[:p.slots]
	return e
}

func (e *evaluation) end() {
	clear(e.slots)
	clear(e.stack)
	*e = evaluation{slots: e.slots[:0], stack: e.stack[:0]}
	evaluations.Put(e)
}

// condition evaluates a node that must yield a boolean.
func (e *evaluation) condition(n node) (types.Bool, error) {
	e.spend(priceStep)
	d, err := n.eval(e)
	if err != nil {
		return false, err
	}
	holds, ok := d.(types.Bool)
	if !ok {
		return false, e.fail(notCondition(kindOf(d)))
	}
	return holds, nil
}
