package organism

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/internal/schema"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// A test for a misspelt label or field is just false, so a run would take the
// wrong branch and report success. This file holds what an expression mentions
// to the labels and the schema of the port that it reads.

// A writtenProgram is an expr or a check, which reads its cell's inputs.
type writtenProgram struct {
	node    document.Node
	program *expr.Program
}

// edgeProgram compiles CEL whose one variable is a value of the producer.
func (d *draft) edgeProgram(n document.Node, producer *Port, want expr.Type, code Code) *expr.Program {
	program := d.program(n, valueVar(producer), want, code)
	if program != nil {
		for _, m := range program.Mentions() {
			d.checkMention(n, m, producer, code)
		}
	}
	return program
}

// checkPrograms needs the cell's edges to be linked.
func (d *draft) checkPrograms(i int32) {
	for _, p := range d.written[i].programs {
		for _, m := range p.program.Mentions() {
			if port := d.describing(i, m.Var); port != nil {
				d.checkMention(p.node, m, port, ExprInvalid)
			}
		}
	}
}

// describing returns the port that says most of a variable in a cell's CEL, or nil.
func (d *draft) describing(i int32, name string) *Port {
	cell := &d.Cells[i]
	if cell.Model != nil && name == "value" {
		return &cell.Model.Output
	}
	p := PortIndex(cell.Inputs, name)
	if p < 0 {
		return nil
	}
	input := &cell.Inputs[p]
	if input.Many || len(input.Labels) > 0 || !input.Schema.IsZero() || !input.Default.IsZero() {
		return input
	}
	for _, edge := range d.written[i].edges {
		if edge.to.port == name {
			return edge.delivers
		}
	}
	return nil
}

func (d *draft) checkMention(at document.Node, m expr.Mention, port *Port, code Code) {
	if port.Many {
		return
	}
	name, labels, part := m.Var, port.Labels, port.Schema
	for _, field := range m.Fields {
		if hint, stray := schema.IsStrayField(field, part, port.Schema); stray {
			d.refuse(code, at.Problem("the schema of %s has no property %s", name, value.Text(field).Excerpt()).WithHint(hint))
		}
		name, labels, part = name+"."+field, nil, part.Get("properties").Get(field)
	}
	if len(labels) == 0 {
		labels = reshape.Texts(part.Get("enum"))
	}
	switch kind := part.Get("type").TextOrEmpty(); {
	case m.Text == "":
	case len(labels) > 0 && !slices.Contains(labels, m.Text):
		d.refuse(code, at.Problem("%s is never %s", name, value.Text(m.Text).Excerpt()).WithHint(document.Suggest(m.Text, labels)))
	case kind != "" && kind != "string":
		d.refuse(code, at.Problem("%s is of the type %s, so it is never the text %s", name, kind, value.Text(m.Text).Excerpt()).
			WithHint("write a number or a boolean in CEL, with no quotes"))
	}
}
