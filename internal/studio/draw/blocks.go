package draw

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

type painter func(*Morph, *viewtree.Block) g.Node

// painterOf returns what draws a kind of block, or nil.
func painterOf(kind string) painter {
	switch kind {
	case "heading":
		return (*Morph).heading
	case "text":
		return (*Morph).text
	case "markdown":
		return (*Morph).markdown
	case "code":
		return (*Morph).code
	case "callout":
		return (*Morph).callout
	case "divider":
		return (*Morph).divider
	case "badges":
		return (*Morph).badges
	case "kv":
		return (*Morph).pairs
	case "table":
		return (*Morph).table
	case "steps":
		return (*Morph).steps
	case "avatars":
		return (*Morph).avatars
	case "image":
		return (*Morph).image
	case "gallery":
		return (*Morph).gallery
	case "stats":
		return (*Morph).stats
	case "progress":
		return (*Morph).progress
	case "chart":
		return (*Morph).chart
	case "countdown":
		return (*Morph).countdown
	case "levels":
		return (*Morph).levels
	case "button", "buttons":
		return (*Morph).buttons
	case "links":
		return (*Morph).links
	case "field":
		return (*Morph).field
	case "select":
		return (*Morph).dropdown
	case "checkbox", "toggle":
		return (*Morph).check
	case "checklist":
		return (*Morph).checklist
	case "slider":
		return (*Morph).slider
	case "notes":
		return (*Morph).notes
	case "timer":
		return (*Morph).timer
	case "list":
		return (*Morph).list
	case "kanban":
		return (*Morph).kanban
	case "tabs":
		return (*Morph).tabs
	case "accordion":
		return (*Morph).accordion
	case "grid":
		return (*Morph).grid
	case "view", "frame":
		return (*Morph).embedded
	}
	return nil
}

// block makes each block a part, so that it fails alone and is sent only when it has changed.
func (m *Morph) block(b viewtree.Block) g.Node {
	paint := painterOf(b.Kind)
	if paint == nil {
		return ui.Notice(ui.Warn, ui.Text("This version cannot draw a block of the kind “"+b.Kind+"”."))
	}
	return m.Parts.Part(m.id(b.ID), "", func() g.Node { return paint(m, &b) })
}

func (m *Morph) stack(blocks []viewtree.Block) g.Node {
	return h.Div(h.Class("m-stack"), g.Map(blocks, m.block))
}

func (m *Morph) tabs(b *viewtree.Block) g.Node {
	var tabs, pages g.Group
	for i, s := range b.Sections {
		// With the count in the ids, an edit that takes the open tab away opens the first.
		place := strconv.Itoa(i+1) + "of" + strconv.Itoa(len(b.Sections))
		tab, page := m.id(b.ID, "tab", place), m.id(b.ID, "page", place)
		tabs = append(tabs, h.Button(h.ID(tab), h.Type("button"), h.Role("tab"), h.Aria("controls", page), h.Data("own", "aria-selected tabindex"),
			h.Aria("selected", strconv.FormatBool(i == 0)), g.If(i > 0, h.TabIndex("-1")), m.icon(s.Icon), ui.Text(s.Label)))
		pages = append(pages, h.Div(h.ID(page), h.Role("tabpanel"), h.Aria("labelledby", tab), h.Data("own", "hidden"), g.If(i > 0, g.Attr("hidden")), m.stack(s.Blocks)))
	}
	return h.Div(h.Class("m-tabs"), h.Div(h.Role("tablist"), tabs), pages)
}

func (m *Morph) accordion(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-accordion"), g.Map(b.Sections, func(s viewtree.Section) g.Node {
		return h.Details(g.If(s.Open, g.Attr("open")),
			h.Summary(m.icon(s.Icon), words("m-label", s.Label), words("m-hint", s.Hint), ui.Icon("chevron-down")),
			m.stack(s.Blocks))
	}))
}

func (m *Morph) grid(b *viewtree.Block) g.Node {
	tracks := ui.Vars("--columns", strconv.Itoa(b.Columns))
	if b.Columns == 0 {
		tracks = pixels("--least", int(b.Min))
	}
	return h.Div(h.Class("m-grid"+when(b.Columns == 0, "m-auto")+when(b.Columns > 2, "m-crowded")+option("gap", b.Gap)), tracks, g.Map(b.Sections, func(s viewtree.Section) g.Node {
		span := max(1, s.Span)
		if b.Columns > 0 {
			span = min(span, b.Columns)
		}
		return h.Section(named(s.Label), g.If(span > 1, ui.Vars("--span", strconv.Itoa(span))), words("m-overline", s.Label), m.stack(s.Blocks))
	}))
}

func (m *Morph) embedded(b *viewtree.Block) g.Node {
	if m.Embed == nil {
		return h.Div(h.Class("m-stand-in"), ui.Icon("code"), words("m-label", b.Title), ui.Text("A "+b.Kind+" is not shown here."))
	}
	return m.Embed(m.id(b.ID, "embed"), m.Tree, *b)
}
