package runpage

import (
	"embed"
	"net/url"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

//go:embed *.css *.js
var files embed.FS

// assets returns what a page needs to show a run, and a style sheet of its own.
func assets(style string) []ui.Asset {
	return append(diagram.Assets(), ui.Assets("runpage", files, "run.css", style, "run.js")...)
}

// Page returns the run's page, for the studio.
func (r *Run) Page() (ui.Page, error) {
	page, err := r.page(served)
	if !r.HasEnded() {
		page.Live = []ui.Topic{ui.StoreChanges}
	}
	if r.IsLive {
		page.Live = append(page.Live, ui.Seconds)
	}
	return page, err
}

func (r *Run) page(m medium) (ui.Page, error) {
	var reveal []string
	if failure := r.Receipt.Failure; failure != nil {
		reveal = append(reveal, failure.Path)
	}
	if len(r.Waits) > 0 {
		reveal = append(reveal, r.Waits[0].Path)
	}
	figure, err := r.figure("graph", r.diagram, reveal)
	var source string
	if m.isServed {
		source = ui.RunURL(r.Stored.ID) + "/part?key="
	}
	body := g.Group{
		ui.Header(r.heading(m)), h.Div(h.ID("notices"), h.Class("stack"), r.notices(m)),
		h.Div(h.ID("run"), h.Class("pane beside"), h.Data("source", source), h.Data("steps", strconv.Itoa(len(r.playback.Steps))),
			h.Section(h.Class("card board"), h.Aria("label", "Graph"),
				h.Div(h.ID("tools"), h.Class("tools"), finder(), g.If(r.graph != nil, edgeLegend())), figure, g.If(len(r.playback.Steps) > 0, slider())),
			h.Aside(h.Class("card side"), h.Aria("label", "Details"), inspector("inspector"), r.overview(m))),
		r.timeline(),
	}
	return ui.Page{Title: r.title(), Section: "/runs", Body: body, Assets: assets("timeline.css"), Wide: true}, err
}

func inspector(id string) g.Node {
	return h.Div(h.ID(id), h.Class("inspector"), h.Data("keep", ""), h.TabIndex("-1"))
}

// figure draws the graph, or lists the cells of a run that has none.
func (r *Run) figure(id string, d func() *diagram.Diagram, reveal []string) (g.Node, error) {
	if r.graph != nil {
		return d().Figure(diagram.Figure{ID: id, Partial: true, Reveal: reveal})
	}
	const most = 500
	return h.Div(h.Class("records"), h.P(h.Class("muted"), g.Text("Only a run that replays can be drawn. These are its records.")),
		upTo(most, r.view.Cells, cellRow)), nil
}

func cellRow(c *view.Cell) g.Node {
	return h.Div(h.Class("row"), mark(c.Status), cellLink(c.Path, c.Path))
}

func (r *Run) heading(m medium) ui.Heading {
	top := ui.Heading{Title: r.title(), Badge: r.badges(), Subtitle: r.subtitle(m), Actions: r.facts()}
	if !m.isServed {
		return top
	}
	address, outcome := ui.RunURL(r.Stored.ID), r.outcome()
	top.Crumbs = []ui.Link{{Title: "Runs", URL: "/runs"}}
	top.Actions = g.Group{
		top.Actions,
		h.Div(h.Class("row"), // so that they wrap as one
			ui.LinkButton(ui.Plain, "columns", "Compare", "/compare?"+url.Values{"a": {r.Stored.ID}}.Encode()),
			ui.LinkButton(ui.Plain, "download", "Save page", address+"/page.html")),
		g.If(!r.HasEnded() && !r.IsLive && (outcome != receipt.Waiting || len(r.Waits) == 0),
			ui.Form(address+"/resume", h.ID("resume"), ui.Button(ui.Accent, "play", "Resume"))),
	}
	return top
}

func (r *Run) badges() g.Node {
	verdict, why := ui.Badge(ui.OK, "shield-check", "verified"), "A replay of the recorded answers gave the same receipt, byte for byte."
	switch {
	case r.diverges():
		verdict, why = ui.Badge(ui.Bad, "circle-alert", "diverges"), "A replay of the recorded answers gave another receipt."
	case r.view.Unverified != nil:
		verdict, why = ui.Badge(ui.Warn, "triangle-alert", "not verified"), "This program cannot replay the run."
	case !r.HasEnded():
		verdict = ui.Badge(ui.Plain, "shield-check", "verified so far")
	}
	return g.Group{h.Span(h.Class("outcome"), ui.Status(r.outcome())), h.Span(h.Class("verdict"), h.Title(why), verdict)}
}

func (r *Run) subtitle(m medium) g.Node {
	if r.Stored.ID == "" {
		return nil
	}
	parts, parent := g.Group{h.Span(h.Class("mono"), ui.Text(r.Stored.ID)), g.Text(" · "), ui.Time(r.Stored.Started)}, r.Stored.Parent
	switch {
	case parent != "" && m.isServed:
		return append(parts, g.Text(" · a redo of "), h.A(h.Class("mono"), h.Href(ui.RunURL(parent)), ui.Text(parent)),
			g.Text(" · "), h.A(h.Href(ui.CompareURL(parent, r.Stored.ID)), g.Text("what changed")))
	case parent != "":
		return append(parts, g.Text(" · a redo of "), h.Span(h.Class("mono"), ui.Text(parent)))
	}
	return parts
}

func (r *Run) facts() g.Node {
	work, took := r.Receipt.Work, max(r.Stored.Elapsed, r.playback.Length)
	if !r.playback.Timed {
		took = r.Stored.Elapsed
	}
	digest := r.Receipt.Digest.String()
	return ui.Facts(
		g.If(took > 0, ui.Fact("Time", ui.Duration(took))),
		ui.Fact("Cells", ui.Number(len(r.view.Cells))),
		ui.Fact("Calls", h.Title("To models and gates"), ui.Number(work.AgentCalls)),
		g.If(work.Tokens > 0, ui.Fact("Tokens", ui.Number(work.Tokens))),
		g.If(work.Cost > 0, ui.Fact("Cost", ui.Dollars(work.Cost))),
		g.If(!r.IsLive, h.Div(h.Class("roomy"), h.Dt(g.Text("Receipt")),
			h.Dd(h.Span(h.Class("mono"), h.Title(digest), g.Text(strings.TrimPrefix(digest, "blake3:")[:12]))))),
	)
}

func (r *Run) notices(m medium) (notices g.Group) {
	if err := r.view.Unverified; err != nil {
		tone := ui.Warn
		if r.diverges() {
			tone = ui.Bad
		}
		notices = append(notices, ui.Notice(tone, h.Strong(g.Text("Shown as recorded, and not verified. ")), ui.Text(ui.Sentence(shortened(err.Error(), 4<<10)))))
	}
	if f := r.Receipt.Failure; f != nil {
		notices = append(notices, ui.Notice(ui.Bad, g.If(f.Path != "", g.Group{cellLink(f.Path, f.Path), g.Text(" failed: ")}), failureText(&f.Failure)))
	}
	const most = 3
	notices = append(notices, upTo(most, r.Waits, func(id receipt.EffectID) g.Node {
		return ui.Notice(ui.Warn, cellLink(id.Path, id.Path), g.Text(" waits for a person. "), r.gateLink(m, id))
	})...)
	if r.outcome() == store.Killed {
		notices = append(notices, ui.Notice(ui.Warn, g.Text("The process of this run died. Its answers so far are kept, and a resume goes on from them.")))
	}
	return notices
}

func (r *Run) gateLink(m medium, id receipt.EffectID) g.Node {
	return g.If(m.isServed, h.A(h.Class("answer"), h.Href(ui.GateURL(r.Stored.ID, id.String())), g.Text("Answer it"), ui.Icon("arrow-right")))
}

// overview is beside the graph until a cell is chosen.
func (r *Run) overview(m medium) g.Node {
	m.mostText = min(m.mostText, 16<<10) // it is sent with each change; the cells have these values whole
	var arguments []g.Node
	for cell, ports := range r.Receipt.Args.Members() {
		arguments = append(arguments, m.entries(cell+".", ports))
	}
	failed := slices.DeleteFunc(slices.Clone(r.view.Cells), func(c *view.Cell) bool { return c.Status != receipt.StatusFailed })
	return h.Div(h.ID("overview"), h.Class("details"),
		ui.Empty("workflow", "Choose a cell", h.P(g.Text("See what it was given, what it asked, and what came of it."))),
		section("Failed cells", upTo(mostRows/5, failed, cellRow)),
		section("Outputs", m.entries("", r.Receipt.Outputs)),
		section("Arguments", upTo(mostRows/5, arguments, func(n g.Node) g.Node { return n })),
		section("Spending", r.spendingTable()),
	)
}

func (r *Run) spendingTable() g.Group {
	spends := view.Spending(r.Receipt)
	if spends = spends[:min(len(spends)-1, mostRows)]; len(spends) == 0 { // without the total
		return nil
	}
	figure := h.Class("figure")
	return g.Group{h.Table(h.Class("table spending"),
		h.THead(h.Tr(h.Th(g.Text("Cell")), h.Th(figure, g.Text("Calls")), h.Th(figure, g.Text("Tokens")), h.Th(figure, g.Text("Cost")))),
		h.TBody(g.Map(spends, func(s view.Spend) g.Node {
			name := h.Span(h.Class("mono"), ui.Text(shortened(s.Cell, 300)))
			if r.view.Cell(s.Cell) != nil {
				name = cellLink(s.Cell, s.Cell)
			}
			return h.Tr(h.Td(name), h.Td(figure, ui.Number(s.Calls)), h.Td(figure, ui.Number(s.TokensIn+s.TokensOut)), h.Td(figure, ui.Dollars(s.Cost)))
		})))}
}

func finder() g.Node {
	return h.Div(h.ID("finder"), h.Class("finder"), h.Role("search"), h.Data("keep", ""), ui.Icon("search"),
		h.Input(h.Type("search"), h.AutoComplete("off"), h.Placeholder("Find a cell"), h.Aria("label", "Find a cell by its path or status"), ui.Key("/")),
		h.Div(h.Class("found"), h.Aria("live", "polite")))
}

func edgeLegend() g.Node {
	key := func(state, text string) g.Node {
		return h.Span(g.El("svg", h.Class("sheet"), h.Aria("hidden", "true"), g.El("g", h.Class(state), g.El("path", h.Class("line"), g.Attr("d", "M0 13h24")))), g.Text(text))
	}
	return h.Div(h.Class("legend"), key("delivered", "delivered"), key("dead", "nothing came"), h.Span(h.Span(h.Class("mono"), g.Text("×")), g.Text("guard not passed")))
}

func slider() g.Node {
	button := func(id, label, key string, icons ...string) g.Node {
		return h.Button(h.ID(id), h.Type("button"), h.Class("icon-button"), h.Aria("label", label), h.Title(label+" ("+key+")"), ui.Key(key), g.Map(icons, ui.Icon))
	}
	return h.Div(h.ID("replay"), h.Class("replay"), h.Data("keep", ""),
		button("play", "Replay the run", "p", "play", "circle-pause"), button("back", "Step back", "[", "chevron-left"), button("on", "Step on", "]", "chevron-right"),
		h.Input(h.Type("range"), h.Min("0"), h.Aria("label", "Step of the replay")),
		h.P(h.Class("caption")))
}
