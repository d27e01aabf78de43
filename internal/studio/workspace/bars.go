package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/gitquery"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

// ownSections are the workspace's pages in the navigation.
func ownSections() []ui.Section {
	return []ui.Section{
		{Title: "My work", Path: workPath, Icon: "message-square"},
		{Title: "My tools", Path: toolsPath, Icon: "wrench"},
		{Title: "Morphs", Path: morphsPath, Icon: "shapes"},
	}
}

// otherSections are the studio's pages outside the workspace.
func (s *screen) otherSections() []ui.Section { return s.server.Sections()[1:] }

func (s *screen) titleBar(section string, hasSides bool) g.Node {
	sideSwitch := func(name, icon, label string, state side) g.Node {
		return iconButton(icon, label, h.ID("switch-"+name), do("pane", name), h.Data("side", name), g.If(!hasSides, h.Disabled()), aria("expanded", hasSides && !state.Shut))
	}
	return h.Header(h.ID("titlebar"), h.Class("bar"), s.pigment.decorate("titlebar"),
		ui.Brand(),
		s.has.Part("navigation", "", func() g.Node { return s.navigation(section) }),
		ui.Offline(),
		h.Div(h.ID("toolbar"), h.Class("ws-toolbar"),
			s.has.Part("toolbar-buttons", "", func() g.Node { return s.toolbar(section) }), s.extensions("titlebar.after", s.focused)),
		h.Button(h.ID("open-palette"), h.Class("ws-plain ws-find"), h.Type("button"), ui.Icon("search"), h.Span(g.Text("Commands")),
			h.Kbd(h.Span(h.Class("ws-apple"), g.Text("⌘")), h.Span(h.Class("ws-pc"), g.Text("Ctrl ")), g.Text("K"))),
		sideSwitch("sidebar", "panel-left", "Show or hide the files", s.layout.Sidebar),
		sideSwitch("context", "panel-right", "Show or hide the context pane", s.layout.Context),
		iconButton("ellipsis", "Panels and more", h.ID("open-menu"), h.PopoverTarget("menu")),
		h.Div(h.ID("menu"), h.Class("ws-menu"), h.Popover(), s.has.Part("menu-entries", "", s.menu)),
		ui.SchemeSwitch())
}

func (s *screen) navigation(current string) g.Node {
	return h.Nav(h.Aria("label", "Sections"),
		g.Map(ownSections(), func(section ui.Section) g.Node {
			return section.Link(section.Path == current, h.ID("to"+section.Path), ui.Swap())
		}),
		g.Map(s.additions(pageTarget), func(a addition) g.Node {
			return h.A(h.ID("to"+a.path()), h.Href(a.path()), ui.Swap(), g.If(a.path() == current, h.Aria("current", "page")), s.icon(a.guest, a.Icon), clipped(a.title()))
		}),
		h.Hr(h.ID("sections")),
		g.Map(s.otherSections(), func(section ui.Section) g.Node {
			return section.Link(false, h.ID("to"+section.Path), h.Class("ws-section"), h.Title(section.Title))
		}))
}

// toolbar has each canvas's own button, which no morph can take away, and then the morphs' buttons.
func (s *screen) toolbar(section string) g.Node {
	var buttons g.Group
	for _, m := range s.placed(placeCanvas) {
		isShown, action := section == workPath && m == s.canvas(), do("open", m.id())
		if isShown {
			action = do("focus-tab", s.focused.ID)
		}
		buttons = append(buttons, h.Button(h.ID(idOf("switch", m.id())), h.Class("icon-button"), action, aria("pressed", isShown), named(m.title()), s.icon(m)))
	}
	for _, m := range s.guests {
		for _, control := range m.Tree.Toolbar {
			buttons = append(buttons, m.control(control, h.Class("icon-button"), named(cmp.Or(control.Label, m.Tree.Name)), s.icon(m, control.Icon)))
		}
	}
	return buttons
}

func (s *screen) menu() g.Node {
	check := func(icon, label, pane string, isOn bool) g.Node {
		return option(ui.Icon(icon), label, "", do("pane", pane), h.Data("side", pane), h.Role("switch"), aria("checked", isOn), ui.Icon("check"))
	}
	command := func(icon, label, text string) g.Node { return option(ui.Icon(icon), label, "", do("command", text)) }
	return g.Group{
		check("panel-left", "Files", "sidebar", !s.layout.Sidebar.Shut),
		check("panel-right", "Context", "context", !s.layout.Context.Shut),
		check("columns", "Side by side", "split", len(s.layout.Panes) > 1),
		g.Map(s.placed(placeCanvas, placeTab, placeSide), func(m *guest) g.Node { return option(s.icon(m), m.title(), "", do("open", m.id())) }),
		h.Hr(),
		command("shapes", "Cells & Morphs", "/morphs"), command("clock", "Sessions", "/session"), command("chart", "Usage", "/usage"),
		command("contrast", "Theme", "/theme"), command("key", "Keys", "/keys"),
		h.Div(h.Class("ws-cramped"), h.Hr(), g.Map(s.otherSections(), func(section ui.Section) g.Node { return section.Link(false, h.Class("ws-option")) })),
	}
}

