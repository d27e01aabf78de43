package organism

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The ports that a cell has only when something is wired to them.
var (
	extraOutputs = map[Kind]Port{
		KindEach:   {Name: "results", Type: JSON, Many: true},
		KindRepeat: {Name: "stopped", Type: Choice, Labels: []string{"until", "rounds", "budget"}},
		KindGate:   {Name: "note", Type: Text},
	}
	slotKey = Port{Name: "key", Type: Text}

	failureRecord = Port{Name: "the failure", Type: JSON}
)

// link turns names into indices, and checks that what they join fits.
func (d *draft) link() {
	d.groupEdges()
	for _, output := range d.outputs {
		d.addExtraOutput(output.end)
	}
	edges := make([]Edge, 0, len(d.edges))
	for i := range d.Cells {
		start := len(edges)
		edges = d.linkEdges(int32(i), edges)
		d.Cells[i].Edges = edges[start:len(edges):len(edges)]
		d.linkAfter(int32(i))
		d.noteUnwired(int32(i))
		d.checkPrograms(int32(i))
	}
	d.Inputs, d.Outputs = d.linkBindings(d.inputs, true), d.linkBindings(d.outputs, false)
}

// groupEdges gives each cell its edges, port by port, and the extra ports that
// edges name.
func (d *draft) groupEdges() {
	for _, edge := range d.edges {
		d.addExtraOutput(edge.from)
		to, found := d.cellNamed(edge.to.cell, edge.to.node, ManifestInvalid)
		if !found {
			continue
		}
		d.written[to].edges = append(d.written[to].edges, edge)
		if cell := &d.Cells[to]; cell.Kind == KindSlot && edge.to.port == slotKey.Name {
			cell.Inputs = withPort(cell.Inputs, slotKey)
		}
	}
	for i := range d.written {
		slices.SortStableFunc(d.written[i].edges, func(a, b *writtenEdge) int { return value.CompareNames(a.to.port, b.to.port) })
	}
}

func (d *draft) addExtraOutput(end writtenEnd) {
	if i, found := d.index[end.cell]; found {
		if extra, has := extraOutputs[d.Cells[i].Kind]; has && extra.Name == end.port {
			d.Cells[i].Outputs = withPort(d.Cells[i].Outputs, extra)
		}
	}
}

func withPort(ports []Port, extra Port) []Port {
	if PortIndex(ports, extra.Name) < 0 {
		ports = append(slices.Clone(ports), extra)
		sortPorts(ports)
	}
	return ports
}

func (d *draft) cellNamed(id string, at document.Node, code Code) (int32, bool) {
	i, found := d.index[id]
	if !found && id != "" {
		problem := at.Problem("there is no cell %s", value.Text(id).Excerpt())
		// Each suggestion looks at every id, so a flood of problems goes without.
		if len(d.Problems) < 100 {
			var ids []string
			for i := range d.Cells {
				if d.Cells[i].ID != "" {
					ids = append(ids, d.Cells[i].ID)
				}
			}
			problem.Hint = document.Suggest(id, ids)
		}
		d.refuse(code, problem)
	}
	return i, found
}

// output resolves an end. The port is nil if it is unknown; the cell is -1 if
// that is unknown too.
func (d *draft) output(end writtenEnd, code Code) (End, *Port) {
	i, found := d.cellNamed(end.cell, end.node, code)
	if !found {
		return End{Cell: -1}, nil
	}
	cell := &d.Cells[i]
	port := PortIndex(cell.Outputs, end.port)
	if port < 0 && !d.written[i].opaque {
		known := cell.Outputs
		if extra, has := extraOutputs[cell.Kind]; has {
			known = withPort(known, extra)
		} else if cell.Model != nil {
			known = []Port{cell.Model.Output}
		}
		d.refuse(code, end.node.Problem("%s has no output %s", cell.ID, value.Text(end.port).Excerpt()).
			WithHint(outputHint(end, known, code == ManifestInvalid)))
	}
	if port < 0 || cell.Outputs[port].Type == "" {
		return End{Cell: i}, nil
	}
	if cell.Model != nil && end.port == cell.Model.Output.Name {
		return End{i, int32(port)}, &cell.Model.Output // which has the schema too
	}
	return End{i, int32(port)}, &cell.Outputs[port]
}

