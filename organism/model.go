package organism

import (
	"fmt"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Model is what an agent, classifier or gate asks, and what it accepts.
type Model struct {
	Prompt   string
	Output   Port // the contract of an answer
	OnMiss   value.Value
	Shadow   value.Value // the label to commit whatever the answer is
	Route    Route
	View     View
	Callees  []Callee
	Prefill  string // of a gate: the input that a person starts from
	Attempts int    // for each turn
	MaxTurns int

	// The cell's own limits, or zero where the root's apply.
	MaxContextBytes, MaxOutputBytes int64

	// Fixed holds the parts of a request that never change, encoded once.
	Fixed struct{ CellID, Kind, Output, Prefill, Prompt, Route, Tools value.Value }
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
