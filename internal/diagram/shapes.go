package diagram

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

func number(name string, n int) g.Node { return g.Attr(name, strconv.Itoa(n)) }
func at(x, y int) g.Node               { return g.Attr("transform", "translate("+pair(x, y)+")") }
func tip(text string) g.Node           { return g.El("title", g.Text(clipLines(text))) }

func clipLines(text string) string {
	const mostLines, mostColumns = 12, 300
	lines := strings.Split(text, "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "…")
	}
	for i := range lines {
		lines[i] = clip(lines[i], mostColumns)
	}
	return strings.Join(lines, "\n")
}

func classes(names ...string) g.Node {
	return h.Class(strings.Join(strings.Fields(strings.Join(names, " ")), " "))
}

// steps says between which steps of a replay a shape is under way.
func steps(from, to int) g.Node {
	return g.Group{g.If(from > 0, number("data-from", from)), g.If(to > 0, number("data-to", to))}
}

func (p *plan) draw() g.Node {
	return g.El("g", h.Class("sheet"), number("data-width", p.Width), number("data-height", p.Height),
		g.Map(p.Links, route.draw), g.Map(p.Links, route.drawLabel), g.Map(p.Boxes, placed.draw))
}

func (r route) attributes(class string) g.Node {
	// An edge delivers when its consumer is taken up.
	return g.Group{classes(class, r.State), steps(r.To.From, r.To.From)}
}

func (r route) draw() g.Node {
	return g.El("g", r.attributes("link"), h.Data("ends", r.From.Key+" "+r.To.Key), g.If(r.Tip != "", tip(r.Tip)),
		g.El("path", h.Class("line"), g.Attr("d", r.Path)), g.El("path", h.Class("arrow"), g.Attr("d", r.Head)))
}

func (r route) drawLabel() g.Node {
	if r.Label == "" {
		return nil
	}
	return g.El("g", r.attributes("label"), g.Attr("transform", "translate("+r.LabelAt+")"), tip(r.Tip),
		g.El("rect", number("x", -r.LabelWidth/2), number("y", -labelHeight/2), number("width", r.LabelWidth), number("height", labelHeight), number("rx", labelHeight/2)),
		g.El("text", number("y", 4), g.Text(r.Label)))
}

func (b placed) draw() g.Node {
	state := string(b.Status)
	if b.isInRun {
		state = cmp.Or(state, "unreached")
	}
	said := strings.Join(strings.Fields(strings.Join([]string{b.Title + ":", b.Detail, state, b.Aside, b.Flag.String()}, " ")), " ")
	var inside g.Node
	if b.Unfolded != nil {
		inside = g.El("g", at((b.Width-b.Unfolded.Width)/2, boxHeight), b.Unfolded.draw())
	}
	return g.El("g", classes("box", "kind-"+b.Kind, state, when(b.Unfolded != nil, "unfolded"), when(b.IsCell, "cell")),
		h.Data("box", b.Key), at(b.X, b.Y), steps(b.From, b.To),
		g.El("rect", h.Class("body"), number("width", b.Width), number("height", b.Height), number("rx", 9)),
		g.El("g", h.Class("head"), h.Role("button"), h.TabIndex("-1"),
			g.If(b.inside != nil, h.Aria("expanded", strconv.FormatBool(b.Unfolded != nil))), tip(said),
			g.El("rect", h.Class("face"), number("width", b.Width), number("height", boxHeight), number("rx", 9)),
			b.drawGlyph(),
			g.El("text", h.Class("name"), number("x", 38), number("y", 22), g.Text(b.shownTitle())),
			g.El("text", h.Class("about"), number("x", 38), number("y", 39), g.Text(b.shownDetail())),
			g.If(b.isInRun, b.drawState()),
			g.If(b.Flag != 0, b.drawFlag())),
		inside)
}

func when(condition bool, class string) string {
	if condition {
		return class
	}
	return ""
}

func (b placed) drawGlyph() g.Node {
	if b.inside == nil {
		return g.El("path", h.Class("glyph"), at(12, 18), g.Attr("d", glyphOf(organism.Kind(b.Kind))))
	}
	return g.El("g", h.Class("fold"), at(20, 26),
		g.El("rect", number("x", -11), number("y", -11), number("width", 22), number("height", 22), number("rx", 6)),
		g.El("path", h.Class("glyph plus"), g.Attr("d", "M0-4v8")), g.El("path", h.Class("glyph"), g.Attr("d", "M-4 0h8")))
}

// glyphOf returns a path in a square of 16.
func glyphOf(kind organism.Kind) string {
	switch kind {
	case organism.KindAgent, organism.KindClassifier:
		return "M8 1.5 9.8 6.2 14.5 8 9.8 9.8 8 14.5 6.2 9.8 1.5 8 6.2 6.2z"
	case organism.KindGate:
		return "M8 2a2.8 2.8 0 1 0 .01 0M2.5 14c.5-5 10.5-5 11 0"
	case organism.KindTool:
		return "M5.5 1.5v3M10.5 1.5v3M3.5 4.5h9V7a4.5 4.5 0 0 1-9 0zM8 11.5v3"
	case organism.KindInput, organism.KindConst:
		return "M8 2v8M5 7l3 3 3-3M2.5 10.5v3h11v-3"
	case organism.KindStore, organism.KindLoad, organism.KindSlot:
		return "M2.5 3h11v4h-11zM2.5 9h11v4h-11z"
	case organism.KindFn, organism.KindExpr:
		return "M12 2.5C6 1 10 15 4 13.5M5 7h6"
	}
	return "M2.5 2.5h11v11h-11zM6 6h4v4H6z"
}

// drawState gives each status a shape, so that colour is never alone in saying it.
func (b placed) drawState() g.Node {
	var mark string
	switch b.Status {
	case receipt.StatusCommitted:
		mark = "M-3 0l2 2.5 4-5"
	case receipt.StatusFailed:
		mark = "M-2.5-2.5l5 5m0-5-5 5"
	case receipt.StatusWaiting:
		mark = "M-2-2.5v5m4-5v5"
	case receipt.StatusSkipped:
		mark = "M-3 0h6"
	case receipt.StatusCancelled:
		mark = "M-5 5 5-5"
	case view.StatusQueued:
		mark = "M0-3.5V0l2.5 1.5"
	}
	return g.El("g", h.Class("state"), at(b.Width-19, 18),
		g.El("circle", number("r", 7)), g.If(mark != "", g.El("path", g.Attr("d", mark))),
		g.If(b.Aside != "", g.El("text", number("x", 8), number("y", 21), g.Text(b.Aside))))
}

func (b placed) drawFlag() g.Node {
	text := b.Flag.String()
	return g.El("g", classes("flag", when(b.Flag == FirstToDiffer, "first")), at(10, -8),
		g.El("rect", number("width", 6*len(text)+12), number("height", 16), number("rx", 8)),
		g.El("text", number("x", 3*len(text)+6), g.Attr("y", "11.5"), g.Text(text)))
}
