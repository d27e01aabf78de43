package expr

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// A node is a planned expression.
type node struct {
	eval     func(*evaluation) (datum, error)
	constant datum // if it is one
	path     *path // if it is one
}

func constant(d datum) node {
	return node{constant: d, eval: func(*evaluation) (datum, error) { return d, nil }}
}

// A planner turns a syntax tree into nodes. It plans past a fault, and keeps
// the first. What is ill-typed is for the checker to refuse.
type planner struct {
	positions  *ast.SourceInfo
	names      []string // in scope, by slot
	inputs     int
	slots      int
	operations int
	meter      meter // for work on constants
	fault      *CompileError
}

func plan(tree *ast.AST, vars []Var) (*Program, *CompileError) {
	p := planner{positions: tree.SourceInfo(), inputs: len(vars)}
	for _, v := range vars {
		p.declare(v.Name)
	}
	root := p.plan(tree.Expr())
	if p.fault == nil && p.operations > maxOperations {
		p.fault = atStart(fmt.Sprintf("the expression has more than the ceiling of %d operations; split it among cells", maxOperations))
	}
	return &Program{root: root, inputs: p.inputs, slots: p.slots}, p.fault
}

// declare brings a name into scope, and returns its slot.
func (p *planner) declare(name string) int {
	p.names = append(p.names, name)
	p.slots = max(p.slots, len(p.names))
	return len(p.names) - 1
}

func (p *planner) refuse(e ast.Expr, reason string) node {
	if p.fault == nil {
		p.fault = at(p.positions.GetStartLocation(e.ID()), reason)
	}
	return constant(types.NullValue)
}

// precompute plans e as the constant that compute returns.
func (p *planner) precompute(e ast.Expr, compute func(*evaluation) (datum, error)) node {
	run := evaluation{meter: p.meter}
	d, err := func() (_ datum, err error) {
		defer catchOverspending(&err)
		return compute(&run)
	}()
	if p.meter = run.meter; err != nil {
		return p.refuse(e, err.Error())
	}
	return constant(d)
}

func (p *planner) plan(e ast.Expr) node {
	switch e.Kind() {
	case ast.LiteralKind:
		d, err := adopt(e.AsLiteral())
		if err != nil {
			return p.refuse(e, err.Error())
		}
		return constant(d)
	case ast.IdentKind:
		return p.name(e)
	case ast.SelectKind:
		return p.field(e.AsSelect())
	case ast.CallKind:
		return p.call(e)
	case ast.ListKind:
		return p.list(e)
	case ast.MapKind:
		return p.object(e)
	case ast.ComprehensionKind:
		return p.loop(e.AsComprehension())
	default:
		return p.refuse(e, "there are no message types; write an object as {'key': value}")
	}
}

func (p *planner) name(e ast.Expr) node {
	name := e.AsIdent()
	for slot, declared := range slices.Backward(p.names) {
		if declared == name {
			return p.variable(slot)
		}
	}
	if t, ok := language().syntax.CELTypeProvider().FindIdent(name); ok {
		return constant(t)
	}
	if p.fault == nil {
		p.refuse(e, fmt.Sprintf("unknown name %q", name))
		p.fault.Undeclared = name
	}
	return constant(types.NullValue)
}

func (p *planner) variable(slot int) node {
	n := node{eval: func(e *evaluation) (datum, error) {
		s := &e.slots[slot]
		if s.datum == nil && s.err == nil {
			s.datum = decode(&e.meter, s.input)
		}
		return s.datum, s.err
	}}
	if slot < p.inputs {
		n.path = &path{input: slot}
	}
	return n
}

func (p *planner) field(s ast.SelectExpr) node {
	operand, key := p.plan(s.Operand()), constant(types.String(s.FieldName()))
	if s.IsTestOnly() {
		return strictCall(operators.Has, operand, key)
	}
	n := strictCall(operators.Index, operand, key)
	if from := operand.path; from != nil {
		n.path = &path{from.input, append(slices.Clip(from.fields), s.FieldName())}
	}
	return n
}

// operands returns the arguments of a call, after its receiver if it has one.
func operands(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}

// resolve tells math.abs(x) from text.trim(), as the checker does.
func resolve(call ast.CallExpr) (function string, args []ast.Expr, known bool) {
	function = call.FunctionName()
	if call.IsMemberFunction() {
		if namespace, ok := containers.ToQualifiedName(call.Target()); ok {
			qualified := namespace + "." + function
			if _, known = language().functions[qualified]; known {
				return qualified, call.Args(), true
			}
		}
	}
	_, known = language().functions[function]
	return function, operands(call), known
}

func (p *planner) call(e ast.Expr) node {
	p.operations++
	function, operands, known := resolve(e.AsCall())
	if !known {
		return p.refuse(e, fmt.Sprintf("unknown function %q", function))
	}
	if isGathering(e.AsCall()) {
		return strictCall(gather, p.plan(operands[0]), p.plan(operands[1].AsList().Elements()[0]))
	}
	args := make([]node, len(operands))
	for i, operand := range operands {
		if args[i] = p.plan(operand); i == patternArgument(function) {
			args[i] = p.pattern(operand, args[i])
		}
	}
	if n, ok := lazyCall(function, args); ok {
		return n
	}
	return strictCall(function, args...)
}

// strictCall evaluates every argument, and fails if one does.
func strictCall(function string, args ...node) node {
	overloads := language().functions[function]
	return node{eval: func(e *evaluation) (result datum, err error) {
		base := len(e.stack)
		for i := 0; i < len(args) && err == nil; i++ {
			result, err = args[i].eval(e)
			e.stack = append(e.stack, result)
		}
		if err == nil {
			result, err = apply(&e.meter, function, overloads, e.stack[base:])
		}
		clear(e.stack[base:])
		e.stack = e.stack[:base]
		return result, err
	}}
}

// pattern compiles the text that source yields: now if it can, and else once
// in an evaluation.
func (p *planner) pattern(e ast.Expr, source node) node {
	eval := func(e *evaluation) (datum, error) {
		d, err := source.eval(e)
		text, ok := d.(types.String)
		if err != nil || !ok {
			return d, err
		}
		e.spendEach(len(text), priceRead)
		compiled := e.patterns[string(text)]
		if compiled == nil {
			if compiled, err = compilePattern(&e.meter, string(text)); err != nil {
				return nil, e.fail(err)
			}
			if e.patterns == nil {
				e.patterns = map[string]*pattern{}
			}
			e.patterns[string(text)] = compiled
		}
		return compiled, nil
	}
	if source.constant != nil {
		return p.precompute(e, eval)
	}
	return node{eval: eval}
}
