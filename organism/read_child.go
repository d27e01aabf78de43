package organism

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// readChild reads an organism, repeat or each cell. Its inputs stand in the
// same order as those of the child's interface.
func (d *draft) readChild(cell *Cell, written *writtenCell) bool {
	n := written.node
	child := &Child{
		Allowance:       Allowance{NoLimit, NoLimit, NoLimit},
		MaxRounds:       int(d.Int(n.Get("maxRounds"), 1, maxRounds)),
		MaxItems:        int(d.Int(n.Get("maxItems"), 1, maxItems)),
		Concurrency:     int(d.Int(n.Get("concurrency"), 1, maxItems)),
		ContinueOnError: d.OneOf(n.Get("onError"), "fail", "continue") == "continue",
	}
	cell.Child = child
	if !child.ContinueOnError {
		written.set("onError", value.Value{})
	}
	if budget := n.Get("budget"); d.Object(budget, allowanceKeys...) {
		d.allowance(budget, &child.Allowance)
	}
	via := d.id(n.Get("via"))
	if via != "" && !d.permit(allowedTransports, "transport", via, n.Get("via")) {
		return false
	}
	named := n.Get("manifest")
	if named.Missing() {
		return false
	}
	inner := d.child(named, via, d.folder)
	if inner == nil {
		return false
	}
	if budgets := named.Get("budgets"); !budgets.Missing() && inner.Budgets != defaultBudgets {
		d.doubt(budgets.KeyProblem("only the root's budgets apply, so these are ignored").WithHint("give the cell a budget"))
	}
	child.Organism = inner
	written.set("manifest", value.Text(inner.Manifest.Digest.String()))
	d.children = append(d.children, inner.Manifest)
	d.depth = max(d.depth, inner.depth+1)
	if inner.depth >= maxDepth {
		d.refuse(DepthExceeded, named.Problem("organisms are nested deeper than the ceiling of %d", maxDepth))
	}
	if !inner.hasInterface {
		d.refuse(InterfaceMismatch, named.Problem("the child has no interface, so it has no ports").
			WithHint("give it interface: {inputs, outputs}"))
		return false
	}

	if len(inner.Cells) == 0 && cell.Kind != KindOrganism { // its frames would cost no step, so no budget would bound them
		d.refuse(ManifestInvalid, named.Problem("the child has no cells, so there is nothing to run many times"))
	}
	cell.Inputs, cell.Outputs = inner.exposed(inner.Inputs), inner.exposed(inner.Outputs)
	for i := range cell.Outputs {
		cell.Outputs[i].Default = value.Value{}
	}
	switch cell.Kind {
	case KindRepeat:
		d.readCarry(cell, n.Get("carry"))
		d.readUntil(cell, n.Get("until"))
	case KindEach:
		d.readOver(cell, n.Get("over"))
	}
	return true
}

// readModules seals the manifests that a spawn cell offers to what it spawns.
func (d *draft) readModules(allow *Allow, written *writtenCell) {
	n := written.node.Get("modules")
	if !d.named(n) {
		return
	}
	var digests []value.Member
	for name, named := range n.Members() {
		inner := d.child(named, "", d.folder)
		if allow.Modules = append(allow.Modules, Module{name, inner}); inner == nil {
			continue
		}
		if !inner.hasInterface {
			d.refuse(InterfaceMismatch, named.Problem("the module has no interface, so it has no ports").
				WithHint("give it interface: {inputs, outputs}"))
		}
		digests = append(digests, member(name, value.Text(inner.Manifest.Digest.String())))
		d.children = append(d.children, inner.Manifest)
		d.depth = max(d.depth, inner.depth+2) // the spawned manifest stands between
	}
	written.set("modules", value.Object(digests...))
}

// module returns the one of that name, or nil.
func (a *Allow) module(name string) *Organism {
	if a != nil {
		for _, module := range a.Modules {
			if module.Name == name {
				return module.Organism
			}
		}
	}
	return nil
}

// exposed returns one side of the interface as the ports of an embedding cell.
func (o *Organism) exposed(side []Binding) []Port {
	ports := make([]Port, len(side))
	for i, binding := range side {
		ports[i] = *o.Port(binding.End)
		ports[i].Name = binding.Name
	}
	return ports
}

func (d *draft) readCarry(cell *Cell, n document.Node) {
	if !d.named(n) {
		return
	}
	for name, target := range n.Members() {
		carry := Carry{
			Output: PortIndex(cell.Outputs, name),
			Input:  d.portNamed(target, cell.Inputs, "the child's interface has no input", InterfaceMismatch),
		}
		if carry.Output < 0 {
			d.refuse(InterfaceMismatch, target.KeyProblem("the child's interface has no output %q", name).
				WithHint(document.Suggest(name, portNames(cell.Outputs))))
		}
		if carry.Output < 0 || carry.Input < 0 {
			continue
		}
		input, output := &cell.Inputs[carry.Input], &cell.Outputs[carry.Output]
		if output.Type != "" && output.cannotFeed(input) != "" {
			d.doubt(target.Problem("%s is %s, but %s takes %s, so the second round may fail", name, output.TypeName(), input.Name, input.TypeName()))
		}
		if slices.ContainsFunc(cell.Child.Carry, func(other Carry) bool { return other.Input == carry.Input }) {
			d.refuse(InterfaceMismatch, target.Problem("two outputs are carried to the input %q", input.Name))
		}
		input.Optional = true
		cell.Child.Carry = append(cell.Child.Carry, carry)
	}
}

func (d *draft) readUntil(cell *Cell, n document.Node) {
	if !d.Object(n, "output", "equals", "field", "when") || !d.Require(n, "output") {
		return
	}
	i := d.portNamed(n.Get("output"), cell.Outputs, "the child's interface has no output", InterfaceMismatch)
	if i < 0 {
		return
	}
	tested := cell.Outputs[i]
	if tested.Type == "" { // of a fn or tool that is unknown while sealing
		return
	}
	// Unlike a guard, until may compare any text, or a json value that is text.
	if n.Get("field").Missing() && n.Get("when").Missing() && tested.Type != Ref {
		tested.Type = Choice
	}
	cell.Child.Until = &Until{i, d.guard(n, &tested)}
}

func (d *draft) readOver(cell *Cell, n document.Node) {
	over := d.portNamed(n, cell.Inputs, "the child's interface has no input", InterfaceMismatch)
	if over >= 0 {
		cell.Child.Over = over
		cell.Inputs[over] = Port{Name: cell.Inputs[over].Name, Type: JSON}
	}
	for i, port := range cell.Outputs {
		// The child has checked each item, and a list of lists is plain json.
		cell.Outputs[i] = Port{Name: port.Name, Type: port.Type, Labels: port.Labels, Many: true}
		if port.Many {
			cell.Outputs[i].Type, cell.Outputs[i].Labels = JSON, nil
		}
	}
}
