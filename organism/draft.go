package organism

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A draft is one manifest on its way to being an organism. Until order sorts
// them, its cells stand as they were written.
type draft struct {
	*load
	*Organism
	folder string // where its children's paths start, or ""

	written  []writtenCell // beside Cells
	edges    []*writtenEdge
	inputs   []writtenBinding
	outputs  []writtenBinding
	children []*Manifest
	refs     []string
}

type writtenCell struct {
	node     document.Node
	normal   value.Value
	edges    []*writtenEdge // into it, port by port
	programs []writtenProgram
	// opaque says that the cell's ports are not known, because of a problem
	// that is already noted. Nothing more is said about them.
	opaque bool
}

type writtenBinding struct {
	name string
	end  writtenEnd
}

// manifest checks, seals and compiles one manifest. It returns nil if any
// problem was noted in it or below it.
func (l *load) manifest(n document.Node, folder string) *Organism {
	before := len(l.Problems)
	if !l.Object(n, "$schema", "contract", "key", "name", "note", "budgets", "interface", "cells", "edges") {
		return nil
	}
	d := &draft{load: l, Organism: newOrganism(l.Registry), folder: folder}
	d.readHeader(n)
	cells, edges := n.Get("cells"), n.Get("edges")
	if cells.Value.Kind() == value.KindObject {
		d.Add(cells.Problem("expected a list, got an object").WithHint(`start each cell with "- id: NAME"`))
		return nil
	}
	if !d.Require(n, "cells") || !d.List(cells) || !d.atMost(cells, maxCells, "cells") || !d.atMost(edges, maxEdges, "edges") {
		return nil
	}
	d.readEdges(edges)
	d.readCells(cells)
	if len(d.edges) > maxEdges {
		d.Add(cells.Problem("%d edges are over the ceiling of %d", len(d.edges), maxEdges))
		return nil
	}
	sides := d.readInterface(n.Get("interface"))

	d.link()
	d.doubtPrompts()
	normal := d.normalForm(n.Value, sides)
	if d.order() {
		d.resolveViews()
		d.refuseImpossibleJoins()
	}
	if len(l.Problems) > before || d.hasRefusedChild() {
		return nil
	}
	d.Manifest = seal(normal, n.Value, d.children, d.refs)
	if same := l.loaded[d.Manifest.Digest.String()]; same != nil {
		return same
	}
	d.layOut()
	l.loaded[d.Manifest.Digest.String()] = d.Organism
	return d.Organism
}

// layOut works out, once, what every run of the organism would otherwise have to.
func (d *draft) layOut() {
	d.ByID = make([]int32, len(d.Cells))
	for i := range d.Cells {
		cell := &d.Cells[i]
		d.ByID[i], cell.FirstOutput = int32(i), int32(d.Ports)
		d.Ports += len(cell.Outputs)
		if cell.Model != nil {
			cell.Model.Request = cell.Model.requestForm()
		}
		if cell.Kind == KindInput {
			for port := range cell.Outputs {
				if d.arguments = append(d.arguments, End{int32(i), int32(port)}); cell.Outputs[port].Required() {
					d.requiredArguments++
				}
			}
		}
	}
	slices.SortFunc(d.ByID, func(a, b int32) int { return strings.Compare(d.Cells[a].ID, d.Cells[b].ID) })
	if !d.onlySealing {
		d.traceSlots()
	}
}

// hasRefusedChild covers a child whose problems were noted when another
// manifest embedded it.
func (d *draft) hasRefusedChild() bool {
	for i := range d.Cells {
		if slices.Contains(d.Cells[i].Embedded(), nil) {
			return true
		}
	}
	return false
}

func (d *draft) readHeader(n document.Node) {
	d.Text(n.Get("$schema"))
	d.OneOf(n.Get("contract"), Contract)
	d.text(n.Get("name"), maxTitleLength)
	d.text(n.Get("note"), maxNoteLength)
	if key := n.Get("key"); d.name(key) != "" {
		if id, ok := strings.CutPrefix(d.Text(key), "organism:"); !ok || !IsID(id) {
			d.Add(key.Problem("%s is not a key", key.Value.Excerpt()).WithHint(`write "organism:" and an id, or leave the key out`))
		}
	}
	d.Budgets = d.budgets(n.Get("budgets"), defaultBudgets)
}

// readInterface returns the normal form of the interface.
func (d *draft) readInterface(n document.Node) value.Value {
	if d.hasInterface = d.Object(n, "inputs", "outputs"); !d.hasInterface {
		return value.Value{}
	}
	side := func(n document.Node) (bindings []writtenBinding, normal value.Value) {
		var members []value.Member
		if d.named(n) {
			for name, entry := range n.Members() {
				if end, ok := d.readEnd(entry); ok {
					bindings = append(bindings, writtenBinding{name, end})
					members = append(members, member(name, end.normal()))
				}
			}
		}
		return bindings, value.Object(members...)
	}
	var inputs, outputs value.Value
	d.inputs, inputs = side(n.Get("inputs"))
	d.outputs, outputs = side(n.Get("outputs"))
	return value.Object(member("inputs", inputs), member("outputs", outputs))
}

// normalForm is the one spelling of a manifest, from which its digest is taken.
func (d *draft) normalForm(source, sides value.Value) value.Value {
	cells := make([]value.Value, len(d.written))
	for i := range d.written {
		cells[i] = d.written[i].normal
	}
	return value.Object(
		member("budgets", d.Budgets.normal()),
		member("cells", value.List(cells...)),
		member("contract", value.Text(Contract)),
		member("edges", d.normalEdges()),
		member("interface", sides),
		member("key", source.Get("key")),
		member("name", source.Get("name")),
		member("note", source.Get("note")))
}
