package organism

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A grammar lists the keys of one kind of cell.
type grammar struct{ required, allowed []string }

func takes(required []string, optional ...string) grammar {
	return grammar{required, slices.Concat([]string{"id", "kind"}, required, optional, []string{"with", "after", "note"})}
}

var (
	grammars = map[Kind]grammar{
		KindInput:      takes([]string{"outputs"}),
		KindConst:      takes([]string{"outputs"}),
		KindFn:         takes([]string{"fn"}),
		KindExpr:       takes([]string{"expr"}, "inputs", "output"),
		KindTool:       takes([]string{"tool"}, "budget", "retry"),
		KindAgent:      takes([]string{"prompt", "output"}, "inputs", "view", "route", "retry", "budget", "tools", "bind", "onBadCall", "shadow", "system", "params", "check"),
		KindClassifier: takes([]string{"prompt", "output"}, "inputs", "view", "route", "retry", "budget", "tools", "bind", "onBadCall", "shadow", "system", "params", "check"),
		KindGate:       takes([]string{"prompt", "output"}, "inputs", "view", "route", "retry", "budget", "prefill", "check"),
		KindOrganism:   takes([]string{"manifest"}, "via", "budget"),
		KindRepeat:     takes([]string{"manifest", "maxRounds"}, "via", "budget", "carry", "until"),
		KindEach:       takes([]string{"manifest", "over", "maxItems"}, "via", "budget", "concurrency", "onError"),
		KindStore:      takes(nil),
		KindLoad:       takes(nil),
		KindSlot:       takes([]string{"name", "mode"}, "default"),
		KindSpawn:      takes(nil, "allow", "modules"),
	}
	kindNames = func() (names []string) {
		for _, kind := range slices.Sorted(maps.Keys(grammars)) {
			names = append(names, string(kind))
		}
		return names
	}()
)

// The ports of the kinds that declare none.
var (
	dataPort     = []Port{{Name: "data", Type: JSON}}
	refPort      = []Port{{Name: "ref", Type: Ref}}
	spawnInputs  = []Port{{Name: "args", Type: JSON, Optional: true}, {Name: "manifest", Type: JSON}}
	spawnOutputs = []Port{{Name: "data", Type: JSON}, {Name: "digest", Type: Text}}
)

// exprCost is what an expr cell adds to the ledger. It is flat so that no
// receipt depends on how CEL is evaluated.
const exprCost = 10

func (d *draft) readCells(list document.Node) {
	count := list.Value.Len()
	d.Cells, d.written = make([]Cell, count), make([]writtenCell, count)
	d.index = make(map[string]int32, count)
	for i, n := range list.Items() {
		d.written[i] = writtenCell{node: n, normal: n.Value}
		d.written[i].opaque = !d.readCell(int32(i))
	}
}

// readCell and the readers of each kind report whether the cell's ports are known.
func (d *draft) readCell(i int32) bool {
	cell, written := &d.Cells[i], &d.written[i]
	n := written.node
	if !d.Object(n) {
		return false
	}
	if cell.ID = d.id(n.Get("id")); cell.ID != "" {
		if _, taken := d.index[cell.ID]; taken {
			d.refuse(ManifestInvalid, n.Get("id").Problem("another cell has the id %q", cell.ID))
		} else {
			d.index[cell.ID] = i
		}
	}
	cell.Kind = Kind(d.OneOf(n.Get("kind"), kindNames...))
	grammar, known := grammars[cell.Kind]
	if !known {
		if other := n.Get("type"); n.Get("kind").Missing() && !other.Missing() {
			d.Add(other.KeyProblem(`unknown key "type"`).WithHint(`did you mean "kind"?`))
		} else {
			d.Require(n, "id", "kind")
		}
		return false
	}
	d.Object(n, grammar.allowed...)
	d.Require(n, "id")
	d.text(n.Get("note"), maxNoteLength)
	if with := n.Get("with"); !with.Missing() {
		d.readWith(i, with)
		written.set("with", value.Value{})
	}
	complete := d.Require(n, grammar.required...)
	return d.readKind(cell, written) && complete
}

