package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// Graph is an organism, or one frame of a run, ready to be drawn.
type Graph struct {
	Title string `json:"title"`
	Nodes []Node `json:"nodes"`
}

// Node is one cell of a graph.
type Node struct {
	ID      string         `json:"id"`
	Kind    organism.Kind  `json:"kind"`
	Detail  string         `json:"detail,omitzero"`
	Status  receipt.Status `json:"status,omitzero"`
	Inputs  []Port         `json:"inputs"`
	Outputs []Port         `json:"outputs"`
	Edges   []Edge         `json:"edges"` // into the cell
	// Inside holds the cell's child or modules, or in a run each of its rounds or items.
	Inside []*Graph `json:"inside,omitzero"`

	Caught bool `json:"-"` // a fail edge leaves the cell
}

// Port is a port with its type spelt out.
type Port struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Edge is an edge, a literal or an after.
type Edge struct {
	Cell      string `json:"cell,omitzero"` // the producer; "" for a literal
	From      string `json:"from,omitzero"` // its port, or the literal's text; "" for an after
	To        string `json:"to,omitzero"`
	Condition string `json:"condition,omitzero"`
	Dead      bool   `json:"dead,omitzero"` // in a run: it delivered nothing

	Producer int    `json:"-"` // the index of Cell among the graph's nodes
	OnFail   bool   `json:"-"`
	Guard    string `json:"-"`
	Held     bool   `json:"-"` // in a run: a value came, and did not pass the guard
}

// GraphOf draws an organism. One that is embedded many times is drawn inside
// the first cell that embeds it, so that the drawing is no larger than the files.
func GraphOf(o *organism.Organism) *Graph { return graphOf(o, map[*organism.Organism]bool{}) }

func graphOf(o *organism.Organism, drawn map[*organism.Organism]bool) *Graph {
	g := flatGraph(o)
	for i := range o.Cells {
		for _, inner := range o.Cells[i].Embedded() {
			if !drawn[inner] {
				drawn[inner] = true
				g.Nodes[i].Inside = append(g.Nodes[i].Inside, graphOf(inner, drawn))
			}
		}
	}
	return g
}

// Graph draws a run that was verified: every frame, with what became of its
// cells and edges.
func (r *Run) Graph() *Graph {
	root := &Graph{Title: r.Receipt.Title()}
	nodes := map[string]*Node{}
	for _, c := range r.Cells {
		if prefix := c.prefix(); nodes[c.Path] == nil {
			frame := flatGraph(c.organism)
			for i := range frame.Nodes {
				nodes[prefix+frame.Nodes[i].ID] = &frame.Nodes[i]
			}
			if parent := r.parentOf(prefix); parent == nil {
				root = frame
			} else {
				frame.Title = strings.TrimSuffix(prefix, "/")
				nodes[parent.Path].Inside = append(nodes[parent.Path].Inside, frame)
			}
		}
		node := nodes[c.Path]
		node.Status = c.Status
		for e, delivered := range c.delivered {
			node.Edges[e].Dead = !delivered
			node.Edges[e].Held = !delivered && r.isHeld(c, &c.cell.Edges[e])
		}
	}
	return root
}

// isHeld reports whether a dead edge is so because of its guard.
func (r *Run) isHeld(c *Cell, edge *organism.Edge) bool {
	if edge.Guard == nil || !edge.Literal.IsZero() {
		return false
	}
	producer, port := r.byPath[c.prefix()+c.organism.Cells[edge.From.Cell].ID], c.organism.Port(edge.From).Name
	if edge.OnFail {
		return producer.Status == receipt.StatusFailed
	}
	return !producer.Outputs.Get(port).IsZero() || !producer.OutputDigests.Get(port).IsZero()
}

func flatGraph(o *organism.Organism) *Graph {
	g := &Graph{Title: organism.Title(o.Manifest.Value), Nodes: make([]Node, len(o.Cells))}
	for i := range o.Cells {
		cell := &o.Cells[i]
		node := Node{ID: cell.ID, Kind: cell.Kind, Detail: detail(cell), Inputs: ports(cell.Inputs), Outputs: ports(cell.Outputs), Caught: cell.Caught}
		for e := range cell.Edges {
			node.Edges = append(node.Edges, edgeOf(o, cell, &cell.Edges[e]))
		}
		for _, before := range cell.After {
			node.Edges = append(node.Edges, Edge{Cell: o.Cells[before].ID, Producer: int(before)})
		}
		g.Nodes[i] = node
	}
	return g
}

func ports(declared []organism.Port) []Port {
	spelt := make([]Port, len(declared))
	for i := range declared {
		spelt[i] = Port{declared[i].Name, Describe(&declared[i])}
	}
	return spelt
}

// Describe spells out a port's type, and what else its declaration says.
func Describe(port *organism.Port) string {
	text := port.TypeName()
	if port.Optional {
		text += ", optional"
	}
	if !port.Schema.IsZero() {
		text += ", with a schema"
	}
	if !port.Default.IsZero() {
		text += " = " + port.Default.Excerpt()
	}
	return text
}

func edgeOf(o *organism.Organism, consumer *organism.Cell, e *organism.Edge) Edge {
	edge := Edge{From: e.Literal.Excerpt(), To: consumer.Inputs[e.Port].Name, OnFail: e.OnFail}
	if e.Literal.IsZero() {
		edge.Cell, edge.From, edge.Producer = o.Cells[e.From.Cell].ID, o.Port(e.From).Name, int(e.From.Cell)
	}
	var conditions []string
	if e.OnFail {
		conditions = append(conditions, "on fail")
	}
	if e.Guard != nil {
		edge.Guard = Squeezed(e.Guard.String())
		conditions = append(conditions, "when "+edge.Guard)
	}
	if e.Select() != "" {
		conditions = append(conditions, "select "+Squeezed(e.Select()))
	}
	edge.Condition = strings.Join(conditions, ", ")
	return edge
}

// detail says what sets a cell apart from others of its kind.
func detail(cell *organism.Cell) string {
	switch {
	case cell.Fn != nil:
		return cmp.Or(cell.Fn.Name, Squeezed(cell.Fn.Description))
	case cell.Tool != nil:
		return cell.Tool.Name + ", " + string(cell.Tool.Effect)
	case cell.Slot != nil && cell.Slot.Write:
		return "write " + cell.Slot.Name
	case cell.Slot != nil:
		return "read " + cell.Slot.Name
	case cell.Kind == organism.KindRepeat:
		return fmt.Sprintf("up to %d rounds", cell.Child.MaxRounds)
	case cell.Kind == organism.KindEach:
		return fmt.Sprintf("up to %d items", cell.Child.MaxItems)
	case cell.Child != nil:
		return Squeezed(organism.Title(cell.Child.Organism.Manifest.Value))
	}
	return ""
}
