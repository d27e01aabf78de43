package draw

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func hasHeader(s *viewtree.Surface) bool { return s.Header && s.Chrome != "bare" }

// fills reports whether a place gives its panel a whole pane.
func fills(s *viewtree.Surface) bool { return s.Place == "tab" || s.Place == "canvas" }

func hasActionsInHeader(s *viewtree.Surface) bool {
	return len(s.Actions) > 0 && hasHeader(s) && (fills(s) || s.Place == "dock")
}

// Panel draws the morph's surface, or nothing if it has none.
func (m *Morph) Panel() g.Node {
	s := m.Tree.Surface
	if s == nil {
		return nil
	}
	title := cmp.Or(s.Title, m.Tree.Name)
	class := "m-panel m-place-" + s.Place + " m-chrome-" + cmp.Or(s.Chrome, "card") + when(fills(s), "m-fills") + when(s.Virtual, "m-virtual")
	return h.Section(h.ID(m.id("panel")), m.root(class), named(title), h.Data("own", "data-folded"),
		g.If(!m.Offline, Backdrop(m.id("backdrop"), s.Backdrop)),
		g.Iff(hasHeader(s), func() g.Node { return m.header(s, title) }),
		h.Div(h.ID(m.id("body")), h.Class("m-body"), m.aside("rail", "Rail", s.Rail), m.main(s), m.aside("inspector", "Inspector", s.Inspector)),
		g.Iff(s.Footer && s.Chrome != "bare", func() g.Node { return m.footer(s) }))
}

func (m *Morph) aside(side, name string, blocks []viewtree.Block) g.Node {
	return g.If(len(blocks) > 0, h.Aside(h.ID(m.id(side)), h.Class("m-"+side), named(name), m.stack(blocks)))
}

func (m *Morph) main(s *viewtree.Surface) g.Node {
	var rows g.Node
	switch {
	case s.Board != nil && countCards(s.Board) > 0:
		rows = m.board(board{Board: s.Board, rowSet: rowSet{id: "rows", selects: selects(s)}, layout: layoutOfGroups(s)})
	case s.Board != nil && len(s.Blocks) == 0:
		rows = nothing(m.whyNoRows())
	}
	isBoarded := fills(s) && (s.Board != nil && countCards(s.Board) > 0 || endsInKanban(s.Blocks) || s.Place == "canvas" && len(boards(s)) > 0)
	return h.Div(h.ID(m.id("main")), h.Class("m-main"), h.Div(h.Class("m-stack"+when(isBoarded, "m-boarded")),
		g.If(s.Body != "", h.P(h.ID(m.id("lead")), h.Class("m-lead"), ui.Text(s.Body))),
		g.Map(s.Blocks, m.block), rows, m.hiddenRows(),
		g.If(len(s.Actions) > 0 && !hasActionsInHeader(s), m.actions(s))))
}

// layoutOfGroups makes a list of a board that has one column, or no room for more.
func layoutOfGroups(s *viewtree.Surface) string {
	isNarrow := s.Place == "side" || s.Place == "sidebar" || s.Place == "float"
	if s.Layout == "board" && (isNarrow || len(s.Board.Columns) == 1) {
		return "rows"
	}
	return s.Layout
}

func (m *Morph) actions(s *viewtree.Surface) g.Node {
	return h.Div(h.ID(m.id("actions")), h.Class("m-buttons"), g.Map(s.Actions, m.button))
}

func (m *Morph) whyNoRows() string {
	for _, p := range m.Tree.Pulses {
		if p.Status == "loading" {
			return "Loading…"
		} else if p.Error != "" {
			return ui.Sentence(p.Error)
		}
	}
	return "Nothing here yet"
}

// boards lists those that the app draws on a surface.
func boards(s *viewtree.Surface) (all []*viewtree.Board) {
	for _, b := range s.Blocks {
		all = append(all, b.Board)
	}
	return slices.DeleteFunc(append(all, s.Board), func(b *viewtree.Board) bool { return b == nil })
}