func (d *draft) readKind(cell *Cell, written *writtenCell) bool {
	n := written.node
	switch cell.Kind {
	case KindInput:
		cell.Outputs = d.ports(n.Get("outputs"), argumentKeys)
		written.set("outputs", declarations(cell.Outputs))
		return cell.Outputs != nil
	case KindConst:
		return d.readConst(cell, written)
	case KindFn:
		return d.readFn(cell, n.Get("fn"))
	case KindExpr:
		return d.readExpr(cell, written)
	case KindTool:
		return d.readTool(cell, n)
	case KindAgent, KindClassifier, KindGate:
		return d.readModel(cell, written)
	case KindOrganism, KindRepeat, KindEach:
		return d.readChild(cell, written)
	case KindStore:
		cell.Inputs, cell.Outputs = dataPort, refPort
	case KindLoad:
		cell.Inputs, cell.Outputs = refPort, dataPort
	case KindSlot:
		return d.readSlot(cell, n)
	case KindSpawn:
		d.readSpawn(cell, n.Get("allow"))
		d.readModules(cell.Allow, written)
	}
	return true
}

// set changes one key of the cell's normal form.
func (w *writtenCell) set(key string, v value.Value) {
	if !w.normal.Get(key).Equal(v) {
		w.normal = w.normal.With(key, v)
	}
}

func (d *draft) readConst(cell *Cell, written *writtenCell) bool {
	outputs := written.node.Get("outputs")
	cell.Outputs = d.ports(outputs, constKeys)
	normal := make([]value.Member, len(cell.Outputs))
	for i, port := range cell.Outputs {
		if port.Default.IsZero() && port.Type != "" {
			d.Add(outputs.Get(port.Name).Problem("a const port needs a value").WithHint("write {type, value}"))
		}
		if ref, ok := port.Default.Text(); ok && port.Type == Ref {
			d.refs = append(d.refs, ref)
		}
		normal[i] = member(port.Name, port.declaration().With("default", value.Value{}).With("value", port.Default))
	}
	written.set("outputs", value.Object(normal...))
	return cell.Outputs != nil
}

func (d *draft) readFn(cell *Cell, n document.Node) bool {
	name := d.nameUpTo(n, maxToolNameLength)
	if cell.Fn = d.Registry.Fn(name); cell.Fn != nil {
		cell.Inputs, cell.Outputs = cell.Fn.Inputs, cell.Fn.outputs
	} else if name != "" && !d.onlySealing {
		meant := name
		if !strings.Contains(name, ".") {
			meant += ".v1"
		}
		d.refuse(FnUnknown, n.Problem("there is no fn %q", name).WithHint(document.Suggest(meant, d.Registry.fnNames())))
	}
	return cell.Fn != nil
}

func (d *draft) readTool(cell *Cell, n document.Node) bool {
	if budget := n.Get("budget"); d.Object(budget, "maxEffectMs") {
		cell.Timeout = d.timeout(budget)
	}
	if cell.Tool = d.tool(n.Get("tool"), d.Registry.toolNames); cell.Tool != nil {
		cell.Inputs, cell.Outputs, cell.Attempts = cell.Tool.Inputs, cell.Tool.Outputs, cell.Tool.Attempts
	}
	cell.Attempts = cmp.Or(d.toolRetry(n.Get("retry"), cell.Tool), cell.Attempts, 1)
	return cell.Tool != nil
}

func (d *draft) timeout(budget document.Node) time.Duration {
	return time.Duration(d.Int(budget.Get("maxEffectMs"), 1, maxEffectMs)) * time.Millisecond
}

// tool returns the tool that n names, or nil. known lists what it could have named.
func (d *draft) tool(n document.Node, known func() []string) *Tool {
	name := d.nameUpTo(n, maxToolNameLength)
	if name == "" || !d.permit(allowedTools, "tool", name, n) {
		return nil
	}
	tool := d.Registry.Tool(name)
	if tool == nil && !d.onlySealing {
		hint := document.Suggest(name, known())
		if !strings.HasPrefix(hint, "did you mean") {
			hint = "define it in morphogen.yaml, or give --tools"
		}
		d.refuse(ToolUnknown, n.Problem("there is no tool %q", name).WithHint(hint))
	}
	return tool
}

// declaredInputs reads the inputs of an expr or a model. A cell that declares
// none gets a json input for each port in its with.
func (d *draft) declaredInputs(cell *Cell, written *writtenCell) bool {
	declared := written.node.Get("inputs")
	cell.Inputs = d.ports(declared, inputKeys)
	if declared.Missing() {
		with := written.node.Value.Get("with")
		cell.Inputs = make([]Port, 0, with.Len())
		for name, source := range with.Members() {
			cell.Inputs = append(cell.Inputs, Port{Name: name, Type: JSON, Many: source.Kind() == value.KindList})
		}
	}
	var normal value.Value
	if len(cell.Inputs) > 0 {
		normal = declarations(cell.Inputs)
	}
	written.set("inputs", normal)
	return declared.Missing() || cell.Inputs != nil
}

