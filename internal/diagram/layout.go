package diagram

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"unicode"

	"github.com/d2lang/dagro"
	"golang.org/x/text/width"

	"github.com/morphogen-go/morphogen/internal/view"
)

// Sizes in pixels. graph.js knows boxHeight too.
const (
	boxHeight   = 52
	leastWidth  = 148
	padding     = 16 // around a sheet
	columnGap   = 24
	rowGap      = 44
	labelHeight = 20
)

// Text is not measured, so all of it is set in a monospace font or given room to spare.
const (
	titleEm  = 7.9
	detailEm = 6.1
	labelEm  = 6.7
)

// A plan is a sheet that has been laid out.
type plan struct {
	Width, Height int
	Boxes         []placed
	Links         []route
}

type placed struct {
	*box
	X, Y, Width, Height int // X and Y are of the top left corner
	Unfolded            *plan
}

type route struct {
	From, To   *box
	State      string
	Path, Head string
	Tip        string // what the edges carry, in full
	Label      string
	LabelAt    string
	LabelWidth int
}

// layOut places the boxes of a sheet. Those in unfolded grow to hold their own.
func (d *Diagram) layOut(s *sheet, unfolded map[*box]bool) (*plan, error) {
	p := &plan{Boxes: make([]placed, len(s.boxes))}
	for i, b := range s.boxes {
		at := placed{box: b, Width: b.width(), Height: boxHeight}
		if unfolded[b] {
			var err error
			if at.Unfolded, err = d.layOut(b.inside, unfolded); err != nil {
				return nil, err
			}
			at.Width, at.Height = max(at.Width, at.Unfolded.Width), boxHeight+at.Unfolded.Height
		}
		p.Boxes[i] = at
	}
	if len(s.links) == 0 {
		p.inGrid()
		return p, nil
	}
	for _, l := range s.links {
		p.Links = append(p.Links, d.routeOf(s, l))
	}
	return p, p.inLayers(s.links)
}

func (b *box) width() int {
	title := titleEm * float64(columns(b.shownTitle()))
	detail := detailEm * float64(columns(b.shownDetail()+b.Aside))
	const besideTitle, besideDetail = 74, 58 // the glyphs, and the gaps around them
	return max(leastWidth, besideTitle+int(title), besideDetail+int(detail)) &^ 1
}

func (b *box) shownTitle() string  { return clip(b.Title, 27) }
func (b *box) shownDetail() string { return clip(b.Detail, 28) }

// inGrid is for boxes that nothing links, which would otherwise make one long row.
func (p *plan) inGrid() {
	across, widest := max(int(math.Ceil(math.Sqrt(float64(len(p.Boxes))/2))), min(len(p.Boxes), 3), 1), 0
	for _, b := range p.Boxes {
		widest = max(widest, b.Width)
	}
	const gap = 14
	bottom := padding - gap
	for i, top := 0, 0; i < len(p.Boxes); i++ {
		if i%across == 0 {
			top = bottom + gap
		}
		b := &p.Boxes[i]
		b.X, b.Y, b.Width = padding+i%across*(widest+gap), top, widest
		bottom = max(bottom, top+b.Height)
	}
	p.Width, p.Height = 2*padding+across*(widest+gap)-gap, bottom+padding
}

func (p *plan) inLayers(links []*link) error {
	in := dagro.DefaultLayoutInput()
	in.NodeSep, in.EdgeSep, in.RankSep, in.MarginX, in.MarginY = columnGap, columnGap/2, rowGap, padding, padding
	for i, b := range p.Boxes {
		in.Nodes = append(in.Nodes, dagro.LayoutNode{ID: strconv.Itoa(i), Parent: -1, Width: float64(b.Width), Height: float64(b.Height)})
	}
	for i, l := range links {
		edge := dagro.NewLayoutEdge(l.from, l.to)
		if r := p.Links[i]; r.Label != "" {
			edge.Width, edge.Height, edge.LabelPos = float64(r.LabelWidth), 2*labelHeight, "c"
		}
		in.Edges = append(in.Edges, edge)
	}
	out, err := neatest(in)
	if err != nil {
		return fmt.Errorf("laying out the graph: %w", err)
	}
	if readsBackwards(out) {
		mirror(out)
	}
	p.follow(out, links)
	return nil
}

