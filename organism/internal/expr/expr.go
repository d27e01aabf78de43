// Package expr evaluates CEL over JSON values.
package expr

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Type is what is known of a variable or a result before a run.
type Type uint8

// The types.
const (
	Any Type = iota
	Text
	Bool
	List
	TextList
)

// Var declares a variable.
type Var struct {
	Name string
	Type Type
}

// CompileError says why a source is no expression, and where.
type CompileError struct {
	Line, Column int // from 1
	Reason       string
	Undeclared   string // the unknown name, if that is the fault
}

func (e *CompileError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Reason) }

// Compiler compiles expressions. Its zero value is ready for use.
type Compiler struct{}

// Compile checks source against vars and the type wanted of its result.
func (c *Compiler) Compile(source string, vars []Var, want Type) (*Program, error) {
	options := []cel.EnvOption{ext.Strings(), ext.Lists(), cel.CrossTypeNumericComparisons(true)}
	for _, v := range vars {
		options = append(options, cel.Variable(v.Name, cel.DynType))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		return nil, &CompileError{Line: 1, Column: 1, Reason: err.Error()}
	}
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		e := issues.Errors()[0]
		return nil, &CompileError{Line: e.Location.Line(), Column: e.Location.Column() + 1, Reason: e.Message}
	}
	if want == Bool && !tree.OutputType().IsAssignableType(cel.BoolType) {
		return nil, &CompileError{Line: 1, Column: 1, Reason: "the result is not a boolean"}
	}
	plan, err := env.Program(tree)
	if err != nil {
		return nil, &CompileError{Line: 1, Column: 1, Reason: err.Error()}
	}
	return &Program{source, vars, plan}, nil
}

// Program is a compiled expression.
type Program struct {
	source string
	vars   []Var
	plan   cel.Program
}

// Source returns the text that p was compiled from.
func (p *Program) Source() string { return p.source }

// Eval evaluates p. The arguments come in the order of its variables.
func (p *Program) Eval(args []value.Member) (value.Value, error) {
	bound := map[string]any{}
	for i, v := range p.vars {
		bound[v.Name], _ = value.To[any](args[i].Value)
	}
	out, _, err := p.plan.Eval(bound)
	if err != nil {
		return value.Value{}, err
	}
	native, err := out.ConvertToNative(types.JSONValueType)
	tree, ok := native.(*structpb.Value)
	if !ok {
		return value.Value{}, err
	}
	return value.From(tree.AsInterface())
}

// Test evaluates a condition over one variable.
func (p *Program) Test(v value.Value) (bool, error) {
	out, err := p.Eval([]value.Member{{Value: v}})
	holds, ok := out.Bool()
	if err == nil && !ok {
		err = errors.New("the result is not a boolean")
	}
	return holds, err
}

// Excludes reports whether p and q are provably never both true.
func (p *Program) Excludes(q *Program) bool {
	return p.source == "!("+q.source+")" || q.source == "!("+p.source+")"
}
