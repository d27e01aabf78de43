package draw

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// Past manyRows, the browser lays out and paints only the rows in view, as it does when a morph says "virtual".
const manyRows = 40

// A rowSet is what the rows of one list or board have in common.
type rowSet struct {
	id      string // of its block
	selects bool   // a click selects a row, which then needs a button for what a click would do
	moves   bool   // so each row needs to take the focus
	spots   map[string]spot
}

func (m *Morph) list(b *viewtree.Block) g.Node {
	rows := nothing(cmp.Or(b.Empty, "Nothing here yet"))
	if len(b.Rows) > 0 {
		rows = h.Ul(h.Class("m-rows m-box"+when(b.Height > 0, "m-sized")+when(b.Virtual || len(b.Rows) > manyRows, "m-virtual")), pixels("--height", b.Height), named(b.Label),
			g.If(b.Select, selection(b.Rows)), m.rows(rowSet{id: b.ID, selects: b.Select}, b.Rows))
	}
	return h.Div(h.Class("m-list"), caption(b.Label, nil), rows)
}

// selection names the selected row on its list or board, for rows.js to mark. On the
// row itself, it would have each click send two columns again.
func selection(rows []viewtree.Row) g.Node {
	if n := slices.IndexFunc(rows, func(r viewtree.Row) bool { return r.Selected }); n >= 0 {
		return key("selected", rows[n].Key)
	}
	return nil
}

func (m *Morph) rows(set rowSet, rows []viewtree.Row) g.Node {
	nodes := make(g.Group, len(rows))
	for n := range rows {
		nodes[n] = m.row(set, &rows[n])
	}
	return nodes
}

func (m *Morph) row(set rowSet, r *viewtree.Row) g.Node {
	id, work := m.id(set.id, "row", r.Key), m.workOn(r)
	at, isPlaced := set.spots[r.Key]
	class := "m-row" + toned(r.Tone) + when(r.Mono, "m-mono") + when(r.Promoted, "m-promoted") + when(isPlaced, "m-placed")
	row := g.Group{h.ID(id), h.Class(class), key("row", r.Key)}
	if isPlaced {
		row = append(row, ui.Vars("--x", number(float64(at.X))+"px", "--y", number(float64(at.Y))+"px"))
	}
	if r.Image != "" {
		row = append(row, h.Span(h.Class("m-mat"), m.picture(r.Image, "")))
	}
	var open, foot g.Node
	if set.selects {
		open = opener(r, len(work) > 0)
	}
	if r.Badge+r.Tag != "" || len(r.Actions) > 0 { // one button alone is not worth a line
		foot, open = m.rowFoot(r, open), nil
	}
	row = append(row, h.Div(h.Class("m-row-body"), h.Div(h.Class("m-row-head"), m.icon(r.Icon), rowTitle(set, r, id), rowMarks(set, r), open), words("m-detail", r.Detail)))
	if r.Progress != nil {
		row = append(row, meter("Progress of "+r.Text, *r.Progress))
	}
	for _, w := range work {
		row = append(row, progressOf(w, len(work) > 1))
	}
	return h.Li(row, foot)
}

// rowTitle is the row's one stop for the Tab key. Its style sheet stretches it over the row.
func rowTitle(set rowSet, r *viewtree.Row, id string) g.Node {
	title := g.Group{h.ID(id + ":title"), h.Class("m-row-title"), ui.Text(r.Text)}
	switch {
	case set.selects:
		return h.Button(h.Type("button"), h.Data("m-select", ""), title)
	case r.Click != "":
		return pressable(r.Click, "", title)
	}
	return pressable("", r.Href, g.If(r.Href == "" && set.moves, h.TabIndex("0")), title)
}

