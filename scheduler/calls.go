package scheduler

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// This file is the part of a conversation in which the model calls tools.

// A call is one that a model has asked for.
type call struct {
	callee *organism.Callee
	inputs organism.Inputs
	entry  value.Value // for the log, so far without a result
}

// callee returns what {tool, inputs} calls, or nil if it is no call of a listed tool.
func (c *conversation) callee(v value.Value) *organism.Callee {
	if len(c.model.Callees) == 0 || v.Get("inputs").Kind() != value.KindObject {
		return nil
	}
	name := v.Get("tool").TextOrEmpty()
	for i := range c.model.Callees {
		if callee := &c.model.Callees[i]; callee.Name == name {
			return callee
		}
	}
	return nil
}

// hearCalls checks all the calls of a turn before it makes any. Native ones
// are logged with their id and turn, by which a provider pairs them with results.
func (c *conversation) hearCalls(asked value.Value, native bool) {
	var calls []call
	for v := range asked.Items() {
		callee := c.callee(v)
		if callee == nil {
			failure := organism.Failf(organism.EffectUnparseable, "%s is not one of the tools, or its inputs are no object", v.Get("tool").Excerpt())
			c.retry(failure, failure.Message)
			return
		}
		inputs, failure, blamed := callee.Fill(v.Get("inputs"), c.inputs)
		if blamed && c.model.RetryBadCalls {
			c.retry(failure, "no call of this turn was made, for a fault in that of "+callee.Name+": "+failure.Message)
			return
		}
		if failure == nil && c.isLastTurn() {
			failure = organism.Failf(organism.BudgetExhausted, "no final answer came in %d turns; raise the cell's budget.maxTurns", c.model.MaxTurns)
		}
		if failure != nil {
			c.machine.fail(c.at, failure)
			return
		}
		entry := value.Object(member("fn", value.Text(callee.Name)), member("inputs", v.Get("inputs")))
		if native {
			entry = entry.With("id", value.Text(v.Get("id").TextOrEmpty())).With("turn", value.Int(c.turn))
		}
		calls = append(calls, call{callee, inputs, entry})
	}
	c.makeCalls(calls, loggedTurn{raw: c.raw})
}

// makeCalls makes those calls that turn does not yet hold, one after another,
// since a later one may count on what an earlier one wrote.
func (c *conversation) makeCalls(calls []call, turn loggedTurn) {
	m, done := c.machine, len(turn.entries)
	if done == len(calls) {
		c.nextTurn(turn)
		return
	}
	next := calls[done]
	fn, tool := next.callee.Fn, next.callee.Tool
	returned := func(result value.Value, failure *organism.Failure) {
		if failure != nil && (tool == nil || failure.Code != organism.ToolFailed && failure.Code != organism.Rejected) {
			m.fail(c.at, failure)
			return
		}
		var files []organism.FileRef
		for i := 0; tool != nil && i < len(tool.Outputs); i++ {
			files = append(files, tool.Outputs[i].Files(result.Get(tool.Outputs[i].Name))...)
		}
		if result.Get("text").Kind() == value.KindText { // a model need not be sent it twice
			files = slices.DeleteFunc(files, func(f organism.FileRef) bool { return strings.HasPrefix(f.MediaType, "text/") })
		}
		turn.entries = append(turn.entries, next.entry.With("error", failure.Value()).With("output", result))
		turn.files = append(turn.files, files)
		c.makeCalls(calls, turn)
	}
	if tool != nil {
		m.callChecked(c.at, receipt.EffectID{Turn: c.turn, Call: done + 1}, tool, next.inputs, returned)
	} else if m.spend(c.at, 0, fn.Cost) {
		v, failure := callFn(fn, next.inputs)
		if failure == nil {
			failure = fn.Output.Check(fn.Name+" output", v)
		}
		returned(value.Object(member("value", v)), failure)
	}
}

func (c *conversation) nextTurn(last loggedTurn) {
	const keys = len(`"droppedTurns":200,"toolLog":[],` + "00") // and the turn's further digits
	log := c.toolLog
	c.toolLog = toolLog{}
	room := int(min(c.maxContext, receipt.MaxSize)) - c.context().Size() - keys
	log.add(last, room)
	c.toolLog, c.turn, c.attempt, c.feedback, c.raw = log, c.turn+1, 0, value.Value{}, value.Value{}
	c.ask()
}