// outputHint is for an end that names no port. It may name a part of one.
func outputHint(end writtenEnd, known []Port, isOnEdge bool) string {
	port, fields, _ := strings.Cut(end.port, ".")
	if len(known) == 1 && !known[0].Schema.Get("properties").Get(port).IsZero() {
		port, fields = known[0].Name, end.port
	}
	switch {
	case fields == "" || PortIndex(known, port) < 0:
		return document.Suggest(end.port, portNames(known))
	case isOnEdge:
		return "for a part of a value, write {from: " + end.cell + "." + port + ", select: value." + fields + "}"
	}
	return "the interface takes a whole port; pick the part in an expr cell"
}

// input resolves the port that an edge feeds, which is nil if it is unknown.
func (d *draft) input(i int32, end writtenEnd) (int32, *Port) {
	cell := &d.Cells[i]
	port := PortIndex(cell.Inputs, end.port)
	if port < 0 && !d.written[i].opaque {
		hint := document.Suggest(end.port, portNames(cell.Inputs))
		if cell.Model != nil || cell.Kind == KindExpr {
			if !strings.HasPrefix(hint, "did you mean") {
				hint = "declare it under inputs, or leave inputs out and with will declare them all"
			}
		}
		d.refuse(ManifestInvalid, end.node.Problem("%s has no input %s", cell.ID, value.Text(end.port).Excerpt()).WithHint(hint))
	}
	if port < 0 || cell.Inputs[port].Type == "" {
		return int32(port), nil
	}
	return int32(port), &cell.Inputs[port]
}

// linkEdges appends the edges into one cell.
func (d *draft) linkEdges(i int32, edges []Edge) []Edge {
	start := len(edges)
	for _, written := range d.written[i].edges {
		var edge Edge
		var consumer *Port
		edge.Port, consumer = d.input(i, written.to)
		if written.from.cell == "" {
			d.linkLiteral(&edge, written.node.Get("value"), consumer)
		} else if !d.linkSource(&edge, written, consumer) {
			continue
		}
		if d.Cells[i].Kind == KindEach {
			d.checkOver(i, written)
		}
		if len(edges) > start && consumer != nil {
			d.checkShared(&edges[len(edges)-1], &edge, written, consumer)
		}
		edges = append(edges, edge)
	}
	return edges
}

func (d *draft) linkLiteral(edge *Edge, n document.Node, consumer *Port) {
	if edge.Literal = n.Value; n.Missing() {
		edge.Literal = value.Null() // readWith has refused it
		return
	}
	if consumer != nil {
		item := *consumer
		item.Many, item.passed = consumer.Splices(n.Value), nil
		d.literal(n, &item)
	}
}

// Splices reports whether v, coming from a select or a literal, stands for
// several items of a many port. Only a json port can take a list as one item.
func (p *Port) Splices(v value.Value) bool {
	return p.Many && p.Type != JSON && v.Kind() == value.KindList
}

// linkSource reports whether the edge has a producer.
func (d *draft) linkSource(edge *Edge, written *writtenEdge, consumer *Port) bool {
	n := written.node
	var producer *Port
	if edge.From, producer = d.output(written.from, ManifestInvalid); edge.From.Cell < 0 {
		return false
	}
	guard, when, selector := n.Get("guard"), n.Get("when"), n.Get("select")
	if edge.OnFail = d.OneOf(n.Get("on"), "fail") != ""; edge.OnFail {
		d.Cells[edge.From.Cell].Caught, producer = true, &failureRecord
		if !guard.Missing() || !when.Missing() {
			d.refuse(GuardInvalid, n.Problem("a fail edge takes no guard, since a failure that did not pass would be lost").
				WithHint("guard the edges that leave the handler"))
		}
	}
	if producer == nil {
		return true
	}
	switch {
	case !when.Missing():
		edge.Guard = d.when(when, producer)
	case guard.Value.Kind() == value.KindText:
		d.Add(guard.Problem("expected an object, got %s", guard.Value.Excerpt()).WithHint("write {equals: LABEL} or {when: CEL}"))
	case d.Object(guard, "equals", "field", "when"):
		edge.Guard = d.guard(guard, producer)
	}
	switch {
	case !selector.Missing():
		want := expr.Any
		if consumer != nil && !consumer.Many {
			want = consumer.exprType()
		}
		edge.selector = d.edgeProgram(selector, producer, want, ExprInvalid)
	case consumer != nil:
		written.delivers = producer
		if hint := producer.cannotFeed(consumer); hint != "" {
			source := written.from.String()
			if producer.Type == JSON && d.Cells[edge.From.Cell].Kind == KindExpr {
				hint = "say what " + written.from.cell + " gives, as in output: " + string(consumer.Type)
			}
			if edge.OnFail {
				source, hint = "the failure of "+written.from.cell, `make the input json, or add the select "value.message"`
			}
			d.refuse(TypeMismatch, n.Problem("%s is %s, but %s takes %s", source, producer.TypeName(), written.to, consumer.TypeName()).WithHint(hint))
		}
	}
	return true
}

