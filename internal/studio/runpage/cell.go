package runpage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// from marks what a replay does not have before some step.
func from(step int) g.Node {
	return g.If(step > 0, g.Group{h.Data("from", strconv.Itoa(step)), h.Data("to", strconv.Itoa(step))})
}

// cellPanel tells all about one cell. It has a node if the run replays, and a
// record if it was taken up.
func (r *Run) cellPanel(m medium, path string) g.Node {
	node, cell := r.nodes[path], r.view.Cell(path)
	var trail []string
	if node != nil {
		trail = r.diagram().Trail(path)
	}
	var content g.Node
	switch {
	case cell != nil:
		content = r.record(m, cell, node)
	case node != nil:
		content = g.Group{ui.Notice(ui.Plain, g.Text(r.whyUnreached(path, node))), section("Fed by", r.edges(path, node))}
	default:
		content = h.P(h.Class("muted"), g.Text("This run has no such cell."))
	}
	name := strings.TrimPrefix(path, prefixOf(path))
	return h.Div(h.Class("details"), h.Data("cell", path), h.Data("trail", strings.Join(trail, " ")),
		h.Header(
			h.Div(h.Class("grow"),
				g.If(name != path, h.Div(h.Class("muted mono"), r.pathLinks(prefixOf(path)))),
				h.Div(h.Class("row"), h.H2(h.Class("mono"), ui.Text(shortened(name, 300))), r.labels(cell, node))),
			h.A(h.Class("icon-button"), h.Href(cellURL("")), h.Aria("label", "Close"), ui.Key("Escape"), ui.Icon("x"))),
		content)
}

func (r *Run) pathLinks(prefix string) (links g.Group) {
	for outer := range receipt.Enclosing(shortened(prefix, 4<<10)) {
		if name := strings.TrimPrefix(outer, prefixOf(outer)); r.view.Cell(outer) != nil {
			links = append(links, cellLink(outer, name), g.Text("/"))
		} else if outer != "" {
			links = append(links, ui.Text(name+"/"))
		}
	}
	return links
}

func (r *Run) labels(cell *view.Cell, node *view.Node) (labels g.Group) {
	if node != nil {
		labels = append(labels, ui.Tag(string(node.Kind)))
	}
	if cell != nil {
		return append(labels, h.Span(from(r.playback.Of(cell).To), ui.Status(r.statusOf(cell))),
			h.Span(h.Class("meanwhile muted small"), g.Text("not settled at this step")))
	}
	return append(labels, g.If(node != nil, ui.Status("not reached")))
}

func (r *Run) record(m medium, cell *view.Cell, node *view.Node) g.Node {
	course, whole := r.playback.Of(cell), cell
	if m.isServed {
		whole = r.inFull(cell)
	}
	var about, edges g.Group
	if node != nil {
		about, edges = g.Group{g.If(node.Detail != "", ui.Code(shortened(node.Detail, 4<<10)))}, r.edges(cell.Path, node)
	}
	const mostCalls = 2000
	open := openAtFirst(cell)
	return g.Group{
		h.Div(h.Class("stack"), from(course.To), r.cellFacts(cell), r.why(m, cell, node)),
		about,
		g.If(whole.Abridged, ui.Notice(ui.Plain, g.Text("This file leaves out the cell's large values. "),
			h.Code(ui.Text("morphogen show "+r.name()+" "+cell.Path)), g.Text(" prints them."))),
		section("Outputs", m.entries("", whole.Outputs), from(course.To)),
		section("Outputs, by digest", m.entries("", whole.OutputDigests)),
		section("In shadow", m.entries("", value.Object().With("would have committed", cell.ShadowOut)), from(course.To)),
		section("Inputs", m.entries("", whole.Inputs), from(course.From)),
		section("Requests", upTo(mostCalls, whole.Effects, func(e view.Effect) g.Node { return r.call(m, &e, e.ID == open) }), from(course.From)),
		section("Fed by", edges, from(course.From)),
		g.If(m.isServed && r.outcome() != store.Running && r.asksAnew(cell), ui.Form(ui.RunURL(r.Stored.ID)+"/redo", h.Class("redo"), ui.Hidden("cell", cell.Path),
			ui.Button(ui.Plain, "rotate-ccw", "Redo from here"),
			h.P(h.Class("muted small"), g.Text("A new run asks this cell again, writes included, and reuses each other answer that still fits.")))),
	}
}

// asksAnew reports whether a redo of the cell could go another way.
func (r *Run) asksAnew(cell *view.Cell) bool {
	return slices.ContainsFunc(r.Receipt.Effects, func(e receipt.Effect) bool {
		return e.Path == cell.Path || strings.HasPrefix(e.Path, cell.Path+"/")
	})
}

