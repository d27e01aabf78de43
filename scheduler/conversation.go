package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

var contextForm = value.NewForm(value.Object(), "cells", "droppedTurns", "graph", "inputs", "note", "toolLog", "turn")

// A conversation is an agent, classifier or gate at work: turns that each end
// in a tool call or the final answer, and attempts within a turn.
type conversation struct {
	machine *Machine
	at      place
	cell    *organism.Cell // with any tools of the layer
	model   *organism.Model

	// With what the layer has added. system is absent if that is nothing.
	system, note value.Value

	maxContext, maxOutput int64

	// The view is kept in parts, which many items of an each may share.
	inputs  organism.Inputs // hidden ones too
	toolLog toolLog

	turn, attempt int
	feedback      value.Value
	raw           value.Value // the last reply in this turn
}

func (m *Machine) converse(at place, in organism.Inputs) {
	model, budgets := at.cell().Model, &m.budgets
	c := m.conversationPool.get()
	c.machine, c.at, c.cell, c.model, c.note = m, at, at.cell(), model, model.View.Note
	c.maxContext = cmp.Or(model.MaxContextBytes, budgets.MaxContextBytes)
	c.maxOutput = cmp.Or(model.MaxOutputBytes, budgets.MaxOutputBytes)
	c.inputs = slices.Clone(in)
	c.begin()
}

func (c *conversation) ask() {
	context := c.context()
	if size := int64(context.Size()); size > c.maxContext {
		c.machine.fail(c.at, organism.Failf(organism.BudgetExhausted,
			"the view is %d bytes, over the limit of %d; narrow it, or raise %s", size, c.maxContext, limitKey(c.model.MaxContextBytes, "maxContextBytes")))
		return
	}
	if !c.machine.spend(c.at, 0, attemptCost+int64(context.Size())) {
		return
	}
	r := &Request{EffectID: receipt.EffectID{Turn: c.turn, Attempt: c.attempt}, Kind: receipt.KindModel, Cell: c.cell, Question: c.model, Inputs: c.inputs, Body: c.body(context)}
	if c.at.cell().Kind == organism.KindGate {
		r.Kind, r.check = receipt.KindGate, c.foresee
	}
	for _, port := range c.model.View.Inputs {
		r.Files = append(r.Files, c.at.cell().Inputs[port].Files(c.inputs[port].Value)...)
	}
	c.toolLog.attach(r)
	r.addReply(c.turn, c.raw)
	if receipt.IsLarge(r.Body) {
		r.rebuild = func() value.Value { return c.body(c.context()) }
	}
	c.machine.ask(c.at, r, c)
}

// foresee says why an answer would cost an attempt.
func (c *conversation) foresee(answer value.Value) error {
	if int64(answer.Size()) > c.maxOutput {
		return fmt.Errorf("it is %d bytes, over the limit of %d", answer.Size(), c.maxOutput)
	}
	bound, err := c.model.Bind(answer)
	if err != nil {
		return err
	}
	if feedback, _ := c.model.Check(bound, c.inputs); feedback != "" {
		return errors.New(feedback)
	}
	return nil
}

// limitKey names the key that set a limit: the cell's, if it has its own.
func limitKey(own int64, key string) string {
	if own > 0 {
		return "the cell's budget." + key
	}
	return "budgets." + key
}

// context returns what the model is shown. It is good only until the machine's next context.
func (c *conversation) context() value.Value {
	view, shown := &c.model.View, c.inputs
	if len(view.Inputs) < len(shown) {
		shown = nil
		for _, port := range view.Inputs {
			shown = append(shown, c.inputs[port])
		}
	}
	var dropped value.Value
	if c.toolLog.dropped > 0 {
		dropped = value.Int(c.toolLog.dropped)
	}
	room := &c.machine.contextRoom
	room.Reset()
	return room.Fill(contextForm, c.viewedCells(), dropped, view.Graph, room.Object(shown...), c.note, c.toolLog.value(), value.Int(c.turn))
}

func (c *conversation) viewedCells() value.Value {
	if len(c.model.View.Cells) == 0 {
		return value.Value{}
	}
	var cells []value.Member
	for _, viewed := range c.model.View.Cells {
		at := place{c.at.frame, viewed.Cell}
		var shown []value.Member
		for _, port := range viewed.Ports {
			if output := at.outputs()[port]; !output.Value.IsZero() {
				shown = append(shown, output)
			}
		}
		record := value.Object(member("status", value.Text(at.state().status.recorded())))
		if len(shown) > 0 {
			record = record.With("outputs", value.Object(shown...))
		}
		cells = append(cells, member(at.cell().ID, record))
	}
	return value.Object(cells...)
}

