package organism

import (
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Model is what an agent, classifier or gate asks, and what it accepts.
type Model struct {
	Prompt   string
	System   string
	Params   Params
	Output   Port // the contract of an answer
	OnMiss   value.Value
	Shadow   value.Value // the label to commit whatever the answer is
	Route    Route
	View     View
	Callees  []Callee
	Prefill  string // of a gate: the input that a person starts from
	MaxTurns int

	// The cell's own limits, or zero where the root's apply.
	MaxContextBytes, MaxOutputBytes int64

	// Fixed holds the parts of a request that never change, encoded once.
	Fixed struct{ CellID, Kind, Output, Params, Prefill, Prompt, Route, System, Tools value.Value }

	checks []check
}

// The answers to the question whether a tool may be called.
const (
	Approve = "approve"
	Reject  = "reject"
)

// Confirmation returns the gate that stands before each call of a tool that
// is marked confirm.
func Confirmation(tool *Tool) *Model {
	m := &Model{Prompt: "May the tool " + tool.Name + " be called with these inputs?", MaxTurns: 1}
	m.Output = Port{Name: "out", Type: Choice, Labels: []string{Approve, Reject}}
	m.Fixed.Prompt, m.Fixed.Output = value.Text(m.Prompt), value.Object(member("kind", value.Text(Choice)), member("labels", value.Texts(m.Output.Labels)))
	return m
}

// Params tune a model. Zero values leave the choice to the executor.
type Params struct {
	Temperature     *float64
	ReasoningEffort string
	MaxOutputTokens int64
}

// A check is a test that an answer must pass, beyond its contract.
type check struct {
	program  *expr.Program
	feedback string
}

// Check returns the feedback of the first check that a bound answer fails, or
// "". inputs are all of the cell's. A check that cannot be evaluated has not
// passed; its error could quote a hidden input, so it is no part of the feedback.
func (m *Model) Check(answer value.Value, inputs Inputs) (feedback string, err error) {
	for _, c := range m.checks {
		verdict, err := c.program.Eval(append(slices.Clip(inputs), value.Member{Value: answer}))
		if !verdict.Equal(value.Bool(true)) {
			return c.feedback, err
		}
	}
	return "", nil
}

// Route is a cell's wish for an executor. The host decides what it means.
type Route struct{ Provider, Model, Preset string }

// View is all that a model sees of the graph.
type View struct {
	Inputs []int // among the cell's inputs, ascending
	Cells  []ViewedCell
	Note   value.Value
	Graph  value.Value
}

// ViewedCell is an ancestor whose status and outputs a model sees.
type ViewedCell struct {
	Cell  int32
	Ports []int // among its outputs, ascending
}

// Callee is a fn or a tool that a model may call. One of the two is nil.
type Callee struct {
	Name string
	Fn   *Fn
	Tool *Tool
}

// Inputs returns the ports that a call must fill.
func (c Callee) Inputs() []Port {
	if c.Fn != nil {
		return c.Fn.Inputs
	}
	return c.Tool.Inputs
}

// Description returns what a model is told of the callee.
func (c Callee) Description() string {
	if c.Fn != nil {
		return c.Fn.Description
	}
	return c.Tool.Description
}

// Schema returns the JSON Schema of a call's inputs.
func (c Callee) Schema() value.Value {
	if c.Fn != nil {
		return ObjectSchema(c.Fn.Inputs, nil)
	}
	return ObjectSchema(c.Tool.Inputs, c.Tool.InputOrder)
}

func (c Callee) advertisement() value.Value {
	var signature value.Value
	if c.Fn != nil {
		signature = c.Fn.Signature()
	} else {
		signature = c.Tool.Signature()
	}
	return signature.With("name", value.Text(c.Name))
}

// Bind checks a final answer against the contract. Nothing is trimmed, folded
// or parsed; only onMiss turns a wrong answer into a right one.
func (m *Model) Bind(answer value.Value) (value.Value, error) {
	err := m.Output.fault(answer)
	switch {
	case err != nil && !m.OnMiss.IsZero():
		return m.OnMiss, nil
	case err != nil:
		return value.Value{}, err
	case m.Output.Type == JSON && answer.Kind() < value.KindList && !m.asksForScalar():
		return value.Value{}, fmt.Errorf("expected an object or a list, got %s", answer.Kind())
	}
	return answer, nil
}

// asksForScalar guards against prose: most keywords, such as required, say
// nothing about a string, so a schema admits one only by naming what it wants.
func (m *Model) asksForScalar() bool {
	schema := m.Output.Schema
	return !schema.Get("type").IsZero() || !schema.Get("enum").IsZero() || !schema.Get("const").IsZero()
}