func (r *Run) cellFacts(cell *view.Cell) g.Node {
	course, spent := r.playback.Of(cell), r.spent[cell.Path]
	isTimed := r.hasTime(*course)
	return g.If(isTimed || cell.Work > 0, ui.Facts(
		g.If(isTimed, ui.Fact("Began at", ui.Duration(course.Start))),
		g.If(isTimed, ui.Fact("Time", ui.Duration(course.Took()))),
		g.If(spent.tokens > 0, ui.Fact("Tokens", ui.Number(spent.tokens))),
		g.If(spent.cost > 0, ui.Fact("Cost", ui.Dollars(spent.cost))),
		ui.Fact("Work units", ui.Number(cell.Work)),
	))
}

// why explains a cell that did not commit.
func (r *Run) why(m medium, cell *view.Cell, node *view.Node) g.Node {
	switch {
	case cell.Failure != nil:
		return ui.Notice(ui.Bad, failureText(cell.Failure), g.If(node != nil && node.Caught, g.Text("\nA fail edge leaves this cell.")))
	case cell.WhySkipped != "":
		return ui.Notice(ui.Plain, h.Strong(g.Text("Why it was skipped\n")), ui.Text(shortened(cell.WhySkipped, 4<<10)))
	case cell.Status == receipt.StatusCancelled:
		return ui.Notice(ui.Plain, g.Text("A failure elsewhere, or a spent budget, made its answer needless."))
	}
	if i := slices.IndexFunc(r.Waits, func(id receipt.EffectID) bool { return id.Path == cell.Path }); i >= 0 {
		return ui.Notice(ui.Warn, g.Text("It waits for a person. "), r.gateLink(m, r.Waits[i]))
	}
	if cell.Status == receipt.StatusWaiting && !r.IsLive {
		return ui.Notice(ui.Warn, g.Text("The run stopped before this cell had settled."))
	}
	return nil
}

func (r *Run) whyUnreached(path string, node *view.Node) string {
	for _, edge := range node.Edges {
		if edge.Cell == "" {
			continue
		}
		switch producer := r.nodes[prefixOf(path)+edge.Cell]; {
		case producer.Status == "":
			return fmt.Sprintf("It comes after %s, which was not reached.", edge.Cell)
		case producer.Status == receipt.StatusWaiting:
			return fmt.Sprintf("It comes after %s, which has not settled.", edge.Cell)
		case producer.Status == receipt.StatusCancelled:
			return fmt.Sprintf("It comes after %s, which was cancelled.", edge.Cell)
		case producer.Status == receipt.StatusFailed && !producer.Caught:
			return fmt.Sprintf("It comes after %s, which failed.", edge.Cell)
		}
	}
	return "The run ended before its turn."
}

func (r *Run) edges(path string, node *view.Node) g.Group {
	return upTo(mostRows, node.Edges, func(e view.Edge) g.Node {
		tone, icon, fate := ui.OK, "check", "delivered"
		switch {
		case node.Status == "":
			tone, icon, fate = ui.Plain, "circle", "not reached"
		case e.Held:
			tone, icon, fate = ui.Warn, "x", "did not pass its guard"
		case e.Dead:
			tone, icon, fate = ui.Plain, "minus", "nothing came"
		case e.From == "":
			tone, icon, fate = ui.Plain, "arrow-right", string(r.nodes[prefixOf(path)+e.Cell].Status)
		}
		var ends g.Node
		switch producer := prefixOf(path) + e.Cell; {
		case e.From == "":
			ends = g.Group{g.Text("after "), cellLink(producer, e.Cell)}
		case e.Cell == "":
			ends = ui.Text(e.To + " = " + e.From)
		default:
			ends = g.Group{ui.Text(e.To + " ← "), cellLink(producer, e.Cell+"."+e.From)}
		}
		return h.Div(h.Class("edge "+tone.Class()), ui.Icon(icon), h.Div(h.Class("grow"),
			h.Span(h.Class("mono"), ends), h.Span(h.Class("muted small"), g.Text(" "+fate)),
			g.If(e.Condition != "", h.Div(h.Class("mono muted"), ui.Text(shortened(e.Condition, 1<<10))))))
	})
}

// openAtFirst picks the request that says the most: a cell's last of a model or a person.
func openAtFirst(cell *view.Cell) receipt.EffectID {
	for _, e := range slices.Backward(cell.Effects) {
		if e.Kind.IsAgentCall() || cell.Kind != organism.KindAgent {
			return e.ID
		}
	}
	return receipt.EffectID{}
}
