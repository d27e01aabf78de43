// Package diagram draws organisms and runs as SVG.
//
// A diagram is a tree of sheets. A sheet is a few boxes and the links between
// them, and a box may fold another sheet: a cell's child, a round, an item, or a
// stretch of cells that would be too many to take in. Each sheet is laid out by
// itself, and only when it is drawn. So the cost of a drawing follows what is
// unfolded, and not the size of the run.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// The most boxes on one sheet.
const (
	mostCells       = 120  // of a whole organism
	mostCellsInFile = 1000 // where nobody can unfold a stretch
	mostParts       = 15   // rounds, items and stretches, and the cells of a stretch
)

// mostCrossings bounds how many rows the links of a sheet cross in all. The
// time of a layout grows faster than that number.
const mostCrossings = 2500

// Facts are what a page knows of a cell besides its place in the graph.
type Facts struct {
	Status   receipt.Status // in place of the node's, unless it is empty
	Aside    string         // a word or two, such as a duration
	Flag     Flag
	From, To int // the steps of a replay at which it starts and settles; 0 if it does not
}

// A Flag draws the eye to a cell, and to each box that folds it.
type Flag int

// The flags, from the least urgent.
const (
	Differs Flag = iota + 1
	FirstToDiffer
)

func (f Flag) String() string { return [...]string{"", "differs", "first difference"}[f] }

// Diagram is a graph cut into sheets. It is safe for concurrent use.
type Diagram struct {
	title     string
	root      *box
	boxes     map[string]*box // by key
	about     func(path string) Facts
	mostCells int
	isRun     bool
}

type box struct {
	// Key is a cell's, round's or item's path, or for a stretch that of the box
	// around it and ":FIRST-LAST".
	Key           string
	Kind          string
	Title, Detail string
	IsCell        bool
	Facts

	isInRun  bool
	parent   *box
	inside   *sheet
	uncaught bool // it failed, and nothing beside it catches that
	failures int  // among the cells that it stands for
}

type sheet struct {
	boxes []*box
	links []*link
}

// A link stands for all the edges from one box to another.
type link struct {
	from, to int
	edges    []*view.Edge
	reached  bool // in a run: the consumer of some edge was taken up
	isSparse bool // it stands for the edges of whole stretches, and so has no label
}

// New cuts a graph into sheets. about may be nil.
func New(g *view.Graph, about func(path string) Facts) *Diagram { return build(g, about, mostCells) }

func build(g *view.Graph, about func(string) Facts, mostCells int) *Diagram {
	d := &Diagram{title: g.Title, root: &box{}, boxes: map[string]*box{}, about: about, mostCells: mostCells}
	d.isRun = slices.ContainsFunc(g.Nodes, func(n view.Node) bool { return n.Status != "" })
	d.boxes[""] = d.root
	d.fillWithCells(d.root, g)
	return d
}

// Trail returns the keys of the boxes that fold a cell, from the outside in.
func (d *Diagram) Trail(path string) (keys []string) {
	for b := d.boxes[path]; b != nil && b.parent != nil && b.parent != d.root; b = b.parent {
		keys = append(keys, b.parent.Key)
	}
	slices.Reverse(keys)
	return keys
}

func (d *Diagram) fillWithCells(outer *box, g *view.Graph) {
	prefix := strings.TrimPrefix(outer.Key+"/", "/")
	boxes := make([]*box, len(g.Nodes))
	for i := range g.Nodes {
		boxes[i] = d.cellBox(prefix+g.Nodes[i].ID, &g.Nodes[i])
	}
	row := series{owner: outer.Key, noun: "cell", boxes: boxes, nodes: g.Nodes}
	if len(boxes) <= d.mostCells {
		if whole := row.sheet(0, len(boxes), 1, boxes); whole.crossings() <= mostCrossings {
			outer.fold(whole)
			return
		}
	}
	outer.fold(d.divide(row, 0, len(boxes)))
}

func (d *Diagram) cellBox(path string, node *view.Node) *box {
	b := &box{Key: path, Kind: string(node.Kind), Title: node.ID, Detail: string(node.Kind), IsCell: true, isInRun: d.isRun}
	if d.boxes[path] = b; d.about != nil {
		b.Facts = d.about(path)
	}
	if b.Status = cmp.Or(b.Status, node.Status); b.Status == receipt.StatusFailed {
		b.uncaught, b.failures = !node.Caught, 1
	}
	detail := node.Detail
	noun, isSeries := partsOf(node.Kind)
	switch {
	case len(node.Inside) == 0:
	case d.isRun && isSeries:
		row := series{owner: path, noun: noun}
		for _, frame := range node.Inside {
			row.boxes = append(row.boxes, d.frameBox(noun, frame))
		}
		b.fold(d.divide(row, 0, len(row.boxes)))
		detail = tally(row.boxes, noun)
	default:
		d.fillWithCells(b, node.Inside[0])
	}
	if detail != "" {
		b.Detail += " · " + detail
	}
	return b
}

func partsOf(kind organism.Kind) (noun string, ok bool) {
	if kind == organism.KindRepeat {
		return "round", true
	}
	return "item", kind == organism.KindEach
}

