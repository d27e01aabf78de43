package manager

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// form posts a choice, and leads back to a page. Its id keeps it apart from its neighbours as they come and go.
func form(id, action, back string, children ...g.Node) g.Node {
	return ui.Form(action, h.ID("mg-"+id), ui.Hidden("back", back), g.Group(children))
}

// toggle is a switch that posts the opposite of what it shows.
func toggle(id, action, back, label string, on bool) g.Node {
	return form(id, action, back, h.Button(h.Class("mg-switch"), h.Role("switch"), h.Aria("checked", strconv.FormatBool(on)),
		h.Aria("label", label), h.Name("on"), h.Value(strconv.FormatBool(!on))))
}

// submit is a button that posts one field more.
func submit(icon, label, name, text string) g.Node {
	return ui.Button(ui.Plain, icon, label, h.Name(name), h.Value(text))
}

// setting is a line of a card: what it is about, and its control.
func setting(title string, explanation g.Node, controls ...g.Node) g.Node {
	return h.Div(h.Class("mg-setting"),
		h.Div(h.Class("grow"), h.H3(ui.Text(title)), h.Div(h.Class("muted small"), explanation)),
		h.Div(h.Class("row"), g.Group(controls)))
}

func crumbs(title string) g.Node {
	return h.Nav(h.Class("crumbs"), h.Aria("label", "Breadcrumbs"),
		h.A(h.Href(home), ui.Swap(), g.Text("Cells & Morphs")), ui.Icon("chevron-right"), ui.Text(title))
}

func emblem(icon g.Node, accent string) g.Node {
	return h.Span(h.Class("mg-emblem"), g.If(accent != "", ui.Vars("--mg-accent", accent)), icon)
}

func (m *Manager) emblemOf(shown *morphs.Morph) g.Node {
	if shown.File == nil {
		return emblem(ui.Icon("triangle-alert"), "var(--bad)")
	}
	var icon g.Node
	if ui.HasIcon(shown.File.Icon) {
		icon = ui.Icon(shown.File.Icon)
	} else if m.Icon != nil {
		icon = m.Icon(shown.File.Icon)
	}
	if icon == nil {
		icon = ui.Icon("shapes")
	}
	return emblem(icon, shown.File.Accent)
}

func badges(m *morphs.Morph) g.Node {
	var status g.Node
	switch m.Status {
	case morphs.Live:
		status = ui.Badge(ui.OK, "circle-check", "Live")
	case morphs.Asleep:
		status = ui.Badge(ui.Info, "clock", "Asleep")
	case morphs.Broken:
		status = ui.Badge(ui.Bad, "circle-x", "Broken")
	default:
		status = ui.Badge(ui.Plain, "circle-minus", "Off")
	}
	return g.Group{status, g.If(m.Approval.IsHeld(), ui.Badge(ui.Warn, "shield", "Needs approval"))}
}

// adds names the kinds of thing that a morph adds to the app.
func adds(m *morphs.Morph) []string {
	if m.File == nil {
		return nil
	}
	return slices.DeleteFunc(m.File.Parts(), func(part string) bool { return part == "state" })
}

func locationName(l morphs.Location) string {
	return map[morphs.Location]string{morphs.Project: "This project", morphs.Team: "The team", morphs.Global: "Every project"}[l]
}

func (m *Manager) shownPath(path string) string {
	folders := m.Runtime.Catalog.Folders()
	if inside, ok := strings.CutPrefix(path, folders.Project+string(filepath.Separator)); ok {
		return inside
	}
	if inside, ok := strings.CutPrefix(path, folders.Home+string(filepath.Separator)); ok && folders.Home != "" {
		return filepath.Join("~", inside)
	}
	return path
}

func bullets(lines []string) g.Node {
	return h.Ul(h.Class("mg-lines"), g.Map(lines, func(line string) g.Node { return h.Li(ui.Text(line)) }))
}

func capitalised(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
