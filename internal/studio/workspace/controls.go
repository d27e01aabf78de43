package workspace

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

// do has a button post one of the workspace's actions, for the tab in which it stands.
func do(action, arg string) g.Node {
	return g.Group{h.Type("button"), h.Data("do", action), g.If(arg != "", h.Data("arg", arg))}
}

func choice(text string) g.Node { return h.Data("choice", text) }

func inTab(id string) g.Node { return h.Data("tab", id) }

func aria(name string, holds bool) g.Node { return h.Aria(name, strconv.FormatBool(holds)) }

// named names a control that shows only an icon.
func named(label string) g.Node {
	return g.Group{h.Aria("label", view.Inert(label)), h.Title(view.Inert(label))}
}

func iconButton(icon, label string, attributes ...g.Node) g.Node {
	return h.Button(h.Class("icon-button"), named(label), g.Group(attributes), ui.Icon(icon))
}

// toggle is a switch, whose choice is the state that a press asks for.
func toggle(label string, isOn bool, attributes ...g.Node) g.Node {
	return h.Button(h.Class("ws-plain ws-switch"), h.Role("switch"), h.Aria("label", label), aria("checked", isOn),
		choice(strconv.FormatBool(!isOn)), g.Group(attributes))
}

// option is a line of a menu.
func option(icon g.Node, label, hint string, attributes ...g.Node) g.Node {
	return h.Button(h.Class("ws-plain ws-option"), icon, clipped(label), h.Span(h.Class("muted small"), ui.Text(hint)), g.Group(attributes))
}

// row is a line of a list of settings.
func row(icon g.Node, title, detail string, controls ...g.Node) g.Node {
	return h.Div(h.Class("ws-row"), icon,
		h.Div(h.Class("grow"), h.B(ui.Text(title)), g.If(detail != "", h.P(h.Class("muted small"), ui.Text(detail)))), g.Group(controls))
}

func rows(lines ...g.Node) g.Node { return h.Div(h.Class("ws-rows"), g.Group(lines)) }

func clipped(text string) g.Node { return h.Span(h.Class("clip"), ui.Text(text)) }

func quiet(text string) g.Node { return h.P(h.Class("muted small"), ui.Text(text)) }

func trouble(err error) g.Node {
	if err == nil {
		return nil
	}
	return ui.Notice(ui.Warn, ui.Text(ui.Sentence(err.Error())))
}
