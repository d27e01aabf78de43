package draw

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// A board is rows in columns: a kanban, or a surface's rows by group.
type board struct {
	*viewtree.Board
	rowSet
	label   string
	layout  string
	control string // takes the moves of a kanban
}

func (m *Morph) kanban(b *viewtree.Block) g.Node {
	kanban := board{Board: b.Board, rowSet: rowSet{id: b.ID}, label: b.Label, control: b.Control}
	if s := m.Tree.Surface; s != nil && slices.ContainsFunc(s.Blocks, func(top viewtree.Block) bool { return top.ID == b.ID }) {
		kanban.layout, kanban.selects = s.Layout, selects(s)
	}
	return g.Group{caption(b.Label, nil), m.board(kanban)}
}

// endsInKanban reports whether a board can have all the room that is left below other blocks.
func endsInKanban(blocks []viewtree.Block) bool {
	return len(blocks) > 0 && blocks[len(blocks)-1].Kind == "kanban"
}

// selects reports whether a click on one of a surface's cards selects it.
func selects(s *viewtree.Surface) bool { return s.Place == "canvas" || len(s.Inspector) > 0 }

func (m *Morph) board(b board) g.Node {
	b.layout = cmp.Or(b.layout, "board")
	isFree := b.layout == "free"
	b.moves = b.control != "" || isFree
	var trouble g.Node
	if isFree {
		spots, err := m.easel.spots(context.Background(), m.Tree.ID)
		if err != nil {
			trouble = ui.Notice(ui.Warn, ui.Text("The places of the cards cannot be read: "+err.Error()))
		}
		b.spots = map[string]spot{}
		for _, s := range spots {
			b.spots[s.Row] = s
		}
	}
	class := "m-board m-layout-" + b.layout + when(b.control == "", "m-groups") + when(len(b.Lanes) > 0, "m-laned") + when(countCards(b.Board) > manyRows, "m-virtual")
	columns := h.Div(h.Class("m-columns"), ui.Vars("--count", strconv.Itoa(len(b.Columns))), m.columns(b))
	return g.Group{
		h.Div(h.ID(m.id(b.id, "board", b.layout)), h.Class(class), h.Role("group"), named(cmp.Or(b.label, "Board")),
			g.If(b.control != "", key("kanban", b.control)), g.If(isFree, g.Group{h.TabIndex("0"), h.Data("m-free", "")}),
			g.If(b.selects, g.Map(b.Columns, func(c viewtree.Column) g.Node { return selection(c.Rows) })),
			columns, g.If(isFree && !m.isBareCanvas(), zoomButtons())),
		trouble, unplaced(b.Unplaced),
	}
}

func (m *Morph) isBareCanvas() bool {
	return m.Tree.Surface.Place == "canvas" && !hasHeader(m.Tree.Surface)
}

func (m *Morph) columns(b board) g.Node {
	if len(b.Lanes) == 0 {
		return g.Map(b.Columns, func(c viewtree.Column) g.Node { return m.column(b, c, nil, m.columnHead(c)) })
	}
	byLane := make([]map[string][]viewtree.Row, len(b.Columns))
	for n, c := range b.Columns {
		byLane[n] = map[string][]viewtree.Row{}
		for _, r := range c.Rows {
			byLane[n][r.Lane] = append(byLane[n][r.Lane], r)
		}
	}
	nodes := g.Group{h.Div(h.Class("m-heads"), h.Aria("hidden", "true"), g.Map(b.Columns, m.columnHead))}
	for _, lane := range b.Lanes {
		var columns g.Group
		for n, c := range b.Columns {
			c.Rows = byLane[n][lane.ID]
			columns = append(columns, m.column(b, c, &lane, nil))
		}
		name := cmp.Or(lane.Label, lane.ID, "Other")
		nodes = append(nodes, h.Section(h.ID(m.id(b.id, "lane", lane.ID)), h.Class("m-lane"+toned(lane.Tone)), named(name),
			h.H4(m.icon(lane.Icon), words("m-label", name), words("m-hint", lane.Hint)), columns))
	}
	return nodes
}

func (m *Morph) columnHead(c viewtree.Column) g.Node {
	if c.Label+c.ID == "" {
		return nil
	}
	mark := m.icon(c.Icon)
	if mark == nil && toned(c.Tone) != "" {
		mark = h.Span(h.Class("m-dot"))
	}
	return h.H4(h.Class("m-column-head"+toned(c.Tone)), mark, words("clip", cmp.Or(c.Label, c.ID)), words("m-count", strconv.Itoa(len(c.Rows))), words("m-hint clip", c.Hint))
}

// column is a part of its own, so that a move sends two columns and not the board.
func (m *Morph) column(b board, c viewtree.Column, lane *viewtree.BoardLane, head g.Node) g.Node {
	id, name := m.id(b.id, "column", c.ID), cmp.Or(c.Label, c.ID)
	if lane != nil {
		id, name = m.id(b.id, "column", c.ID, lane.ID), name+", "+cmp.Or(lane.Label, lane.ID, "Other")
	}
	return m.Parts.Part(id, "", func() g.Node {
		look := "m-cards"
		if b.layout == "rows" && b.control == "" {
			look = "m-box"
		}
		return h.Div(h.Class("m-column"), key("column", c.ID), head, h.Ul(h.Class("m-rows "+look), named(name), m.rows(b.rowSet, c.Rows)))
	})
}

func zoomButtons() g.Node {
	zoom := func(how string) g.Node { return h.Data("m-zoom", how) }
	return h.Div(h.Class("m-zoom"), h.Data("keep", ""),
		iconButton("minus", "Zoom out", zoom("out")),
		h.Button(h.Type("button"), h.Class("m-zoom-level"), zoom("reset"), tooltip("Return to the start, at full size"), g.Text("100%")),
		iconButton("plus", "Zoom in", zoom("in")),
		iconButton("maximize", "Fit every card", zoom("fit")),
		iconButton("layout-grid", "Put the cards back in their columns", h.Data("m-tidy", "")))
}

// unplaced tells of the cards that can never appear.
func unplaced(byGroup map[string]int) g.Node {
	if len(byGroup) == 0 {
		return nil
	}
	var groups []string
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		groups = append(groups, cmp.Or(group, "no value")+" ("+strconv.Itoa(byGroup[group])+")")
	}
	return h.P(h.Class("m-unplaced"), ui.Icon("info"), words("clip", "In no column: "+strings.Join(groups, ", ")))
}

func countCards(b *viewtree.Board) (n int) {
	for _, c := range b.Columns {
		n += len(c.Rows)
	}
	return n
}

func cardCount(boards []*viewtree.Board) g.Node {
	if len(boards) == 0 {
		return nil
	}
	n := 0
	for _, b := range boards {
		n += countCards(b)
	}
	return words("m-card-count", view.Count(n, "card"))
}
