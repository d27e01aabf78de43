package tools

import (
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// checkBody checks the templates in the texts of a JSON body.
func (r *toolReader) checkBody(n document.Node) {
	if n.Value.Kind() == value.KindText {
		r.template(n)
	}
	for _, item := range n.Items() {
		r.checkBody(item)
	}
	for name, member := range n.Members() {
		if r.mentionsInput(name) {
			r.Add(member.KeyProblem("an input cannot stand in a key"))
		}
		r.checkBody(member)
	}
}

// fillBody keeps the type of an input that stands alone, and leaves out a text
// whose input is missing.
func fillBody(body, inputs value.Value) value.Value {
	if body.Kind() != value.KindText {
		return reshape.Parts(body, func(part value.Value) value.Value { return fillBody(part, inputs) })
	}
	t := parseTemplate(body.TextOrEmpty())
	if text, complete := t.fill(inputs); complete && t.soleInput() == "" {
		return value.Text(text)
	}
	return inputs.Get(t.soleInput())
}
