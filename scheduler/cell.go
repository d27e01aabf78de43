package scheduler

import (
	"errors"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// start handles a cell whose producers have all settled.
func (m *Machine) start(at place) {
	if at.state().status == abandoned {
		m.settle(at, abandoned, false)
		return
	}
	cell := at.cell()
	var delivered []bool
	if m.options.Trace != nil {
		delivered = make([]bool, len(cell.Edges))
	}
	runs, failure := m.gather(at, delivered)
	if !runs {
		m.traceStart(at, receipt.StatusSkipped, delivered)
		m.settle(at, skipped, true)
		return
	}
	if failure == nil {
		_, failure = m.inputs.Check(cell.Inputs)
	}
	cost := int64(stepCost)
	if cell.Fn != nil && failure == nil {
		cost += cell.Fn.Cost
	}
	if !m.spend(at, 1, cost) {
		return
	}
	at.state().status = running
	m.traceStart(at, "", delivered)
	if failure != nil {
		m.fail(at, failure)
		return
	}
	m.execute(at, m.inputs)
}

func (m *Machine) traceStart(at place, status receipt.Status, delivered []bool) {
	if m.options.Trace != nil {
		m.options.Trace(Event{
			Path: at.path(), Organism: at.frame.organism, Cell: at.cell(), Status: status,
			Inputs: slices.Clone(m.inputs), Delivered: delivered,
		})
	}
}

// execute does what the cell's kind says. Sooner or later each branch commits
// or fails the cell; in is good only until it returns.
func (m *Machine) execute(at place, in organism.Inputs) {
	switch cell := at.cell(); cell.Kind {
	case organism.KindFn, organism.KindExpr:
		v, failure := callFn(cell.Fn, in)
		at.outputs()[0].Value = v
		m.finish(at, failure)
	case organism.KindInput, organism.KindConst:
		m.runSource(at)
	case organism.KindAgent, organism.KindClassifier, organism.KindGate:
		m.converse(at, in)
	case organism.KindOrganism, organism.KindRepeat, organism.KindEach:
		m.runChild(at, in)
	case organism.KindSpawn:
		m.runSpawn(at, in.Get("manifest"), in.Get("args"))
	case organism.KindTool:
		m.runTool(at, in)
	case organism.KindStore:
		m.runStore(at, in.Get("data"))
	case organism.KindLoad:
		m.runLoad(at, in.Text("ref"))
	case organism.KindSlot:
		m.runSlot(at, in.Get("key"), in.Get("data"))
	}
}

// finish commits the cell unless there is a failure.
func (m *Machine) finish(at place, failure *organism.Failure) {
	if failure != nil {
		m.fail(at, failure)
	} else {
		m.commit(at)
	}
}

// callFn calls a fn, or the nameless one that stands for an expr cell.
func callFn(fn *organism.Fn, in organism.Inputs) (v value.Value, failure *organism.Failure) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = organism.Failf(organism.FnFailed, "%s panicked: %v", fn.Name, cause)
		}
	}()
	v, err := fn.Run(in)
	switch {
	case err != nil && fn.Name == "":
		return v, asFailure(err, organism.ExprFailed)
	case err != nil:
		failure := *asFailure(err, organism.FnFailed)
		failure.Message = fn.Name + ": " + failure.Message
		return v, &failure
	case v.IsZero():
		return v, organism.Failf(organism.FnFailed, "%s returned no value", fn.Name)
	}
	return v, nil
}

// asFailure gives an error the code, unless it has one of its own.
func asFailure(err error, code organism.Code) *organism.Failure {
	if failure, ok := errors.AsType[*organism.Failure](err); ok {
		return failure
	}
	return &organism.Failure{Code: code, Message: err.Error()}
}

// recordable returns the failure with text that JSON can hold, and short
// enough to travel on edges.
func recordable(failure *organism.Failure) *organism.Failure {
	if failure == nil {
		return nil
	}
	message := value.Clip(validText(failure.Message), 2<<10)
	return &organism.Failure{Code: organism.Code(validText(string(failure.Code))), Message: message}
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// runSource runs an input cell, whose ports hold the arguments already, or a
// const cell, whose values are its ports' defaults.
func (m *Machine) runSource(at place) {
	ports, outputs := at.cell().Outputs, at.outputs()
	for i := range outputs {
		if outputs[i].Value.IsZero() {
			outputs[i].Value = ports[i].Default
		}
	}
	m.checkRefs(at, 0)
}
