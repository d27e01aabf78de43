package diagram

import (
	"cmp"
	_ "embed" // for the assets
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

var (
	//go:embed sheet.css
	sheetCSS string
	//go:embed graph.css
	graphCSS string
	//go:embed graph.js
	graphJS string
)

// Assets returns what a page needs to show a figure: its styles, and the
// element cell-graph, which pans, zooms and folds it.
func Assets() []ui.Asset {
	return []ui.Asset{{Name: "sheet.css", Text: sheetCSS}, {Name: "graph.css", Text: graphCSS}, {Name: "graph.js", Text: graphJS}}
}

// How many boxes are drawn at most.
const (
	mostInFile   = 3000  // unfolded
	mostInFigure = 12000 // folded, in a figure that is not partial
	mostAtFirst  = 12    // unfolded in a figure, before anyone asks
)

// SVG draws a graph as a file, unfolded as far as its size allows.
// It has the light theme's values, since few programs but browsers know CSS variables.
func SVG(graph *view.Graph) (string, error) {
	d := build(graph, nil, mostCellsInFile)
	unfolded := map[*box]bool{}
	boxes, _ := d.levels(mostInFile)
	for _, b := range boxes {
		unfolded[b] = true
	}
	p, err := d.layOut(d.root.inside, unfolded)
	if err != nil {
		return "", err
	}
	var file strings.Builder
	err = g.El("svg", g.Attr("xmlns", "http://www.w3.org/2000/svg"), g.Attr("font-family", "system-ui, sans-serif"),
		number("width", p.Width), number("height", p.Height), g.Attr("viewBox", fmt.Sprint("0 0 ", p.Width, " ", p.Height)),
		tip(cmp.Or(d.title, "Graph")), g.El("style", g.Raw(ui.InLightTheme(sheetCSS))),
		g.El("rect", g.Attr("width", "100%"), g.Attr("height", "100%"), g.Attr("fill", "#ffffff")), p.draw(),
	).Render(&file)
	return file.String() + "\n", err
}

// Figure says how a diagram is to stand in a page.
type Figure struct {
	ID string
	// Partial says that the page loads each [Diagram.Sheet] when it is unfolded.
	// Otherwise the figure holds them itself, up to a bound.
	Partial bool
	// Reveal lists cells that are to be unfolded at first.
	Reveal []string
}

// Figure draws the element cell-graph. If a page changes its content, the
// element keeps its pan, zoom and folds.
func (d *Diagram) Figure(f Figure) (g.Node, error) {
	open := keysOf(d.unfoldedAtFirst())
	for _, path := range f.Reveal {
		open = append(open, d.Trail(path)...)
	}
	held := append([]string{""}, open...)
	if !f.Partial {
		boxes, _ := d.levels(mostInFigure)
		held = append(held, keysOf(boxes)...)
	}
	slices.Sort(held)
	var sheets g.Group
	for _, key := range slices.Compact(held) {
		sheet, err := d.Sheet(key)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
	}
	control := func(action, label, glyph string) g.Node {
		return h.Button(h.Type("button"), h.Data("action", action), h.Title(label), h.Aria("label", label),
			g.El("svg", g.Attr("viewBox", "0 0 16 16"), h.Aria("hidden", "true"), g.El("path", g.Attr("d", glyph))))
	}
	return g.El("cell-graph", h.ID(f.ID), h.Data("open", strings.Join(open, " ")),
		h.Div(h.Class("sheets"), g.Attr("hidden"), sheets),
		h.Div(h.ID(f.ID+"-stage"), h.Class("stage"), h.Data("keep", ""),
			g.El("svg", h.Class("canvas"), h.Role("group"), h.Aria("label", "Graph of "+cmp.Or(d.title, "the organism")), g.El("g")),
			h.P(h.Class("trouble"), h.Role("status")),
			h.Div(h.Class("controls"),
				control("in", "Zoom in (+)", "M3 8h10M8 3v10"),
				control("out", "Zoom out (-)", "M3 8h10"),
				control("fit", "Fit (0)", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"))),
	), nil
}

// unfoldedAtFirst returns all boxes, the outermost or none, as there is room.
func (d *Diagram) unfoldedAtFirst() []*box {
	boxes, all := d.levels(mostAtFirst)
	outermost := slices.DeleteFunc(slices.Clone(d.root.inside.boxes), func(b *box) bool { return b.inside == nil })
	switch {
	case all:
		return boxes
	case len(boxes) >= len(outermost):
		return outermost
	}
	return nil
}

func keysOf(boxes []*box) []string {
	keys := make([]string, len(boxes))
	for i, b := range boxes {
		keys[i] = b.Key
	}
	return keys
}

// Keys lists the boxes that fold a sheet, from the outside in.
func (d *Diagram) Keys() []string {
	boxes, _ := d.levels(math.MaxInt)
	return keysOf(boxes)
}

// ErrNoSheet is the error for a key that folds nothing.
var ErrNoSheet = errors.New("the graph has no such part")

// Sheet draws what the box with a key folds.
func (d *Diagram) Sheet(key string) (g.Node, error) {
	b := d.boxes[key]
	if b == nil || b.inside == nil {
		return nil, ErrNoSheet
	}
	p, err := d.layOut(b.inside, nil)
	if err != nil {
		return nil, err
	}
	return g.El("svg", h.Data("sheet", key), p.draw()), nil
}
