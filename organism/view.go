package organism

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

var allInputs = value.Text("*")

// readView reads the part of a view that concerns the cell alone.
func (d *draft) readView(cell *Cell, n document.Node) {
	view := &cell.Model.View
	d.Object(n, "inputs", "cells", "graph", "note")
	d.text(n.Get("note"), maxNoteLength)
	view.Note = n.Get("note").Value

	if inputs := n.Get("inputs"); inputs.Missing() || inputs.Value.Equal(allInputs) {
		view.Inputs = indices(len(cell.Inputs))
	} else {
		view.Inputs = d.portList(inputs, 0, cell.Inputs, "the cell has no input")
	}
	if graph := n.Get("graph"); d.Bool(graph) && n.Get("cells").Missing() {
		d.refuse(ManifestInvalid, graph.Problem("the graph is that of view.cells, and there are none").WithHint("list some cells"))
	}
}

func (d *draft) portList(n document.Node, least int, ports []Port, lack string) []int {
	if d.names(n, least, maxPorts) == nil {
		return nil
	}
	var list []int
	for _, item := range n.Items() {
		if i := d.portNamed(item, ports, lack, ManifestInvalid); i >= 0 {
			list = append(list, i)
		}
	}
	slices.Sort(list)
	return list
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func normalView(view value.Value) value.Value {
	view = withoutFalse(withDefault(view, "inputs", allInputs), "graph")
	if cells := view.Get("cells"); !cells.IsZero() {
		view = view.With("cells", reshape.Parts(cells, func(entry value.Value) value.Value {
			if entry.Kind() == value.KindObject && entry.Get("ports").IsZero() {
				return entry.Get("cell")
			}
			return entry
		}))
	}
	return view
}

// resolveViews reads the part of each view that concerns other cells. The
// cells must be in declared order.
func (d *draft) resolveViews() {
	var sights []sight
	for i := range d.Cells {
		if d.Cells[i].Model == nil {
			continue
		}
		n, view := d.written[i].node.Get("view"), &d.Cells[i].Model.View
		cells := n.Get("cells")
		if !d.List(cells) || !d.atMost(cells, maxViewed, "cells in a view") {
			continue
		}
		if cells.Value.Len() == 0 {
			d.Add(cells.Problem("the list is empty"))
		}
		for _, entry := range cells.Items() {
			sights = d.addViewed(sights, int32(i), entry)
		}
		if shown, _ := n.Get("graph").Value.Bool(); shown {
			view.Graph = d.viewedGraph(int32(i))
		}
	}
	d.checkAncestry(sights)
}

func (d *draft) addViewed(sights []sight, viewer int32, entry document.Node) []sight {
	id := entry
	if entry.Value.Kind() != value.KindText {
		if !d.Object(entry, "cell", "ports") || !d.Require(entry, "cell") {
			return sights
		}
		id = entry.Get("cell")
	}
	i, found := d.cellNamed(d.Text(id), id, ManifestInvalid)
	if !found {
		return sights
	}
	view, viewed := &d.Cells[viewer].Model.View, &d.Cells[i]
	if view.shows(i) {
		d.refuse(ManifestInvalid, id.Problem("%q is listed twice", viewed.ID))
	}
	ports := indices(len(viewed.Outputs))
	if listed := entry.Get("ports"); !listed.Missing() && !d.written[i].opaque {
		ports = d.portList(listed, 1, viewed.Outputs, viewed.ID+" has no output")
	}
	view.Cells = append(view.Cells, ViewedCell{i, ports})
	return append(sights, sight{viewer, i, id})
}

func (v *View) shows(cell int32) bool {
	return slices.ContainsFunc(v.Cells, func(viewed ViewedCell) bool { return viewed.Cell == cell })
}

// viewedGraph lists the edges among the viewed cells and from them to the
// viewer, as they were written.
func (d *draft) viewedGraph(viewer int32) value.Value {
	view := &d.Cells[viewer].Model.View
	var shown []*writtenEdge
	for _, consumer := range append([]ViewedCell{{Cell: viewer}}, view.Cells...) {
		for _, edge := range d.written[consumer.Cell].edges {
			if from, ok := d.index[edge.from.cell]; ok && view.shows(from) {
				shown = append(shown, edge)
			}
		}
	}
	slices.SortFunc(shown, func(a, b *writtenEdge) int { return cmp.Compare(a.place, b.place) })
	edges := make([]value.Value, len(shown))
	for i, edge := range shown {
		edges[i] = edge.normal.With("on", value.Value{})
	}
	return value.Object(member("edges", value.List(edges...)))
}

// A sight is one cell in the view of another.
type sight struct {
	viewer, viewed int32
	node           document.Node
}

// checkAncestry refuses each sight of a cell that is not upstream. It follows
// 64 viewed cells at a time down the graph, as the bits of one word.
func (d *draft) checkAncestry(sights []sight) {
	if len(sights) == 0 {
		return
	}
	slices.SortStableFunc(sights, func(a, b sight) int { return cmp.Compare(a.viewed, b.viewed) })
	above := make([]uint64, len(d.Cells))
	for len(sights) > 0 {
		first, last, n := sights[0].viewed, int32(0), 0
		for ; n < len(sights) && sights[n].viewed < first+64; n++ {
			last = max(last, sights[n].viewer)
		}
		for i := first; i < last; i++ {
			reach := above[i] | 1<<(i-first) // a shift past the word gives 0
			for _, next := range d.Cells[i].Next {
				if next <= last {
					above[next] |= reach
				}
			}
		}
		for _, s := range sights[:n] {
			if above[s.viewer]&(1<<(s.viewed-first)) == 0 {
				d.refuse(ManifestInvalid, s.node.Problem("%q is not upstream of this cell, so it may not have run yet", d.Cells[s.viewed].ID).
					WithHint("add an edge from it, or list it in after"))
			}
		}
		clear(above[first:max(first, last+1)])
		sights = sights[n:]
	}
}
