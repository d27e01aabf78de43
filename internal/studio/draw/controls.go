package draw

import (
	"cmp"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// bound has a field follow the morph's state, except while it is being used.
func bound() g.Node { return h.Data("bound", "") }

func verb(v viewtree.Verb) g.Node { return h.Data("m-verb", string(v)) }

func (m *Morph) buttons(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-buttons"+option("align", b.Align)), g.Map(b.Controls, m.button))
}

func (m *Morph) links(b *viewtree.Block) g.Node {
	return h.Ul(h.Class("m-links"), g.Map(b.Controls, func(c viewtree.Control) g.Node {
		icon := m.icon(c.Icon)
		if icon == nil && c.Href != "" {
			icon = ui.Icon("arrow-up-right")
		} else if icon == nil {
			icon = ui.Icon("arrow-right")
		}
		return h.Li(pressable(c.ID, c.Href, h.Class("m-link"), tooltip(c.Hint),
			h.Span(h.Class("m-emblem "+Tone(c.Tone, ui.Accent).Class()), icon), h.Span(h.Class("m-lines"), words("m-label", c.Label), words("m-hint", c.Hint))))
	}))
}

// labelled puts a label above the field that has the id.
func labelled(id, label string) g.Node {
	return g.If(label != "", h.Label(h.Class("m-label"), h.For(id), ui.Text(label)))
}

func (m *Morph) field(b *viewtree.Block) g.Node {
	id := m.id(b.ID, "input")
	attributes := g.Group{
		h.ID(id), h.Name("value"), h.AutoComplete("off"), h.Placeholder(view.Inert(b.Placeholder)),
		g.If(b.Label == "", named(cmp.Or(b.Placeholder, b.Button, "Text"))), g.If(b.Stores, g.Group{bound(), h.Data("m-stores", "")}),
	}
	input := h.Input(h.Type("text"), attributes, h.Value(b.Input))
	if b.Multiline {
		input = h.Textarea(attributes, g.Text("\n"+b.Input)) // HTML drops a first newline
	}
	button := b.Button
	if b.Multiline && !b.Stores {
		button = cmp.Or(button, "Submit") // since Enter makes a new line
	}
	return h.Form(h.Class("m-field"+when(b.Multiline, "m-multiline")), key("control", b.Control), labelled(id, b.Label),
		h.Div(h.Class("m-entry"), input, g.If(button != "", h.Button(h.Class("m-button"), ui.Text(button)))))
}

func (m *Morph) dropdown(b *viewtree.Block) g.Node {
	id := m.id(b.ID, "input")
	chosen := slices.IndexFunc(b.Controls, func(c viewtree.Control) bool { return b.Input != "" && c.Label == b.Input })
	options := g.Group{h.Option(h.Value(""), h.Disabled(), g.Attr("hidden"), g.If(chosen < 0, h.Selected()), ui.Text(cmp.Or(b.Placeholder, "Choose…")))}
	for n, c := range b.Controls {
		options = append(options, h.Option(h.Value(strconv.Itoa(n)), g.If(n == chosen, h.Selected()),
			key("option", c.ID), g.If(c.Href != "", h.Data("m-href", c.Href)), ui.Text(c.Label)))
	}
	return h.Div(h.Class("m-field"), labelled(id, b.Label),
		h.Div(h.Class("m-select"), h.Select(h.ID(id), bound(), g.If(b.Label == "", named(cmp.Or(b.Placeholder, "Choose"))), options), ui.Icon("chevron-down")))
}

func (m *Morph) check(b *viewtree.Block) g.Node {
	return h.Label(h.Class("m-check m-"+b.Kind), key("control", b.Control),
		h.Input(h.ID(m.id(b.ID, "input")), h.Type("checkbox"), bound(), g.If(b.On, h.Checked()),
			g.If(b.Kind == "toggle", h.Role("switch")), g.If(b.Label+b.Hint == "", named(b.Kind))),
		h.Span(h.Class("m-lines"), words("m-label", b.Label), words("m-hint", b.Hint)))
}

func (m *Morph) checklist(b *viewtree.Block) g.Node {
	ticked := 0
	for _, box := range b.Blocks {
		if box.On {
			ticked++
		}
	}
	return h.Div(h.Class("m-checklist"), h.Role("group"), named(b.Label), g.If(b.Label != "", caption(b.Label, tally(ticked, len(b.Blocks)))),
		g.Map(b.Blocks, func(box viewtree.Block) g.Node { return m.check(&box) }))
}

func tally(done, all int) g.Node {
	return g.If(all > 0, words("m-hint", strconv.Itoa(done)+" of "+strconv.Itoa(all)))
}

func (m *Morph) slider(b *viewtree.Block) g.Node {
	id := m.id(b.ID, "input")
	return h.Div(h.Class("m-slider"), key("control", b.Control),
		h.Div(h.Class("m-caption"), labelled(id, b.Label), h.Span(h.Class("m-reading"), g.El("output", h.For(id), g.Text(number(b.Value))), ui.Text(spaced(b.Unit)))),
		h.Input(h.ID(id), h.Type("range"), bound(), h.Min(number(b.Min)), h.Max(number(b.Max)), h.Step(number(cmp.Or(b.Step, 1))), h.Value(number(b.Value)),
			g.If(b.Label == "", named("Slider"))),
		words("m-hint", b.Hint))
}

// spaced sets a unit apart from its number, unless it is a sign.
func spaced(unit string) string {
	if unit == "" || unit == "%" || unit == "°" || unit == "×" {
		return unit
	}
	return " " + unit
}

func (m *Morph) notes(b *viewtree.Block) g.Node {
	ticked := 0
	var notes g.Group
	for _, note := range b.Notes {
		if note.Done {
			ticked++
		}
		id := m.id(b.ID, "note", note.ID)
		notes = append(notes, h.Li(h.ID(id), h.Class("m-note m-checkbox"), key("note", note.ID),
			h.Input(h.Type("checkbox"), bound(), verb(viewtree.Check), g.If(note.Done, h.Checked()), named("Done: "+note.Text)),
			h.Textarea(h.ID(id+":text"), h.Rows("1"), bound(), verb(viewtree.Rename), named("Note"), g.Text("\n"+note.Text)),
			iconButton("grip-vertical", "Move up or down, by dragging or with the arrow keys", h.ID(id+":grip"), h.Data("m-grip", "")),
			iconButton("x", "Delete "+note.Text, verb(viewtree.Delete))))
	}
	prompt := cmp.Or(b.Placeholder, "Add a note")
	return h.Div(h.Class("m-notes"), key("control", b.Control), g.If(b.Label != "", caption(b.Label, tally(ticked, len(notes)))),
		h.Div(h.Class("m-box"), h.Ul(named(b.Label), notes), g.If(len(notes) == 0 && b.Empty != "", nothing(b.Empty)),
			h.Form(h.ID(m.id(b.ID, "add")), verb(viewtree.Add), ui.Icon("plus"),
				h.Input(h.ID(m.id(b.ID, "input")), h.Type("text"), h.Name("value"), h.AutoComplete("off"), h.Placeholder(view.Inert(prompt)), named(prompt)))))
}

// timer leaves the time to clocks.js.
func (m *Morph) timer(b *viewtree.Block) g.Node {
	t := b.Timer
	action, icon, label := viewtree.Start, "play", "Start"
	switch {
	case t.EndsAt > 0:
		action, icon, label = viewtree.Pause, "pause", "Pause"
	case t.LeftMs > 0 && t.LeftMs < int64(t.Seconds)*1000:
		label = "Resume"
	}
	ring := func(class string) g.Node {
		return g.El("circle", h.Class(class), g.Attr("cx", "50"), g.Attr("cy", "50"), g.Attr("r", "47"), g.Attr("pathLength", "1"))
	}
	return h.Div(h.Class("m-timer "+Tone(b.Tone, ui.Accent).Class()), h.Role("group"), named(cmp.Or(b.Label, "Timer")), key("control", b.Control), h.Data("own", "data-phase"),
		h.Data("m-seconds", strconv.Itoa(t.Seconds)), h.Data("m-ends", strconv.FormatInt(t.EndsAt, 10)), h.Data("m-left", strconv.FormatInt(t.LeftMs, 10)),
		h.Div(h.Class("m-dial"), h.SVG(g.Attr("viewBox", "0 0 100 100"), h.Aria("hidden", "true"), ring("m-track"), ring("m-arc")),
			words("m-label", b.Label), h.Span(h.Class("m-time"), h.Role("timer"), h.Data("keep", "")), words("m-ended", cmp.Or(b.Done, "Done"))),
		h.Div(h.Class("m-buttons"),
			h.Button(h.Type("button"), h.Class("m-button m-primary"), verb(action), ui.Icon(icon), g.Text(label)),
			h.Button(h.Type("button"), h.Class("m-button"), verb(viewtree.Reset), ui.Icon("rotate-ccw"), g.Text("Reset"))))
}
