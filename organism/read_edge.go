package organism

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A writtenEdge is an entry of edges, or a source in a cell's with.
type writtenEdge struct {
	node     document.Node // an object, or the bare "cell.port" of a with
	from, to writtenEnd    // from is empty for a literal
	normal   value.Value
	place    int   // among the edges as they were written
	delivers *Port // the producer, once linked, if its values arrive whole
}

type writtenEnd struct {
	node       document.Node
	cell, port string
	isDotted   bool // node is the text "cell.port"
}

func (e writtenEnd) String() string { return e.cell + "." + e.port }

func (e writtenEnd) normal() value.Value {
	if e.cell == "" {
		return value.Value{}
	}
	if e.isDotted {
		return e.node.Value
	}
	return value.Text(e.String())
}

func (d *draft) readEnd(n document.Node) (writtenEnd, bool) {
	end := writtenEnd{node: n}
	if dotted, ok := n.Value.Text(); ok {
		end.cell, end.port, end.isDotted = strings.Cut(dotted, ".")
	} else if n.Value.Kind() == value.KindObject {
		if !d.Object(n, "cell", "port") || !d.Require(n, "cell", "port") {
			return end, false
		}
		end.cell, end.port = d.Text(n.Get("cell")), d.Text(n.Get("port"))
	}
	if end.cell == "" || end.port == "" {
		d.Add(n.Problem("expected cell.port, got %s", n.Value.Excerpt()).WithHint(`name a cell and one of its ports, such as "route.out"`))
		return end, false
	}
	return end, true
}

var (
	sourceKeys = []string{"from", "value", "select", "when", "guard", "on"}
	edgeKeys   = append([]string{"to"}, sourceKeys...)
)

func (d *draft) readEdges(list document.Node) {
	if !d.List(list) {
		return
	}
	for _, n := range list.Items() {
		if !d.Object(n, edgeKeys...) || !d.Require(n, "to") {
			continue
		}
		if to, ok := d.readEnd(n.Get("to")); ok {
			d.readSource(n, to)
		}
	}
}

// readWith turns the wiring that a cell does in place into edges.
func (d *draft) readWith(cell int32, with document.Node) {
	if !d.named(with) || d.Cells[cell].ID == "" {
		return
	}
	for port, sources := range with.Members() {
		read := func(n document.Node) {
			to := writtenEnd{node: sources, cell: d.Cells[cell].ID, port: port}
			switch dotted, _ := n.Value.Text(); {
			case strings.Contains(dotted, ".") && !strings.Contains(dotted, " "):
				if from, ok := d.readEnd(n); ok {
					d.addEdge(&writtenEdge{node: n, from: from, to: to})
				}
			case n.Value.Kind() != value.KindObject:
				hint := "write a literal as {value: " + n.Value.Excerpt() + "}"
				if IsID(dotted) {
					hint = "add the port, as in " + dotted + ".out, or " + hint
				}
				d.Add(n.Problem("expected cell.port, {from} or {value}, got %s", n.Value.Excerpt()).WithHint(hint))
				d.edges = append(d.edges, &writtenEdge{node: n, to: to})
			case d.Object(n, sourceKeys...):
				d.readSource(n, to)
			}
		}
		if sources.Value.Kind() != value.KindList {
			read(sources)
		}
		for _, source := range sources.Items() {
			read(source)
		}
	}
}

func (d *draft) readSource(n document.Node, to writtenEnd) {
	edge := &writtenEdge{node: n, to: to}
	if n.Get("value").Missing() {
		if !d.Require(n, "from") {
			return
		}
		var ok bool
		if edge.from, ok = d.readEnd(n.Get("from")); !ok {
			return
		}
	} else {
		for _, key := range sourceKeys {
			if other := n.Get(key); key != "value" && !other.Missing() {
				d.Add(other.KeyProblem("a literal value takes no %q", key))
			}
		}
	}
	if when := n.Get("when"); !when.Missing() && !n.Get("guard").Missing() {
		d.refuse(GuardInvalid, when.KeyProblem("an edge has one guard").WithHint("keep either when or guard"))
	}
	d.addEdge(edge)
}

func (d *draft) addEdge(edge *writtenEdge) {
	edge.place, edge.normal = len(d.edges), edge.node.Value
	written := edge.node.Value
	when := written.Get("when")
	if written.Get("to").Kind() != value.KindText || written.Get("from").Kind() == value.KindObject || !when.IsZero() {
		guard := written.Get("guard")
		if !when.IsZero() {
			guard = value.Object(member("when", when))
		}
		edge.normal = value.Object(
			member("from", edge.from.normal()), member("guard", guard), member("on", written.Get("on")),
			member("select", written.Get("select")), member("to", edge.to.normal()), member("value", written.Get("value")))
	}
	d.edges = append(d.edges, edge)
}

// normalEdges lists the edges by consumer, so that it makes no difference where
// one was written. The order of those into one port stays, since a many port
// shows it; and all order stays if a view shows the graph to a model.
func (d *draft) normalEdges() value.Value {
	edges := make([]*writtenEdge, 0, len(d.edges))
	viewed := false
	for i := range d.written {
		edges = append(edges, d.written[i].edges...)
		if d.Cells[i].Model != nil {
			viewed = viewed || !d.written[i].normal.Get("view").Get("graph").IsZero()
		}
	}
	if viewed {
		slices.SortFunc(edges, func(a, b *writtenEdge) int { return cmp.Compare(a.place, b.place) })
	}
	normal := make([]value.Value, len(edges))
	for i, edge := range edges {
		normal[i] = edge.normal
	}
	return value.List(normal...)
}

// guard reads {equals, field?} or {when} as a test of the producer's values.
func (d *draft) guard(n document.Node, producer *Port) *Guard {
	equals, field, when := n.Get("equals"), n.Get("field"), n.Get("when")
	switch {
	case !when.Missing() && (!equals.Missing() || !field.Missing()):
		d.refuse(GuardInvalid, when.KeyProblem("a test is either when or equals, not both"))
	case !when.Missing():
		return d.when(when, producer)
	case !d.Require(n, "equals"):
	case producer.Many || field.Missing() && producer.Type != Choice:
		d.refuse(GuardInvalid, n.Problem("equals tests a choice, and %q is %s", producer.Name, producer.TypeName()).
			WithHint("test it with when"))
	case !field.Missing() && (equals.Value.Kind() == value.KindBool || equals.Value.Kind() == value.KindNumber):
		// Quoted, as any other text would be, it would never be equal.
		d.Add(equals.Problem("expected text, got %s", equals.Value).
			WithHint("test it with when: value." + d.name(field) + " == " + equals.Value.String()))
		return nil
	case !field.Missing() && producer.Type != JSON:
		d.refuse(GuardInvalid, field.Problem("field tests json, and %q is %s", producer.Name, producer.TypeName()))
	}
	guard := &Guard{field: d.name(field), equals: d.label(equals, producer, GuardInvalid)}
	if guard.field != "" {
		d.checkMention(n, expr.Mention{Var: "value", Fields: []string{guard.field}, Text: guard.equals.TextOrEmpty()}, producer, GuardInvalid)
	}
	return guard
}

func (d *draft) when(n document.Node, producer *Port) *Guard {
	return &Guard{when: d.edgeProgram(n, producer, expr.Bool, GuardInvalid)}
}

func valueVar(producer *Port) []expr.Var {
	return []expr.Var{{Name: "value", Type: producer.exprType()}}
}