func rowMarks(set rowSet, r *viewtree.Row) g.Node {
	var marks g.Group
	if r.Href != "" && (set.selects || r.Click != "") {
		name := "Open the link of " + r.Text
		marks = append(marks, h.A(h.Class("m-icon-button"), linkTo(r.Href), named(name), tooltip(r.Href), ui.Icon("arrow-up-right")))
	}
	if r.Pinned {
		marks = append(marks, iconButton("pin", "Unpin "+r.Text, h.Data("m-unpin", "")))
	}
	return marks
}

// opener is the button for what a click would do, if it did not select.
func opener(r *viewtree.Row, hasTab bool) g.Node {
	label := "Use"
	if r.Desk+r.Tab != "" {
		label = "Open"
	}
	if r.Click == "" || hasTab && label == "Open" { // its progress has that button
		return nil
	}
	return h.Button(h.Type("button"), h.Class("m-button m-quiet"), press(r.Click), h.Data("m-open", ""), g.Text(label))
}

func (m *Morph) rowFoot(r *viewtree.Row, opener g.Node) g.Node {
	return h.Div(h.Class("m-row-foot"), g.If(r.Badge != "", h.Span(h.Class("m-badge"), words("clip", r.Badge))), words("m-tag", r.Tag),
		g.If(len(r.Actions) > 0 || opener != nil, h.Div(h.Class("m-row-buttons"), g.Map(r.Actions, m.button), opener)))
}

// workOn returns the work at each of a row's desks.
func (m *Morph) workOn(r *viewtree.Row) []Work {
	if len(m.Work) == 0 {
		return nil
	}
	work := slices.Concat(m.atRow[r.Key], m.atDesk[r.Desk])
	for _, c := range r.Actions {
		work = append(work, m.atDesk[c.Desk]...)
	}
	slices.SortFunc(work, func(a, b Work) int { return cmp.Or(cmp.Compare(a.Desk, b.Desk), cmp.Compare(a.Tab, b.Tab)) })
	return slices.Compact(work)
}

func progressOf(w Work, isOneOfMany bool) g.Node {
	tone, mark, state, button := ui.Plain, ui.Icon("message-square"), "has a tab", "Open"
	switch w.State {
	case Working:
		tone, mark, state, button = ui.Accent, h.Span(h.Class("m-dot")), "working", "Watch"
	case Waiting:
		tone, mark, state = ui.Warn, ui.Icon("circle-pause"), "needs you"
	case Done:
		tone, mark, state = ui.OK, ui.Icon("circle-check"), "finished"
	case Stopped:
		mark, state = ui.Icon("ban"), "stopped"
	case Failed:
		tone, mark, state = ui.Bad, ui.Icon("circle-x"), "failed"
	}
	return h.Div(h.Class("m-work "+tone.Class()), h.Data("m-work", string(w.State)),
		h.Div(mark, words("m-state", state), words("m-cost", w.Cost), g.If(isOneOfMany, words("m-hint clip", w.Desk)),
			h.Button(h.Type("button"), h.Class("m-button m-quiet"), h.Data("do", "focus-tab"), h.Data("arg", w.Tab), h.Data("m-open", ""), g.Text(button))),
		words("m-said", view.Squeezed(lastOf(w.Said))))
}

// lastOf keeps the end of a long text, which is what an agent is saying now.
func lastOf(text string) string {
	const most = 120
	letters := []rune(strings.TrimSpace(text[max(0, len(text)-8*most):]))
	if len(letters) <= most {
		return string(letters)
	}
	return "…" + string(letters[len(letters)-most:])
}

// hiddenRows is the way back for hidden rows, so no chrome takes it away.
func (m *Morph) hiddenRows() g.Node {
	if len(m.Hidden) == 0 {
		return nil
	}
	keys := make([]string, len(m.Hidden))
	for n, row := range m.Hidden {
		keys[n] = url.PathEscape(row)
	}
	return h.Button(h.Type("button"), h.Class("m-button m-quiet m-unhide"), h.Data("m-unhide", strings.Join(keys, " ")),
		ui.Icon("eye"), g.Text("Show "+view.Count(len(keys), "hidden row")))
}