// neatest gives a small graph to Dagro with its edges in a few orders, since
// that decides whether some of them cross. It keeps the layout in which they go
// the least way sideways.
func neatest(in dagro.LayoutInput) (best *dagro.LayoutOutput, _ error) {
	const small, tries = 60, 6
	edges, least := in.Edges, math.Inf(1)
	order := make([]int, len(edges))
	for i := range order {
		order[i] = i
	}
	random := rand.New(rand.NewPCG(0, 0)) // the same each time
	for try := 0; try == 0 || try < tries && least > 0 && len(edges) <= small; try++ {
		in.Edges = make([]dagro.LayoutEdge, len(edges))
		for i, place := range order {
			in.Edges[place] = edges[i]
		}
		var out dagro.LayoutOutput
		if err := dagro.LayoutTyped(&in, &out); err != nil {
			return nil, err
		}
		routes, sideways := make([]dagro.EdgeLayout, len(edges)), 0.0
		for i, place := range order {
			routes[i] = out.Edges[place]
			for j, point := range routes[i].Points[1:] {
				sideways += math.Abs(point.X - routes[i].Points[j].X)
			}
		}
		if out.Edges = routes; sideways < least-1 {
			best, least = &out, sideways
		}
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	return best, nil
}

// readsBackwards reports whether declared order mostly runs from right to left.
func readsBackwards(out *dagro.LayoutOutput) bool {
	last, balance := map[float64]float64{}, 0 // the last X, by row
	for _, node := range out.Nodes {
		if x, seen := last[node.Y]; seen {
			balance += cmp.Compare(node.X, x)
		}
		last[node.Y] = node.X
	}
	return balance < 0
}

func mirror(out *dagro.LayoutOutput) {
	for i := range out.Nodes {
		out.Nodes[i].X = out.Width - out.Nodes[i].X
	}
	for i := range out.Edges {
		edge := &out.Edges[i]
		edge.X = out.Width - edge.X
		for j := range edge.Points {
			edge.Points[j].X = out.Width - edge.Points[j].X
		}
	}
}

// follow takes its places from a layout, and draws each link through its points.
func (p *plan) follow(out *dagro.LayoutOutput, links []*link) {
	// The boxes of a row come centred on one line. They are to share their top.
	rows, labelled := map[float64]int{}, map[float64]bool{} // by that line; a row's height
	for i, node := range out.Nodes {
		rows[node.Y] = max(rows[node.Y], p.Boxes[i].Height)
	}
	left, right := 0.0, out.Width // which takes no account of the links
	for i, edge := range out.Edges {
		labelled[edge.Y] = labelled[edge.Y] || p.Links[i].Label != ""
		for _, point := range edge.Points {
			left, right = min(left, point.X-padding), max(right, point.X+padding)
		}
	}
	p.Width, p.Height = int(right-left), int(out.Height)
	for i, node := range out.Nodes {
		b := &p.Boxes[i]
		b.X, b.Y = int(node.X-left)-b.Width/2, int(node.Y)-rows[node.Y]/2
	}
	for i, l := range links {
		from, to, r, edge := p.Boxes[l.from], p.Boxes[l.to], &p.Links[i], out.Edges[i]
		var pen pen
		pen.start(from.X+from.Width/2, from.Y+from.Height)
		pen.down(from.Y + rows[out.Nodes[l.from].Y] + clearance)
		for _, point := range edge.Points[1 : len(edge.Points)-1] {
			x, y := int(point.X-left), int(point.Y)
			if height, isRow := rows[point.Y]; isRow {
				pen.swing(x, y-height/2)
				pen.down(y - height/2 + height + clearance)
			} else if labelled[point.Y] {
				pen.swing(x, y)
			}
		}
		const headLength = 7
		pen.swing(to.X+to.Width/2, to.Y-headLength)
		r.Path, r.Head, r.LabelAt = pen.path.String(), "M"+pair(to.X+to.Width/2, to.Y)+"l-4 -7h8z", pair(int(edge.X-left), int(edge.Y))
	}
}

// clearance is how far below a row a link still goes straight down. That part
// stretches when graph.js unfolds a box of the row.
const clearance = 3

// A pen draws a path downwards. It writes points as "x,y", and nothing else with
// a comma, so that graph.js can move them.
type pen struct {
	path strings.Builder
	x, y int
}

func pair(x, y int) string { return strconv.Itoa(x) + "," + strconv.Itoa(y) }

func (p *pen) start(x, y int) { p.to("M", x, y) }
func (p *pen) down(y int)     { p.to("L", p.x, y) }

func (p *pen) swing(x, y int) {
	middle := (p.y + y) / 2
	p.to("C"+pair(p.x, middle)+" "+pair(x, middle)+" ", x, y)
}

func (p *pen) to(command string, x, y int) {
	p.path.WriteString(command + pair(x, y))
	p.x, p.y = x, y
}

func (d *Diagram) routeOf(s *sheet, l *link) route {
	r := route{From: s.boxes[l.from], To: s.boxes[l.to], State: d.stateOf(l)}
	if l.isSparse {
		r.Tip = fmt.Sprintf("%d edges", len(l.edges))
		return r
	}
	var tips []string
	for _, edge := range l.edges {
		tips = append(tips, edge.String())
		if label := labelOf(edge); label != "" && (r.Label == "" || edge.Held) {
			r.Label = label
		}
	}
	if r.State == "held" {
		r.Label = "× " + r.Label
	}
	r.Tip, r.LabelWidth = strings.Join(tips, "\n"), (int(labelEm*float64(columns(r.Label)))+16)&^1
	return r
}

func (d *Diagram) stateOf(l *link) string {
	switch {
	case !d.isRun:
		return ""
	case !l.reached:
		return "unreached"
	}
	delivered, dead := len(l.edges) == 0, false
	for _, edge := range l.edges {
		if edge.Held && !l.isSparse {
			return "held" // which is what a reader looks for, whatever else came
		}
		delivered, dead = delivered || !edge.Dead, dead || edge.Dead
	}
	if dead && !delivered {
		return "dead"
	}
	return "delivered"
}

func labelOf(edge *view.Edge) string {
	label := strings.TrimPrefix(strings.TrimPrefix(edge.Guard, "value == "), "value.")
	if edge.OnFail {
		label = strings.TrimSuffix("on fail, "+label, ", ")
	}
	return clip(label, 24)
}

// clip cuts a text to some columns, and blanks what XML cannot hold or nobody can see.
func clip(text string, most int) string {
	var clipped []rune
	used := 0
	for _, c := range text {
		if !unicode.IsPrint(c) {
			c = ' '
		}
		if used += columnsOf(c); used > most {
			return string(clipped[:len(clipped)-1]) + "…"
		}
		clipped = append(clipped, c)
	}
	return string(clipped)
}

func columns(text string) (n int) {
	for _, c := range text {
		n += columnsOf(c)
	}
	return n
}

func columnsOf(c rune) int {
	if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
