package draw

import (
	"cmp"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// Tone returns the studio's tone for a morph's, or otherwise if that names none.
func Tone(name string, otherwise ui.Tone) ui.Tone {
	switch morph.Tone(name) {
	case "accent", "primary":
		return ui.Accent
	case "info":
		return ui.Info
	case "success":
		return ui.OK
	case "warn":
		return ui.Warn
	case "error", "destructive":
		return ui.Bad
	case "muted", "quiet":
		return ui.Plain
	}
	return otherwise
}

// toned returns the classes of a thing that has a colour only if its morph gives it one.
func toned(name string) string {
	if tone := Tone(name, ""); tone != "" {
		return " m-toned " + tone.Class()
	}
	return ""
}

// when returns a further class, if a condition holds.
func when(holds bool, class string) string {
	if holds {
		return " " + class
	}
	return ""
}

// option returns the class of one of a block's options, such as m-size-s.
func option(name, choice string) string { return when(choice != "", "m-"+name+"-"+choice) }

// words draws a text in an element of a class, or nothing if there is no text.
func words(class, text string) g.Node {
	if text == "" {
		return nil
	}
	return h.Span(h.Class(class), ui.Text(text))
}

func named(name string) g.Node { return g.If(name != "", h.Aria("label", view.Inert(name))) }

func tooltip(text string) g.Node { return g.If(text != "", h.Title(view.Inert(text))) }

func pixels(name string, n int) g.Node { return g.If(n > 0, ui.Vars(name, strconv.Itoa(n)+"px")) }

// linkTo returns the attributes of a link out of the studio.
func linkTo(href string) g.Node {
	return g.Group{h.Href(href), h.Target("_blank"), h.Rel("noopener noreferrer"), h.Draggable("false")}
}

// pressable is a link if it has an address, a button if it has a control, and otherwise plain.
func pressable(control, href string, children ...g.Node) g.Node {
	switch {
	case href != "":
		return h.A(linkTo(href), g.Group(children))
	case control != "":
		return h.Button(h.Type("button"), press(control), g.Group(children))
	}
	return h.Span(children...)
}

func (m *Morph) picture(src, alt string) g.Node {
	if src == "" || m.Offline {
		return nil
	}
	return h.Img(h.Src(src), h.Alt(view.Inert(alt)), g.Attr("referrerpolicy", "no-referrer"), h.Loading("lazy"), h.Draggable("false"))
}

func iconButton(icon, name string, attributes ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Class("m-icon-button"), named(name), tooltip(name), g.Group(attributes), ui.Icon(icon))
}

// caption is the line above a block: its label, and something at the far end.
func caption(label string, end g.Node) g.Node {
	if label == "" && end == nil {
		return nil
	}
	return h.Div(h.Class("m-caption"), words("m-label", label), end)
}

func meter(name string, percent float64) g.Node {
	return h.Progress(h.Class("m-meter"), h.Max("100"), h.Value(number(percent)), named(name))
}

func nothing(text string) g.Node { return h.P(h.Class("m-nothing"), ui.Text(text)) }

func (m *Morph) button(c viewtree.Control) g.Node {
	icon := m.icon(c.Icon)
	if icon == nil && c.Runs {
		icon = ui.Icon("play")
	}
	label := c.Label
	if label == "" && c.Runs {
		label = "Run"
	}
	class := "m-button" + when(morph.Tone(c.Tone) == "primary", "m-primary") + when(morph.Tone(c.Tone) == "quiet", "m-quiet") + toned(c.Tone) + option("width", c.Width)
	return pressable(c.ID, c.Href, h.Class(class), tooltip(c.Hint), g.If(c.Runs, h.Data("m-runs", "")),
		g.If(label == "", named(cmp.Or(c.Hint, c.Icon))), icon, words("clip", label))
}
