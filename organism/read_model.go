package organism

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (d *draft) readModel(cell *Cell, written *writtenCell) bool {
	n := written.node
	model := &Model{Prompt: d.prompt(n.Get("prompt")), System: d.prompt(n.Get("system")), MaxTurns: 1}
	cell.Model = model
	inputsKnown := d.declaredInputs(cell, written)
	d.readContract(cell, written)
	d.readRoute(model, n.Get("route"))
	d.readCallees(cell, written, inputsKnown)
	d.readLimits(cell, n)
	d.readParams(model, n.Get("params"))
	if inputsKnown {
		d.readView(cell, n.Get("view"))
		d.readPrefill(cell, n.Get("prefill"))
		d.readCheck(cell, written)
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
	model.Fixed.System, model.Fixed.Params = n.Get("system").Value, n.Get("params").Value
	return inputsKnown
}

func (d *draft) prompt(n document.Node) string {
	text := d.Text(n)
	if len(text) > maxPromptBytes {
		d.Add(n.Problem("%d bytes are over the ceiling of 256 KiB a prompt", len(text)).WithHint("pass long text through an input"))
	}
	return text
}

func (d *draft) readParams(model *Model, n document.Node) {
	if !d.Object(n, "temperature", "reasoningEffort", "maxOutputTokens") {
		return
	}
	model.Params.ReasoningEffort = d.OneOf(n.Get("reasoningEffort"), "none", "minimal", "low", "medium", "high", "xhigh", "max")
	model.Params.MaxOutputTokens = d.Int(n.Get("maxOutputTokens"), 1, maxTokens)
	if temperature := n.Get("temperature"); !temperature.Missing() {
		degree, ok := temperature.Value.Float()
		if !ok || degree < 0 || degree > 2 {
			d.Add(temperature.Problem("expected a number from 0 to 2, got %s", temperature.Value.Excerpt()))
		}
		model.Params.Temperature = &degree
	}
}

// readCheck reads a test of the answer, or a list of them. Each is CEL, or
// {when, feedback?}, over the cell's inputs and the answer as value.
func (d *draft) readCheck(cell *Cell, written *writtenCell) {
	n := written.node.Get("check")
	vars := exprVars(cell.Inputs)
	if i := PortIndex(cell.Inputs, "value"); i >= 0 {
		vars[i].Name = "hidden-by-the-answer"
	}
	vars = append(vars, valueVar(&cell.Model.Output)...)
	read := func(n document.Node) {
		when, feedback := n, ""
		if n.Value.Kind() == value.KindObject && d.Object(n, "when", "feedback") {
			d.Require(n, "when")
			when, feedback = n.Get("when"), d.text(n.Get("feedback"), maxNoteLength)
		}
		if program := d.program(when, vars, expr.Bool, ExprInvalid); program != nil {
			written.programs = append(written.programs, writtenProgram{when, program})
			cell.Model.checks = append(cell.Model.checks, check{program, cmp.Or(feedback, "the answer, as value, must make this true: "+program.Source())})
		}
	}
	if n.Value.Kind() != value.KindList {
		read(n)
	} else if d.atMost(n, maxPorts, "checks") {
		for _, item := range n.Items() {
			read(item)
		}
	}
}

func (d *draft) readContract(cell *Cell, written *writtenCell) {
	n, model := written.node.Get("output"), cell.Model
	key := typeKey(n, "kind", "type")
	out := d.port("out", n, key, []string{key, "labels", "schema", "onMiss"})
	switch {
	case out.Type == Ref || out.Type == File:
		d.Add(n.Problem("an answer is text, choice or json, not a %s", out.Type))
	case cell.Kind == KindClassifier && out.Type != Choice && out.Type != "":
		d.Add(n.Problem("a classifier's output is a choice").WithHint("use an agent for " + string(out.Type)))
	case out.Type == Choice && n.Get("labels").Missing():
		d.Add(n.Problem("a choice needs labels").WithHint("write {kind: choice, labels: [...]}"))
	}
	if onMiss := n.Get("onMiss"); d.onlyFor(Choice, out.Type, onMiss) {
		model.OnMiss = d.label(onMiss, &out, ParseFailed)
	}
	model.Output = out
	model.Fixed.Output = out.declaration().With("type", value.Value{}).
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

func (d *draft) readLimits(cell *Cell, n document.Node) {
	model := cell.Model
	cell.Attempts = max(1, d.retry(n.Get("retry")))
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
