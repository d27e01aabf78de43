package draw

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func (m *Morph) heading(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-heading"+option("size", b.Size)+when(b.Caps, "m-caps")+toned(b.Tone)),
		h.H3(m.icon(b.Icon), ui.Text(b.Text)), words("m-hint", b.Hint))
}

func (m *Morph) text(b *viewtree.Block) g.Node {
	return h.P(h.Class("m-text"+option("size", b.Size)+when(b.Mono, "m-mono")+toned(b.Tone)), ui.Text(b.Text))
}

func (m *Morph) markdown(b *viewtree.Block) g.Node { return ui.Markdown(b.Text) }

func (m *Morph) code(b *viewtree.Block) g.Node {
	return h.Figure(h.Class("m-code"),
		g.If(b.Label+b.Language != "", h.FigCaption(words("m-label", b.Label), words("m-hint", b.Language))),
		h.Pre(h.TabIndex("0"), h.Code(ui.Text(b.Text))),
		h.Button(h.Type("button"), h.Class("m-icon-button"), h.Data("copy", b.Text), named("Copy the code"), ui.Icon("copy"), ui.Icon("check")))
}

func (m *Morph) callout(b *viewtree.Block) g.Node {
	tone, icon := Tone(b.Tone, ui.Info), m.icon(b.Icon)
	if icon == nil {
		icon = ui.Icon(tone.Icon())
	}
	return h.Div(h.Class("m-callout "+tone.Class()), h.Role("note"), icon, h.Div(words("m-label", b.Title), words("m-text", b.Text)))
}

func (m *Morph) divider(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-divider"), h.Role("separator"), named(b.Label), words("m-overline", b.Label))
}

func (m *Morph) badges(b *viewtree.Block) g.Node {
	return h.Ul(h.Class("m-badges"), g.Map(b.Items, func(i viewtree.Item) g.Node {
		return g.If(i.Label != "", h.Li(h.Class("m-badge "+Tone(i.Tone, ui.Plain).Class()), m.icon(i.Icon), words("clip", i.Label)))
	}))
}

func (m *Morph) pairs(b *viewtree.Block) g.Node {
	return h.Dl(h.Class("m-pairs"+when(b.Boxed, "m-boxed")+option("align", b.Align)), g.Map(b.Items, func(i viewtree.Item) g.Node {
		return h.Div(h.Class("m-pair"+toned(i.Tone)),
			h.Dt(m.icon(i.Icon), ui.Text(i.Label)),
			h.Dd(pressable("", i.Href, h.Class("m-value"+when(b.Mono || i.Mono, "m-mono")), g.If(i.Value == "", ui.None()), ui.Text(i.Value)), words("m-tag", i.Tag)))
	}))
}

func (m *Morph) table(b *viewtree.Block) g.Node {
	line := func(element string, texts []string) g.Node {
		var cells g.Group
		for column, text := range texts {
			cells = append(cells, g.El(element, g.If(holdsFigures(b.Table, column), h.Class("m-figure")), ui.Text(text)))
		}
		return h.Tr(cells)
	}
	return h.Div(h.Class("m-table"), h.Table(h.THead(line("th", b.Head)), h.TBody(g.Map(b.Table, func(row []string) g.Node { return line("td", row) }))))
}

// holdsFigures reports whether a column is better aligned to the right. The first never is.
func holdsFigures(table [][]string, column int) bool {
	for _, row := range table {
		if column < len(row) && strings.Trim(row[column], "0123456789.,+-−–%$€£ ") != "" {
			return false
		}
	}
	return column > 0 && len(table) > 0
}

func (m *Morph) steps(b *viewtree.Block) g.Node {
	var steps g.Group
	for n, i := range b.Items {
		tone, state, mark := ui.Plain, "to do", g.Text(strconv.Itoa(n+1))
		switch i.State {
		case "done":
			tone, state, mark = ui.OK, "done", ui.Icon("check")
		case "active":
			tone, state = ui.Accent, "in progress"
		case "error":
			tone, state, mark = ui.Bad, "failed", ui.Icon("x")
		}
		if icon := m.icon(i.Icon); icon != nil {
			mark = icon
		}
		steps = append(steps, h.Li(h.Class(tone.Class()), g.If(i.State == "active", h.Aria("current", "step")),
			h.Span(h.Class("m-step-mark"), h.Role("img"), named(state), mark), h.Div(words("m-label", i.Label), words("m-hint", i.Hint))))
	}
	return h.Ol(h.Class("m-steps"+when(len(steps) > 5, "m-many")), steps)
}

func (m *Morph) avatars(b *viewtree.Block) g.Node {
	tones := []ui.Tone{ui.Accent, ui.Info, ui.Warn, ui.OK, ui.Bad}
	var people g.Group
	for n, i := range b.Items {
		name := strings.TrimSuffix(i.Label+" · "+i.Hint, " · ")
		people = append(people, h.Li(pressable("", i.Href, h.Class("m-avatar "+tones[n%len(tones)].Class()), g.If(i.Href == "", h.Role("img")), named(name), tooltip(name),
			ui.Text(initials(i.Label)), m.picture(i.Image, ""))))
	}
	return h.Ul(h.Class("m-avatars"+option("size", b.Size)), people)
}

func initials(name string) string {
	var letters []rune
	for word := range strings.FieldsSeq(strings.TrimPrefix(name, "@")) {
		first, _ := utf8.DecodeRuneInString(word)
		letters = append(letters[:min(len(letters), 1)], first)
	}
	return strings.ToUpper(string(letters))
}

func (m *Morph) image(b *viewtree.Block) g.Node {
	if b.Src == "" {
		return nil // until its template names a picture
	}
	if m.Offline {
		return nothing("The picture waits until you trust this project")
	}
	return pressable("", b.Href, h.Class("m-image"+when(b.Height > 0, "m-sized")), pixels("--height", b.Height),
		g.If(b.Href != "" && b.Alt == "", named(b.Href)), m.picture(b.Src, b.Alt))
}

func (m *Morph) gallery(b *viewtree.Block) g.Node {
	if len(b.Items) == 0 {
		return nothing(cmp.Or(b.Empty, "No pictures yet"))
	}
	var tiles g.Group
	for n, i := range b.Items {
		href := i.Href
		if i.Control != "" {
			href = ""
		}
		tiles = append(tiles, h.Li(g.If(i.Row != "", key("of-row", i.Row)), pressable(i.Control, href, h.Class("m-picture"), tooltip(i.Label),
			h.Span(h.Class("m-mat"), ui.Icon("image"), m.picture(i.Image, "")),
			words("clip", i.Label), g.If(i.Label == "", words("unseen", "Picture "+strconv.Itoa(n+1))))))
	}
	return h.Ul(h.Class("m-gallery"), tiles)
}
