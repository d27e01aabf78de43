package scheduler

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

var (
	toolForm        = value.NewForm(value.Object(member("contract", value.Text("morphogen.tool-effect.v1"))), "effect", "inputs", "path", "tool")
	confirmContract = value.Text("morphogen.confirm.v1")
)

func (m *Machine) runTool(at place, in organism.Inputs) {
	m.callTool(at, receipt.EffectID{}, at.cell().Tool, at.cell().Attempts, value.Object(in...), "", func(result value.Value, failure *organism.Failure) {
		for name, v := range result.Members() {
			at.emit(name, v)
		}
		m.finish(at, failure)
	})
}

// callTool calls a host tool for a tool cell or a model. then gets the result
// as an object by port, or a failure. A reason to ask puts a gate before any tool.
func (m *Machine) callTool(at place, id receipt.EffectID, tool *organism.Tool, attempts int, inputs value.Value, reason string, then func(value.Value, *organism.Failure)) {
	if !tool.Confirm && reason == "" {
		m.attemptTool(at, id, tool, attempts, inputs, then)
		return
	}
	question := organism.Confirmation(tool, reason)
	r := &Request{EffectID: id, Kind: receipt.KindConfirm, Question: question, Tool: tool, Data: inputs, Reason: reason}
	r.Confirm, r.Body = true, value.Object(
		member("context", value.Object(member("inputs", inputs))), member("contract", confirmContract),
		member("output", question.Fixed.Output), member("path", value.Text(at.path())),
		member("prompt", question.Fixed.Prompt), member("tool", value.Text(tool.Name)))
	m.ask(at, r, onAnswer(func(a *Answer) {
		switch decision := a.Output.TextOrEmpty(); {
		case a.Error != nil:
			m.fail(at, a.Error)
		case decision == organism.Approve:
			m.attemptTool(at, id, tool, attempts, inputs, then)
		case decision == organism.Reject:
			then(value.Value{}, recordable(organism.Failf(organism.Rejected, "%s", strings.TrimSuffix("a person rejected the call of "+tool.Name+": "+a.Note, ": "))))
		default:
			m.fail(at, organism.Failf(organism.EffectUnparseable, "a call is confirmed with approve or reject, not with %s", a.Output.Excerpt()))
		}
	}))
}

func (m *Machine) attemptTool(at place, id receipt.EffectID, tool *organism.Tool, attempts int, inputs value.Value, then func(value.Value, *organism.Failure)) {
	if !m.spend(at, 0, tool.Cost) {
		return
	}
	body := func() value.Value {
		return toolForm.Fill(value.Text(tool.Effect), inputs, value.Text(at.path()), value.Text(tool.Name))
	}
	m.ask(at, &Request{EffectID: id, Kind: receipt.KindTool, Tool: tool, Data: inputs, Body: body(), rebuild: body}, onAnswer(func(a *Answer) {
		failure := a.Error
		if failure == nil {
			failure = tool.CheckResult(a.Output)
		}
		switch {
		case failure == nil:
			m.charge(at, int64(a.Output.Size()))
			then(a.Output, nil)
		case a.Error != nil && id.Attempt+1 < attempts:
			id.Attempt++
			m.attemptTool(at, id, tool, attempts, inputs, then)
		default:
			then(value.Value{}, failure)
		}
	}))
}
