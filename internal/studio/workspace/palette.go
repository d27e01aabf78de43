package workspace

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

// palette lists all that can be done from anywhere. menus.js narrows it down.
func (s *screen) palette() g.Node {
	return h.Dialog(h.ID("palette"), h.Class("ws-dialog"), h.Aria("label", "Command palette"),
		h.Label(ui.Icon("search"), h.Input(h.ID("palette-search"), h.Placeholder("Search for a command, a tab or a panel"), h.Aria("label", "Search"), h.AutoComplete("off"))),
		h.Div(h.Class("ws-scroll"), h.Role("listbox"), h.TabIndex("-1"), s.has.Part("palette-entries", "", s.paletteEntries)),
		h.P(h.Class("muted"), g.Text("Nothing matches.")))
}

func (s *screen) paletteEntries() g.Node {
	var entries g.Group
	entry := func(icon g.Node, label, hint string) g.Node {
		return g.Group{
			h.Class("ws-plain ws-option"), h.Role("option"), h.TabIndex("-1"), h.Data("own", "hidden aria-selected"),
			icon, clipped(label), h.Span(h.Class("muted small"), ui.Text(hint)),
		}
	}
	add := func(icon g.Node, label, hint string, action g.Node) {
		entries = append(entries, h.Button(action, entry(icon, label, hint)))
	}
	for _, m := range s.guests {
		for _, control := range m.Tree.Palette {
			entries = append(entries, m.control(control, entry(s.icon(m, control.Icon), control.Label, view.Joined(control.Hint, m.Tree.Name))))
		}
	}
	for _, m := range s.placed(placeCanvas, placeTab, placeSide) {
		add(s.icon(m), m.title(), "Panel", do("open", m.id()))
	}
	for _, a := range s.additions(pageTarget) {
		entries = append(entries, h.A(h.Href(a.path()), ui.Swap(), entry(s.icon(a.guest, a.Icon), a.title(), "Page")))
	}
	for _, tab := range s.tabs {
		add(signal(tab), tab.Title(), "Tab", do("focus-tab", tab.ID))
	}
	for i, section := range append(ownSections(), s.otherSections()...) {
		entries = append(entries, h.A(h.Href(section.Path), g.If(i < len(ownSections()), ui.Swap()), entry(ui.Icon(section.Icon), section.Title, "Page")))
	}
	add(ui.Icon("panel-left"), "Show or hide the files", "", do("pane", "sidebar"))
	add(ui.Icon("panel-right"), "Show or hide the context pane", "", do("pane", "context"))
	add(ui.Icon("pencil"), "Rename this tab", "", do("dialog", renameDialog))
	add(ui.Icon("x"), "Close this tab", "", closing(s.focused))
	for _, command := range s.commands() {
		action := do("command", "/"+command.Name)
		if needsArgs(command) {
			action = do("stage", "/"+command.Name+" ")
		}
		add(ui.Icon("terminal"), command.Hint, "/"+command.Name, action)
	}
	return entries
}