// frameBox returns the box of a round or item. The title of its frame is its path.
func (d *Diagram) frameBox(noun string, frame *view.Graph) *box {
	b := &box{Key: frame.Title, Kind: noun, Title: frame.Title[strings.LastIndexByte(frame.Title, '/')+1:], Detail: noun, isInRun: true}
	d.boxes[b.Key] = b
	d.fillWithCells(b, frame)
	b.sumUp(b.inside.boxes)
	if b.failures = 0; b.uncaught {
		b.failures = 1
	}
	return b
}

func (b *box) fold(s *sheet) {
	b.inside = s
	for _, inner := range s.boxes {
		inner.parent, b.Flag = b, max(b.Flag, inner.Flag)
	}
}

// sumUp gives a box that is no cell the state of those that it stands for.
func (b *box) sumUp(parts []*box) {
	urgency := []receipt.Status{
		"", receipt.StatusSkipped, receipt.StatusCommitted, receipt.StatusCancelled,
		view.StatusQueued, receipt.StatusWaiting, view.StatusRunning, receipt.StatusFailed,
	}
	unsettled := false
	for _, part := range parts {
		status := part.Status
		if status == receipt.StatusFailed && !part.uncaught {
			status = receipt.StatusCommitted
		}
		if slices.Index(urgency, status) > slices.Index(urgency, b.Status) {
			b.Status = status
		}
		if part.From > 0 {
			b.From, b.To = min(cmp.Or(b.From, part.From), part.From), max(b.To, part.To)
			unsettled = unsettled || part.To == 0
		}
		b.uncaught = b.uncaught || part.uncaught
	}
	if unsettled {
		b.To = 0
	}
}

// tally counts boxes, and the failures among them.
func tally(boxes []*box, noun string) string {
	text, failures := humanize.Comma(int64(len(boxes)))+" "+english.PluralWord(len(boxes), noun, ""), 0
	for _, b := range boxes {
		failures += b.failures
	}
	if failures > 0 {
		text += ", " + humanize.Comma(int64(failures)) + " failed"
	}
	return text
}

// A series is the cells of a frame in declared order, or a cell's rounds or items.
type series struct {
	owner string
	noun  string
	boxes []*box
	nodes []view.Node // if they are cells
}

// divide returns a sheet for a part of a series, in stretches of a power of ten.
// Declared order is topological, so the links between stretches form no cycle.
func (d *Diagram) divide(row series, from, to int) *sheet {
	if to-from <= mostParts {
		return row.sheet(from, to, 1, row.boxes[from:to])
	}
	size := 10
	for (to-from+size-1)/size > mostParts {
		size *= 10
	}
	var stretches []*box
	for first := from; first < to; first += size {
		parts := row.boxes[first:min(first+size, to)]
		last := len(parts) - 1
		if last == 0 {
			stretches = append(stretches, parts[0])
			continue
		}
		b := &box{
			Key: fmt.Sprintf("%s:%d-%d", row.owner, first, first+last), Kind: "stretch", isInRun: d.isRun,
			Title: clip(parts[0].Title, 12) + " … " + clip(parts[last].Title, 12), Detail: tally(parts, row.noun),
		}
		d.boxes[b.Key], stretches = b, append(stretches, b)
		b.fold(d.divide(row, first, first+len(parts)))
		b.sumUp(parts)
	}
	return row.sheet(from, to, size, stretches)
}

// sheet links boxes that each stand for size members of a part of the series.
func (row series) sheet(from, to, size int, boxes []*box) *sheet {
	s := &sheet{boxes: boxes}
	if row.noun == "round" {
		for i := 1; i < len(boxes); i++ {
			s.links = append(s.links, &link{from: i - 1, to: i, reached: true})
		}
	}
	if row.nodes == nil {
		return s
	}
	known := map[[2]int]*link{}
	for i := from; i < to; i++ {
		for e := range row.nodes[i].Edges {
			edge := &row.nodes[i].Edges[e]
			ends := [2]int{(edge.Producer - from) / size, (i - from) / size}
			if edge.Cell == "" || edge.Producer < from || ends[0] == ends[1] {
				continue
			}
			l := known[ends]
			if l == nil {
				l = &link{from: ends[0], to: ends[1], isSparse: size > 1}
				known[ends], s.links = l, append(s.links, l)
			}
			l.edges, l.reached = append(l.edges, edge), l.reached || row.nodes[i].Status != ""
		}
	}
	return s
}

// crossings estimates how many rows the links cross. They are in the order of
// their consumers.
func (s *sheet) crossings() (total int) {
	depth := make([]int, len(s.boxes))
	for _, l := range s.links {
		depth[l.to] = max(depth[l.to], depth[l.from]+1)
	}
	for _, l := range s.links {
		total += depth[l.to] - depth[l.from]
	}
	return total
}

// levels returns the boxes that fold a sheet, outermost first, for as long as
// their sheets and the root's hold no more than most boxes in all.
func (d *Diagram) levels(most int) (found []*box, all bool) {
	most -= len(d.root.inside.boxes)
	for queue := slices.Clone(d.root.inside.boxes); len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; b.inside != nil {
			if most -= len(b.inside.boxes); most < 0 {
				return found, false
			}
			found, queue = append(found, b), append(queue, b.inside.boxes...)
		}
	}
	return found, true
}
