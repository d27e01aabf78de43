package organism

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// defaultTurns is how often a model that has tools may be asked.
const defaultTurns = 8

func (d *draft) readModel(cell *Cell, written *writtenCell) bool {
	n := written.node
	model := &Model{Prompt: d.Text(n.Get("prompt")), Attempts: 1, MaxTurns: 1}
	cell.Model = model
	if len(model.Prompt) > maxPromptBytes {
		d.Add(n.Get("prompt").Problem("%d bytes are over the ceiling of 256 KiB a prompt", len(model.Prompt)).
			WithHint("pass long text through an input"))
	}
	inputsKnown := d.declaredInputs(cell, written)
	for _, input := range cell.Inputs {
		if strings.Contains(strings.ReplaceAll(model.Prompt, " ", ""), "{{"+input.Name+"}}") {
			d.doubt(n.Get("prompt").Problem("a prompt is sent as written, so {{%s}} is not filled in", input.Name).
				WithHint("the model sees its inputs beside the prompt"))
		}
	}
	d.readContract(cell, written)
	d.readRoute(model, n.Get("route"))
	d.readCallees(model, n.Get("tools"))
	d.readLimits(cell, n)
	if inputsKnown {
		d.readView(cell, n.Get("view"))
		d.readPrefill(cell, n.Get("prefill"))
	}
	written.set("view", normalView(n.Get("view").Value))

	if shadow := n.Get("shadow"); d.Object(shadow, "take") && d.Require(shadow, "take") {
		if cell.Kind == KindClassifier {
			model.Shadow = d.label(shadow.Get("take"), &model.Output, ParseFailed)
		} else {
			d.doubt(shadow.KeyProblem("only a classifier can run in shadow, so this is ignored"))
			written.set("shadow", value.Value{})
		}
	}
	model.Fixed.CellID, model.Fixed.Kind = n.Get("id").Value, n.Get("kind").Value
	model.Fixed.Prompt, model.Fixed.Route = n.Get("prompt").Value, n.Get("route").Value
	return inputsKnown
}

func (d *draft) readContract(cell *Cell, written *writtenCell) {
	n, model := written.node.Get("output"), cell.Model
	key := typeKey(n, "kind", "type")
	out := d.port("out", n, key, []string{key, "labels", "schema", "onMiss"})
	switch {
	case out.Type == Ref:
		d.Add(n.Problem("an answer is text, choice or json, not a ref"))
	case cell.Kind == KindClassifier && out.Type != Choice && out.Type != "":
		d.Add(n.Problem("a classifier's output is a choice").WithHint("use an agent for " + string(out.Type)))
	case out.Type == Choice && n.Get("labels").Missing():
		d.Add(n.Problem("a choice needs labels").WithHint("write {kind: choice, labels: [...]}"))
	}
	if onMiss := n.Get("onMiss"); d.onlyFor(Choice, out.Type, onMiss) {
		model.OnMiss = d.label(onMiss, &out, ParseFailed)
	}
	model.Output = out
	model.Fixed.Output = out.Declaration().With("type", value.Value{}).
		With("kind", value.Text(out.Type)).With("onMiss", model.OnMiss)
	written.set("output", model.Fixed.Output)
	// Bind has applied the schema by the time that the port sees a value.
	cell.Outputs = []Port{{Name: "out", Type: out.Type, Labels: out.Labels}}
}

// label reads a text that must be one of the port's labels, if it has any.
func (d *draft) label(n document.Node, port *Port, code Code) value.Value {
	label := d.text(n, maxNameLength)
	if n.Value.Kind() == value.KindText && len(port.Labels) > 0 && !slices.Contains(port.Labels, label) {
		d.refuse(code, n.Problem("%q is not a label of this choice", label).WithHint(document.Suggest(label, port.Labels)))
	}
	return n.Value
}

func (d *draft) readRoute(model *Model, n document.Node) {
	if d.Object(n, "provider", "model", "preset") {
		model.Route = Route{d.name(n.Get("provider")), d.name(n.Get("model")), d.name(n.Get("preset"))}
	}
}

func (d *draft) readCallees(model *Model, n document.Node) {
	if d.names(n, 1, maxCallees) == nil {
		return
	}
	known := func() []string { return append(d.Registry.fnNames(), d.Registry.toolNames()...) }
	var advertised []value.Value
	for _, item := range n.Items() {
		name, _ := item.Value.Text()
		callee := Callee{Name: name, Fn: d.Registry.Fn(name)}
		if callee.Fn == nil {
			if callee.Tool = d.tool(item, known); callee.Tool == nil {
				continue
			}
		}
		model.Callees = append(model.Callees, callee)
		advertised = append(advertised, callee.advertisement())
	}
	model.Fixed.Tools, model.MaxTurns = value.List(advertised...), defaultTurns
}

func (d *draft) readLimits(cell *Cell, n document.Node) {
	model := cell.Model
	if retry := n.Get("retry"); retry.Value.Kind() == value.KindNumber {
		d.Add(retry.Problem("expected an object, got %s", retry.Value).WithHint("write {attempts: " + retry.Value.String() + "}"))
	} else if d.Object(retry, "attempts") && d.Require(retry, "attempts") {
		model.Attempts = int(d.Int(retry.Get("attempts"), 2, maxAttempts))
	}
	if budget := n.Get("budget"); d.Object(budget, "maxContextBytes", "maxOutputBytes", "maxTurns", "maxEffectMs") {
		model.MaxContextBytes = d.Int(budget.Get("maxContextBytes"), 1, maxBudget)
		model.MaxOutputBytes = d.Int(budget.Get("maxOutputBytes"), 1, maxBudget)
		model.MaxTurns = cmp.Or(int(d.Int(budget.Get("maxTurns"), 1, maxTurns)), model.MaxTurns)
		cell.Timeout = d.timeout(budget)
	}
}

func (d *draft) readPrefill(cell *Cell, n document.Node) {
	i := d.portNamed(n, cell.Inputs, "the gate has no input", ManifestInvalid)
	if i < 0 {
		return
	}
	if !slices.Contains(cell.Model.View.Inputs, i) {
		d.refuse(ManifestInvalid, n.Problem("the gate's view hides this input").WithHint("add it to view.inputs"))
	}
	cell.Model.Prefill, cell.Model.Fixed.Prefill = cell.Inputs[i].Name, n.Value
}

// portNamed returns the place of the port that n names, or -1.
func (d *draft) portNamed(n document.Node, ports []Port, lack string, code Code) int {
	name := d.Text(n)
	if n.Value.Kind() != value.KindText {
		return -1
	}
	i := PortIndex(ports, name)
	if i < 0 {
		d.refuse(code, n.Problem("%s %s", lack, n.Value.Excerpt()).WithHint(document.Suggest(name, portNames(ports))))
	}
	return i
}
