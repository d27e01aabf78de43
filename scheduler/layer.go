package scheduler

import (
	"cmp"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// This file is the part of a conversation that the host's layer has a say in.

// begin asks for the first turn, once an agent has had its layer's brief.
func (c *conversation) begin() {
	layer := c.machine.organism.Layer
	if layer == nil || c.cell.Kind != organism.KindAgent {
		c.ask()
		return
	}
	c.cell = layer.Equip(c.cell)
	if c.model = c.cell.Model; layer.Brief == nil {
		c.ask()
		return
	}
	inputs := value.Object(member("inputs", c.context().Get("inputs")), member("prompt", c.model.Fixed.Prompt))
	c.machine.attemptTool(c.at, receipt.EffectID{Layer: true}, layer.Brief, 1, inputs, func(brief value.Value, failure *organism.Failure) {
		if failure != nil {
			c.machine.fail(c.at, failure)
			return
		}
		if system := brief.Get("system"); system.TextOrEmpty() != "" {
			c.system = extended(c.model.Fixed.System, system)
		}
		if note := brief.Get("note"); note.TextOrEmpty() != "" {
			c.note = extended(c.note, note)
			c.maxContext += int64(note.Size() + len(`"note":\n\n,`)) // the cell's author made no room for it
		}
		c.ask()
	})
}

// extended returns a cell's own text followed by the layer's.
func extended(own, added value.Value) value.Value {
	return value.Text(strings.TrimLeft(own.TextOrEmpty()+"\n\n"+added.TextOrEmpty(), "\n"))
}

// callChecked makes a model's call of a host tool, if the layer lets it. A
// check that gives no decision denies.
func (m *Machine) callChecked(at place, id receipt.EffectID, tool *organism.Tool, in organism.Inputs, then func(value.Value, *organism.Failure)) {
	inputs, layer := value.Object(in...), m.organism.Layer
	if layer == nil {
		m.callTool(at, id, tool, tool.Attempts, inputs, "", then)
		return
	}
	checkID := id
	checkID.Layer = true
	call := value.Object(member("inputs", inputs), member("tool", value.Text(tool.Name)))
	m.attemptTool(at, checkID, layer.Check, 1, call, func(verdict value.Value, _ *organism.Failure) {
		reason := verdict.Get("reason").TextOrEmpty()
		switch verdict.Get("decision").TextOrEmpty() {
		case organism.CallAllowed:
			m.callTool(at, id, tool, tool.Attempts, inputs, "", then)
		case organism.CallAsks:
			m.callTool(at, id, tool, tool.Attempts, inputs, cmp.Or(reason, "A guard asks first."), then)
		default:
			then(value.Value{}, recordable(organism.Failf(organism.Rejected, "the call of %s was denied: %s", tool.Name, cmp.Or(reason, "it could not be checked"))))
		}
	})
}