func (c *conversation) body(context value.Value) value.Value {
	tools, path := c.model.Fixed.Tools, c.model.Fixed.CellID
	if c.isLastTurn() {
		tools = value.Value{} // no turn is left to read a result
	}
	if c.at.frame.parent != nil {
		path = value.Text(c.at.path())
	}
	body := c.model.Request.Fill(c.machine.limits.encode(c.maxContext, c.maxOutput), context, c.feedback, path, tools)
	if !c.system.IsZero() {
		return body.With("system", c.system)
	}
	return body
}

// requestLimits remembers the last limits that a request stated, since nearly all state the same.
type requestLimits struct {
	maxContext, maxOutput int64
	encoded               value.Value
}

func (l *requestLimits) encode(maxContext, maxOutput int64) value.Value {
	if l.encoded.IsZero() || l.maxContext != maxContext || l.maxOutput != maxOutput {
		*l = requestLimits{maxContext, maxOutput, value.Object(member("maxContextBytes", value.Int(maxContext)), member("maxOutputBytes", value.Int(maxOutput)))}
	}
	return l.encoded
}

func (c *conversation) isLastTurn() bool { return c.turn+1 == c.model.MaxTurns }

func (c *conversation) hear(a *Answer) {
	if c.raw = a.Raw; a.Error != nil {
		c.hearError(a.Error)
		return
	}
	size := int64(a.Output.Size() + a.Calls.Size())
	if size > c.maxOutput {
		failure := organism.Failf(organism.BudgetExhausted, "the answer is %d bytes, over the limit of %d", size, c.maxOutput)
		feedback := failure.Message
		failure.Message += "; raise " + limitKey(c.model.MaxOutputBytes, "maxOutputBytes")
		c.retry(failure, feedback)
		return
	}
	c.machine.charge(c.at, size)
	switch {
	case !a.Calls.IsZero():
		c.hearCalls(a.Calls, true)
	case c.callee(a.Output) != nil:
		c.hearCalls(value.List(a.Output), false)
	default:
		c.hearFinal(a)
	}
}

func (c *conversation) hearError(failure *organism.Failure) {
	switch failure.Code {
	case organism.ReplyRefused, organism.ProviderRejected:
		c.machine.fail(c.at, failure)
	case organism.EffectUnparseable:
		c.retry(failure, failure.Message)
	case organism.ReplyTruncated:
		c.retry(failure, "the answer was cut off at the limit on its length; give a shorter one")
	default: // an executor's own words may hold what a model must not see
		c.retry(failure, "the last attempt got no answer: "+string(failure.Code))
	}
}

func (c *conversation) hearFinal(a *Answer) {
	bound, err := c.model.Bind(a.Output)
	if err != nil {
		failure := recordable(organism.Failf(organism.EffectUnparseable, "the answer breaks the output contract: %v", err))
		c.retry(failure, failure.Message)
		return
	}
	if feedback, err := c.model.Check(bound, c.inputs); err != nil {
		c.retry(organism.Failf(organism.CheckFailed, "%s (%v)", feedback, err), feedback)
		return
	} else if feedback != "" {
		c.retry(organism.Failf(organism.CheckFailed, "%s", feedback), feedback)
		return
	}
	if shadow := c.model.Shadow; !shadow.IsZero() && !shadow.Equal(bound) {
		c.at.state().detail().ShadowOut, bound = bound, shadow
	}
	c.at.emit("out", bound)
	if len(c.at.cell().Outputs) > 1 {
		c.at.emit("note", value.Text(a.Note))
	}
	c.machine.commit(c.at)
	if c.cell.Kind != organism.KindGate { // whose request may still be asked what it accepts
		c.machine.conversationPool.put(c)
	}
}

func (c *conversation) retry(failure *organism.Failure, feedback string) {
	if c.attempt+1 == c.at.cell().Attempts {
		c.machine.fail(c.at, failure)
		return
	}
	c.attempt, c.feedback = c.attempt+1, value.Text(feedback)
	c.ask()
}