func (m *Morph) header(s *viewtree.Surface, title string) g.Node {
	icon := m.icon(cmp.Or(s.Icon, m.Tree.Icon))
	if icon == nil {
		icon = ui.Icon("shapes")
	}
	isCanvas := s.Place == "canvas"
	return h.Header(h.ID(m.id("header")), h.Class("m-header"),
		h.Span(h.Class("m-emblem tone-accent"), icon),
		h.Div(h.Class("m-titles"), h.H2(tooltip(title), ui.Text(title)), words("m-hint", s.Subtitle), g.If(isCanvas, cardCount(boards(s)))),
		g.If(hasActionsInHeader(s), m.actions(s)),
		g.If(isCanvas && s.StartsRuns, m.modelPicker()),
		g.If(len(m.Tree.Pulses) > 0, iconButton("refresh-cw", "Refresh", h.Data("m-refresh", ""))),
		g.If(!fills(s), iconButton("chevron-up", "Fold or unfold "+title, h.Data("m-fold", ""), h.Data("own", "aria-expanded"), h.Aria("expanded", "true"), h.Aria("controls", m.id("body")))),
		g.If(isCanvas, h.Button(h.Type("button"), h.Class("m-button"), h.Data("do", "command"), h.Data("arg", "/canvas"), ui.Icon("message-square"), g.Text("Chat"))))
}

func (m *Morph) modelPicker() g.Node {
	models := m.Models
	if m.Model != "" && !slices.Contains(models, m.Model) {
		models = append([]string{m.Model}, models...)
	}
	return h.Div(h.Class("m-select m-models"),
		h.Select(h.Data("do", "board-model"), bound(), named("The model for runs from this board"), h.Option(h.Value(""), g.Text("Default model")),
			g.Map(models, func(model string) g.Node {
				return h.Option(h.Value(model), g.If(model == m.Model, h.Selected()), ui.Text(model))
			})),
		ui.Icon("chevron-down"))
}

func (m *Morph) footer(s *viewtree.Surface) g.Node {
	var notes, hints g.Group
	for _, p := range m.Tree.Pulses {
		tone, text := healthOf(p)
		notes = append(notes, h.Li(h.Class(tone.Class()), tooltip(p.Error), h.Span(h.Class("m-dot")), words("clip", p.ID+" · "+text)))
	}
	if m.Helper.Status != "" {
		notes = append(notes, h.Li(tooltip(m.Helper.Detail), ui.Icon("terminal"), words("clip", m.Helper.Status)))
	}
	hint := func(keys, does string) { hints = append(hints, h.Li(h.Kbd(ui.Text(keys)), words("clip", does))) }
	if s.Place == "canvas" && len(boards(s)) > 0 {
		hint("Enter", "open")
		if slices.ContainsFunc(s.Blocks, func(b viewtree.Block) bool { return b.Kind == "kanban" }) {
			hint("[ ]", "move")
		}
		if m.hasRowThatRuns() {
			hint("r", "run")
		}
	}
	for _, reflex := range m.Tree.Reflexes {
		hint(strings.ReplaceAll(reflex.Keys, "+", " "), reflex.Label)
	}
	return g.If(len(notes)+len(hints) > 0, h.Footer(h.ID(m.id("footer")), h.Class("m-footer"),
		g.If(len(notes) > 0, h.Ul(named("Feeds"), notes)), g.If(len(hints) > 0, h.Ul(h.Class("m-keys"), named("Keys"), hints))))
}

func (m *Morph) hasRowThatRuns() bool {
	for r := range m.Tree.AllRows() {
		if slices.ContainsFunc(r.Actions, func(c viewtree.Control) bool { return c.Runs }) {
			return true
		}
	}
	return false
}

func healthOf(p viewtree.Pulse) (ui.Tone, string) {
	switch {
	case p.Status == "error":
		return ui.Bad, cmp.Or(p.Error, p.Status)
	case p.Status == "blocked":
		return ui.Warn, p.Status
	case p.Status != "ok":
		return ui.Plain, p.Status
	case p.Live:
		return ui.OK, view.Count(p.Count, "row") + " · live"
	}
	return ui.OK, view.Count(p.Count, "row") + " · every " + strconv.Itoa(p.Every) + "s"
}
