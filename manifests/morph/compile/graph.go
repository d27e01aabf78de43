package compile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A graph is a manifest in the making.
type graph struct {
	cells   []object
	taken   map[string]bool
	outputs object
}

func newGraph() *graph { return &graph{taken: map[string]bool{}, outputs: object{}} }

// An edge brings a cell's output, or a literal, to a port.
type edge struct {
	cell, port    string
	literal       value.Value
	field, equals string
	test, project string // CEL
	onFail        bool
}

func constant(v value.Value) edge { return edge{literal: v} }

func (e edge) when(test string) edge       { e.test = test; return e }
func (e edge) where(field, is string) edge { e.field, e.equals = field, is; return e }
func (e edge) pick(expression string) edge { e.project = expression; return e }
func (e edge) failure() edge               { e.onFail = true; return e }
func (e edge) isZero() bool                { return e.cell == "" && e.literal.IsZero() }

func (e edge) value() value.Value {
	if e.cell == "" {
		return object{"value": e.literal}.value()
	}
	o := object{"from": value.Text(e.cell + "." + e.port), "when": text(e.test), "select": text(e.project)}
	if e.equals != "" {
		o["guard"] = object{"field": text(e.field), "equals": value.Text(e.equals)}.value()
	}
	if e.onFail {
		o["on"] = value.Text("fail")
	}
	return o.value()
}

// A wire is what feeds one port: an [edge], a [maybe] or a [many].
type wire interface{ value() value.Value }

// A maybe feeds a port that can do without a value.
type maybe struct{ edge }

// A many feeds a port that gathers a list, which may be empty.
type many []edge

func (m many) value() value.Value { return each(m, edge.value) }

type ports map[string]wire

func (p ports) value() value.Value {
	o := object{}
	for name, w := range p {
		if v := w.value(); v.Len() > 0 {
			o[name] = v
		}
	}
	return o.value()
}

// name returns an id for a cell, made of words, that no other cell has. Ids
// follow labels and not positions, so that a page which is a moment older than
// its file does not press another control.
func (g *graph) name(words ...string) string {
	stem := slug(strings.Join(words, " "), 56)
	id := stem
	for n := 2; g.taken[id]; n++ {
		id = stem + "-" + strconv.Itoa(n)
	}
	g.taken[id] = true
	return id
}

func slug(text string, most int) string {
	joined := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	return strings.TrimSuffix(joined[:min(len(joined), most)], "-")
}

// add adds a cell, and returns the edge from one of its ports.
func (g *graph) add(id string, kind organism.Kind, port string, cell object) edge {
	cell["id"], cell["kind"] = value.Text(id), value.Text(kind)
	g.cells = append(g.cells, cell)
	return edge{cell: id, port: port}
}

func (g *graph) input(name string) edge {
	return g.add(g.name(name), organism.KindInput, name, object{"outputs": object{name: value.Text(organism.JSON)}.value()})
}

// declare adds a cell that holds a value, and that feeds nothing.
func (g *graph) declare(id string, v value.Value) {
	port := object{"type": value.Text(organism.JSON), "value": v}
	g.add(id, organism.KindConst, "value", object{"outputs": object{"value": port.value()}.value()})
}

// fn adds a cell that is skipped unless one of after, if there are any, commits.
func (g *graph) fn(id, fn string, with ports, after ...edge) edge {
	return g.add(id, organism.KindFn, "value", object{"fn": value.Text(fn), "with": with.value(), "after": cellsOf(after)})
}

func (g *graph) tool(id, tool, port string, with ports, after ...edge) edge {
	return g.add(id, organism.KindTool, port, object{"tool": value.Text(tool), "with": with.value(), "after": cellsOf(after)})
}

func (g *graph) expr(id, source string, with ports, after ...edge) edge {
	inputs := object{}
	for name, w := range with {
		_, isMaybe := w.(maybe)
		_, isMany := w.(many)
		inputs[name] = object{"type": value.Text(organism.JSON), "optional": flag(isMaybe || isMany), "many": flag(isMany)}.value()
	}
	return g.add(id, organism.KindExpr, "out", object{
		"expr": value.Text(strings.Join(strings.Fields(source), " ")), "inputs": inputs.value(), "with": with.value(), "after": cellsOf(after),
	})
}

func cellsOf(edges []edge) value.Value {
	if len(edges) == 0 {
		return value.Value{}
	}
	return each(edges, func(e edge) value.Value { return value.Text(e.cell) })
}

func (g *graph) output(name string, from edge) {
	g.outputs[name] = value.Text(from.cell + "." + from.port)
}

// seal checks and compiles the graph. Its budgets are wide, since it has no loop and asks no model.
func (g *graph) seal(name string) (*organism.Organism, error) {
	manifest := object{
		"name":      value.Text(strings.ToValidUTF8(name[:min(len(name), 120)], "")),
		"cells":     each(g.cells, object.value),
		"interface": object{"outputs": g.outputs.value()}.value(),
		"budgets":   object{"maxSteps": value.Int(len(g.cells)), "maxWork": value.Int(1 << 30), "maxContextBytes": value.Int(4 << 20)}.value(),
	}
	return organism.Loader{Registry: Registry()}.LoadAlone(document.FromValue(cmp.Or(name, "morph"), manifest.value()))
}

// quote returns the CEL for a text. It has no white space, which [graph.expr] would fold.
func quote(s string) string { return strings.ReplaceAll(strconv.QuoteToASCII(s), " ", `\x20`) }