// checkOver refuses an edge that can bring no list to the input that an each goes over.
func (d *draft) checkOver(i int32, edge *writtenEdge) {
	if from := edge.delivers; from != nil && from.Type != JSON && !from.Many && edge.to.port == d.written[i].node.Get("over").Value.TextOrEmpty() {
		d.refuse(TypeMismatch, edge.node.Problem("%s is %s, but %s goes over a list", edge.from, from.TypeName(), d.Cells[i].ID).
			WithHint(`make it json, or add a select such as "value.split(',')"`))
	}
}

// checkShared checks an edge against the one before it, if both feed one port.
func (d *draft) checkShared(before, edge *Edge, written *writtenEdge, consumer *Port) {
	switch {
	case before.Port != edge.Port:
	case !consumer.Many:
		d.refuse(ManifestInvalid, written.node.Problem("%s already has an edge", written.to).
			WithHint("make the input many, or join the branches with coalesce.v1"))
	case before.OnFail != edge.OnFail:
		d.refuse(ManifestInvalid, written.node.Problem("%s has both normal and fail edges", written.to).
			WithHint("give the failures an input of their own"))
	}
}

func (d *draft) linkAfter(i int32) {
	after := d.written[i].node.Get("after")
	if !d.List(after) {
		return
	}
	for _, n := range after.Items() {
		if before, found := d.cellNamed(d.name(n), n, ManifestInvalid); found {
			d.Cells[i].After = append(d.Cells[i].After, before)
		}
	}
	if after.Value.Len() == 0 {
		d.written[i].set("after", value.Value{})
	}
}

// noteUnwired sets NeedsDelivery, and warns of a cell that can only be skipped.
func (d *draft) noteUnwired(i int32) {
	cell := &d.Cells[i]
	var unwired []string
	for p := range cell.Inputs {
		port := &cell.Inputs[p]
		wired := slices.ContainsFunc(cell.Edges, func(e Edge) bool { return e.Port == int32(p) })
		// A tool's author chose its optional inputs, so the manifest may wire none.
		dispensable := !port.Default.IsZero() || port.Optional && cell.Kind == KindTool
		cell.NeedsDelivery = cell.NeedsDelivery || wired || !dispensable
		if !wired && (port.Required() || len(cell.Edges) == 0 && !dispensable) {
			unwired = append(unwired, port.Name)
		}
	}
	if len(unwired) > 0 {
		d.doubt(d.written[i].node.
			Problem("%s will always be skipped: nothing is wired to %s", cell.ID, strings.Join(unwired, " or ")).
			WithHint("wire it with an edge or with, or give the input a default"))
	}
}

func (d *draft) linkBindings(written []writtenBinding, areInputs bool) []Binding {
	bindings := make([]Binding, 0, len(written))
	for _, binding := range written {
		end, port := d.output(binding.end, InterfaceMismatch)
		switch {
		case port == nil:
			// Either a problem is noted or the manifest is only being sealed,
			// and then its parent needs no more than the name.
			if end.Cell >= 0 && d.onlySealing {
				cell := &d.Cells[end.Cell]
				cell.Outputs = append(slices.Clone(cell.Outputs), Port{Name: binding.end.port})
				bindings = append(bindings, Binding{binding.name, End{end.Cell, int32(len(cell.Outputs) - 1)}})
			}
		case areInputs && d.Cells[end.Cell].Kind != KindInput:
			d.refuse(InterfaceMismatch, binding.end.node.Problem("%s is not a port of an input cell", binding.end))
		case areInputs && slices.ContainsFunc(bindings, func(b Binding) bool { return b.End == end }):
			d.refuse(InterfaceMismatch, binding.end.node.Problem("%s already has a name in the interface", binding.end))
		default:
			bindings = append(bindings, Binding{binding.name, end})
		}
	}
	return bindings
}
