package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
)

// A loop is what macros expand to: a fold over a list or an object.
type loop struct {
	over, start, proceed, step, result node

	accumulator int // slots
	first       int
	second      int // -1 in a loop with one variable
}

func (p *planner) loop(c ast.ComprehensionExpr) node {
	l := &loop{over: p.plan(c.IterRange()), start: p.start(c), second: -1}
	l.accumulator = p.declare(c.AccuVar())
	l.first = p.declare(c.IterVar())
	if c.HasIterVar2() {
		l.second = p.declare(c.IterVar2())
	}
	l.proceed, l.step = p.plan(c.LoopCondition()), p.plan(c.LoopStep())
	p.names = p.names[:l.first]
	l.result = p.plan(c.Result())
	p.names = p.names[:l.accumulator]
	return node{eval: l.eval}
}

// start plans the accumulator's first value. A list or object that no author
// can name is made afresh, so that the loop can add to it in place.
func (p *planner) start(c ast.ComprehensionExpr) node {
	if c.AccuVar() == parser.HiddenAccumulatorName {
		switch c.AccuInit().Kind() {
		case ast.ListKind:
			return node{eval: func(*evaluation) (datum, error) { return new(list), nil }}
		case ast.MapKind:
			return node{eval: func(*evaluation) (datum, error) { return new(draft), nil }}
		}
	}
	return p.plan(c.AccuInit())
}

// isGathering reports whether call is the step of map or filter: accumulator + [item].
func isGathering(call ast.CallExpr) bool {
	args := call.Args()
	return call.FunctionName() == operators.Add &&
		args[0].AsIdent() == parser.HiddenAccumulatorName && args[1].Kind() == ast.ListKind
}

func gatherItem(m *meter, l *list, item datum) (datum, error) {
	l.push(m, item)
	return l, nil
}

func (l *loop) eval(e *evaluation) (datum, error) {
	e.spend(2 * priceItem)
	over, err := l.over.eval(e)
	if err != nil {
		return nil, err
	}
	start, err := l.start.eval(e)
	e.slots[l.accumulator] = slot{datum: start, err: err}

	switch over := over.(type) {
	case *list:
		for i, item := range over.all(&e.meter) {
			first := item
			if l.second >= 0 {
				first = types.Int(i)
			}
			if !l.turn(e, first, item) {
				break
			}
		}
	case *object:
		for key, member := range over.all(&e.meter) {
			if !l.turn(e, types.String(key), member) {
				break
			}
		}
	default:
		return nil, e.fail(notIterable(kindOf(over)))
	}

	result, err := l.result.eval(e)
	if d, ok := result.(*draft); ok && err == nil {
		return d.finish(&e.meter)
	}
	return result, err
}

// turn runs the body once, and reports whether to go on.
func (l *loop) turn(e *evaluation, first, second datum) bool {
	e.slots[l.first] = slot{datum: first}
	if l.second >= 0 {
		e.slots[l.second] = slot{datum: second}
	}
	if proceed, _ := e.condition(l.proceed); !proceed {
		return false
	}
	d, err := l.step.eval(e)
	e.slots[l.accumulator] = slot{datum: d, err: err}
	return err == nil || l.proceed.constant == nil // only all and exists can recover
}