func (s *screen) statusBar() g.Node {
	return h.Footer(h.ID("statusbar"), h.Class("ws-status"), s.pigment.decorate("statusbar"),
		h.Div(h.Class("ws-readings"), s.has.Part("readings", "", s.readings), s.has.Part("chips", "", s.chips), s.extensions("status.after", s.focused)),
		s.has.Part("spending", "", func() g.Node {
			spent := s.focused.Spent()
			return g.If(spent.Calls > 0, h.Button(h.Class("ws-plain ws-chip roomy"), do("command", "/usage"), h.Title("What this chat has used"),
				ui.Text(view.Joined(view.Tokens(spent.TokensIn+spent.TokensOut), s.focused.Cost()))))
		}))
}

func (s *screen) readings() g.Node {
	reading := func(icon, text string) g.Node {
		return g.If(text != "", h.Span(h.Class("ws-chip roomy"), ui.Icon(icon), clipped(text)))
	}
	tabs := func(status chat.Status, tone ui.Tone, words string) g.Node {
		found := slices.DeleteFunc(slices.Clone(s.tabs), func(t chat.Tab) bool { return t.Status != status })
		return g.Iff(len(found) > 0, func() g.Node {
			return h.Button(h.Class("ws-plain ws-chip "+tone.Class()), do("focus-tab", found[0].ID), h.Span(h.Class("ws-dot")), g.Textf("%d %s", len(found), words))
		})
	}
	return g.Group{
		reading("folder", filepath.Base(s.server.Folder)), reading("git-branch", gitquery.Branch(s.server.Folder)),
		tabs(chat.Working, ui.Info, "working"), tabs(chat.Asking, ui.Warn, "waiting for you"), tabs(chat.Paused, ui.Warn, "paused"), s.warnings(),
	}
}

// warnings stay for as long as a morph needs the user, where a notice would pass.
func (s *screen) warnings() g.Node {
	warning := func(tone ui.Tone, icon, text, detail, path string) g.Node {
		return h.A(h.Class("ws-chip "+tone.Class()), h.Href(path), ui.Swap(), h.Title(view.Inert(detail)), ui.Icon(icon), clipped(text))
	}
	var all g.Group
	if s.fault != nil {
		first, _, _ := strings.Cut(s.fault.Error(), "\n")
		all = append(all, warning(ui.Bad, "circle-alert", first, s.fault.Error(), morphsPath))
	}
	for _, m := range s.listing.Morphs {
		switch {
		case m.Status == morphs.Broken:
			all = append(all, warning(ui.Bad, "circle-alert", m.Name+" is broken", m.Reason, morphPath(m.ID)))
		case m.On && m.File.TooNew():
			all = append(all, warning(ui.Plain, "info", m.Name+": "+m.Reason, m.Reason, morphPath(m.ID)))
		case m.IsLive() && m.Approval.IsHeld():
			all = append(all, warning(ui.Warn, "shield", m.Name+" is held", "It waits for your approval.", morphPath(m.ID)))
		case m.IsLive() && !m.Trusted && s.isBlocked(m.ID):
			all = append(all, warning(ui.Warn, "lock", m.Name+" is blocked", "Its feeds wait until you trust this project.", morphPath(m.ID)))
		}
	}
	return all
}

func (s *screen) isBlocked(morph string) bool {
	if m := s.guest(morph); m != nil {
		for _, pulse := range m.Tree.Pulses {
			if pulse.Status == "blocked" {
				return true
			}
		}
	}
	return false
}

func (s *screen) chips() g.Node {
	var chips g.Group
	for _, m := range s.guests {
		if chip := m.Tree.Status; chip != nil && chip.Label != "" {
			chips = append(chips, m.control(*chip, h.Class("ws-plain ws-chip "+draw.Tone(chip.Tone, ui.Plain).Class()), h.Title(view.Inert(m.Tree.Name)),
				s.icon(m, chip.Icon), clipped(chip.Label)))
		}
	}
	return chips
}
