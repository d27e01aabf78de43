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
	// RetryBadCalls says that a call with a missing or ill-typed input fails only
	// the attempt, and not the cell.
	RetryBadCalls bool

	// The cell's own limits, or zero where the root's apply.
	MaxContextBytes, MaxOutputBytes int64

	// Fixed holds the parts of a request that never change, encoded once.
	Fixed struct{ CellID, Kind, Output, Params, Prefill, Prompt, Route, System, Tools value.Value }
	// Request is the form of a request, with blanks for its budget, context,
	// feedback, path and tools.
	Request *value.Form

	checks []check
}

// The answers to the question whether a tool may be called.
const (
	Approve = "approve"
	Reject  = "reject"
)

// Confirmation returns the gate that stands before each call of a tool that
// is marked confirm, or before one call for which a layer gives a reason to ask.
func Confirmation(tool *Tool, reason string) *Model {
	m := &Model{Prompt: "May the tool " + tool.Name + " be called with these inputs?", MaxTurns: 1}
	if reason != "" {
		m.Prompt = reason + "\n\n" + m.Prompt
	}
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

func (m *Model) requestForm() *value.Form {
	fixed := &m.Fixed
	return value.NewForm(value.Object(
		member("cellId", fixed.CellID), member("contract", value.Text("morphogen.effect.v1")), member("kind", fixed.Kind),
		member("output", fixed.Output), member("params", fixed.Params), member("prefill", fixed.Prefill),
		member("prompt", fixed.Prompt), member("route", fixed.Route), member("system", fixed.System),
	), "budget", "context", "feedback", "path", "tools")
}
