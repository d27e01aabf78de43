package organism

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Callee is a fn or a tool that a model may call. One of the two is nil.
type Callee struct {
	Name string
	Fn   *Fn
	Tool *Tool
	// Bound holds the inputs that the cell fills, and the model never sees: from
	// the name of each to the name of one of the cell's own.
	Bound map[string]string
}

// Inputs returns the ports that a call must fill, bound ones too.
func (c Callee) Inputs() []Port {
	if c.Fn != nil {
		return c.Fn.Inputs
	}
	return c.Tool.Inputs
}

// Description returns what a model is told of the callee.
func (c Callee) Description() string {
	if c.Fn != nil {
		return c.Fn.Description
	}
	return c.Tool.Description
}

// Schema returns the JSON Schema of the inputs that a model gives.
func (c Callee) Schema() value.Value {
	if c.Fn != nil {
		return ObjectSchema(c.unbound(), nil)
	}
	tool := c.shownTool()
	return ObjectSchema(tool.Inputs, tool.InputOrder)
}

func (c Callee) advertisement() value.Value {
	var signature value.Value
	if c.Fn != nil {
		signature = c.Fn.Signature().With("inputs", declarations(c.unbound()))
	} else {
		signature = c.shownTool().Signature()
	}
	return signature.With("name", value.Text(c.Name))
}

func (c Callee) isBound(input string) bool { return c.Bound[input] != "" }

func (c Callee) unbound() []Port {
	return slices.DeleteFunc(slices.Clone(c.Inputs()), func(p Port) bool { return c.isBound(p.Name) })
}

// shownTool returns the tool without its bound inputs.
func (c Callee) shownTool() *Tool {
	shown := *c.Tool
	shown.Inputs, shown.InputOrder = c.unbound(), slices.DeleteFunc(slices.Clone(shown.InputOrder), c.isBound)
	return &shown
}

// Fill returns the inputs of a call: for each port what the model gave, or else
// what the cell binds to it from its own inputs. Surplus is dropped. blamed
// says that a failure is the model's doing.
func (c Callee) Fill(given value.Value, own Inputs) (in Inputs, failure *Failure, blamed bool) {
	ports := c.Inputs()
	in = make(Inputs, len(ports))
	for i := range ports {
		port := &ports[i]
		v := given.Get(port.Name)
		if c.isBound(port.Name) {
			v = own.Get(c.Bound[port.Name])
		}
		switch {
		case !v.IsZero():
		case port.Required():
			return nil, Failf(EffectFailed, "the call of %s lacks the input %q", c.Name, port.Name), !c.isBound(port.Name)
		case port.Many && port.Default.IsZero():
			v = value.List()
		default:
			v = port.Default
		}
		in[i] = member(port.Name, v)
	}
	if port, failure := in.Check(ports); failure != nil {
		return nil, failure, !c.isBound(port.Name)
	}
	return in, nil, false
}