// typeKey lets an output name its type as ports do, or as contracts do.
func typeKey(output document.Node, usual, other string) string {
	if output.Get(usual).Missing() && !output.Get(other).Missing() {
		return other
	}
	return usual
}

func (d *draft) readExpr(cell *Cell, written *writtenCell) bool {
	out := Port{Name: "out", Type: JSON}
	if output := written.node.Get("output"); !output.Missing() {
		key := typeKey(output, "type", "kind")
		out = d.port("out", output, key, []string{key, "labels", "schema"})
	}
	cell.Outputs = []Port{out}
	written.set("output", out.declaration())
	if !d.declaredInputs(cell, written) {
		return false
	}
	want := expr.Any
	if out.Type != "" {
		want = out.exprType()
	}
	if program := d.program(written.node.Get("expr"), exprVars(cell.Inputs), want, ExprInvalid); program != nil {
		written.programs = []writtenProgram{{written.node.Get("expr"), program}}
		cell.Fn = &Fn{
			Description: program.Source(), Inputs: cell.Inputs, Output: out, Cost: exprCost, Builtin: true,
			Run: func(in Inputs) (value.Value, error) { return program.Eval(in) },
		}
	}
	return true
}

func exprVars(inputs []Port) []expr.Var {
	vars := make([]expr.Var, len(inputs))
	for i := range inputs {
		port := &inputs[i]
		vars[i].Name = port.Name
		if mayBeNull := port.Optional && port.Default.IsZero(); !mayBeNull && port.Type != "" {
			vars[i].Type = port.exprType()
		}
	}
	return vars
}

// program compiles the CEL at n, or notes why it cannot and returns nil.
func (d *draft) program(n document.Node, vars []expr.Var, want expr.Type, code Code) *expr.Program {
	source := d.Text(n)
	if n.Value.Kind() != value.KindText {
		return nil
	}
	program, err := d.exprs.Compile(source, vars, want)
	if err == nil {
		return program
	}
	problem := n.Problem("%v", err)
	if fault, ok := errors.AsType[*expr.CompileError](err); ok {
		problem.Message, problem.Hint = fault.Reason, fault.Hint
		if fault.Line > 0 {
			problem.Message += fmt.Sprintf(" (at %d:%d of the expression)", fault.Line, fault.Column)
		}
		if fault.Undeclared != "" {
			names := make([]string, len(vars))
			for i := range vars {
				names[i] = vars[i].Name
			}
			problem.Hint = document.Suggest(fault.Undeclared, names)
			if _, isNear := document.Nearest(fault.Undeclared, names); !isNear && slices.Equal(names, []string{"value"}) {
				problem.Hint = fmt.Sprintf("the one name here is value; write value.%s for a field, or '%[1]s' for a text", fault.Undeclared)
			}
		}
	}
	d.refuse(code, problem)
	return nil
}

func (d *draft) readSlot(cell *Cell, n document.Node) bool {
	mode := d.OneOf(n.Get("mode"), "read", "write")
	fallback := n.Get("default")
	cell.Slot = &Slot{d.id(n.Get("name")), mode == "write", fallback.Value}
	cell.Outputs = dataPort
	d.permit(allowedSlots, "slot", cell.Slot.Name, n.Get("name"))
	if cell.Slot.Write {
		cell.Inputs = dataPort
	}
	if cell.Slot.Write && !fallback.Missing() {
		d.Add(fallback.KeyProblem("only a slot that is read takes a default"))
	} else if !fallback.Missing() {
		d.literal(fallback, &dataPort[0])
	}
	return mode != ""
}

func (d *draft) readSpawn(cell *Cell, allow document.Node) {
	cell.Inputs, cell.Outputs, cell.Allow = spawnInputs, spawnOutputs, new(Allow)
	if !d.Object(allow, "tools", "transports", "slots") {
		return
	}
	tools, transports, slots := allow.Get("tools"), allow.Get("transports"), allow.Get("slots")
	const most = 256
	*cell.Allow = Allow{Tools: d.namesUpTo(tools, 0, most, maxToolNameLength), Transports: d.names(transports, 0, most), Slots: d.names(slots, 0, most)}
	for _, n := range tools.Items() {
		d.tool(n, d.Registry.toolNames)
	}
	for _, n := range transports.Items() {
		d.permit(allowedTransports, "transport", d.id(n), n)
	}
	for _, n := range slots.Items() {
		d.permit(allowedSlots, "slot", d.id(n), n)
	}
}
