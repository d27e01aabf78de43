package organism

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// defaultTurns is how often a model that has tools may be asked.
const defaultTurns = 8

// readCallees reads a model's tools, and the keys that say how it calls them.
func (d *draft) readCallees(cell *Cell, written *writtenCell, inputsKnown bool) {
	model, n := cell.Model, written.node
	tools, bind, onBadCall := n.Get("tools"), n.Get("bind"), n.Get("onBadCall")
	for _, key := range []document.Node{bind, onBadCall} {
		if tools.Missing() && !key.Missing() {
			d.refuse(ManifestInvalid, key.KeyProblem("this is about the calls of tools, and the cell has none").WithHint("list them in tools"))
		}
	}
	if d.namesUpTo(tools, 1, maxCallees, maxToolNameLength) == nil {
		return
	}
	known := func() []string { return append(d.Registry.fnNames(), d.Registry.toolNames()...) }
	for _, item := range tools.Items() {
		name, _ := item.Value.Text()
		callee := Callee{Name: name, Fn: d.Registry.Fn(name)}
		if callee.Fn == nil {
			if callee.Tool = d.tool(item, known); callee.Tool == nil {
				continue
			}
		}
		model.Callees = append(model.Callees, callee)
	}
	if d.Object(bind) && inputsKnown && len(model.Callees) == tools.Value.Len() {
		for name, source := range bind.Members() {
			d.bindInput(cell, name, source)
		}
	}
	if bind.Value.Len() == 0 {
		written.set("bind", value.Value{})
	}
	if model.RetryBadCalls = d.OneOf(onBadCall, "fail", "retry") == "retry"; !model.RetryBadCalls {
		written.set("onBadCall", value.Value{})
	}
	advertised := make([]value.Value, len(model.Callees))
	for i, callee := range model.Callees {
		advertised[i] = callee.advertisement()
	}
	model.Fixed.Tools, model.MaxTurns = value.List(advertised...), defaultTurns
}

// bindInput binds the input with this name, in each callee that has one, to
// the cell's own input that source names.
func (d *draft) bindInput(cell *Cell, name string, source document.Node) {
	i := d.portNamed(source, cell.Inputs, "the cell has no input", ManifestInvalid)
	if i < 0 {
		return
	}
	own := &cell.Inputs[i]
	var names []string
	for c := range cell.Model.Callees {
		callee := &cell.Model.Callees[c]
		names = append(names, portNames(callee.Inputs())...)
		p := PortIndex(callee.Inputs(), name)
		if p < 0 {
			continue
		}
		// An input that came from with is json, whatever feeds it, so that is checked at each call.
		switch port := &callee.Inputs()[p]; {
		case own.Type != JSON && own.cannotFeed(port) != "":
			d.refuse(TypeMismatch, source.Problem("the input %s is %s, but %s takes %s as %s", own.Name, own.TypeName(), callee.Name, port.TypeName(), name))
		case own.Optional && own.Default.IsZero() && !own.Many && port.Required():
			d.refuse(ManifestInvalid, source.Problem("the input %s is optional, but %s cannot do without %s", own.Name, callee.Name, name).
				WithHint("make it required, or give it a default"))
		}
		if callee.Bound == nil {
			callee.Bound = map[string]string{}
		}
		callee.Bound[name] = own.Name
	}
	if !slices.Contains(names, name) {
		slices.Sort(names)
		d.refuse(ManifestInvalid, source.KeyProblem("none of the cell's tools has an input %q", name).WithHint(document.Suggest(name, slices.Compact(names))))
	}
}
