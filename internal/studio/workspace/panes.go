package workspace

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
)

func tabButton(isSelected bool, icon g.Node, label string, action g.Node) g.Node {
	return h.Button(h.Class("ws-plain"), h.Role("tab"), aria("selected", isSelected), h.Title(view.Inert(label)), action, icon, clipped(label))
}

// tabList scrolls, so that no name is squeezed away. window.js keeps the selected tab in view.
func tabList(label string, tabs ...g.Node) g.Node {
	return h.Div(h.Class("ws-tab-list"), h.Role("tablist"), h.Aria("label", label), g.Group(tabs))
}

// closing closes a tab, and asks first if that would end its turn.
func closing(tab chat.Tab) g.Node {
	return g.Group{do("close-tab", ""), g.If(tab.Status.IsBusy(), h.Data("confirm", "Stop this tab's turn, and close it?"))}
}

func (s *screen) tabStrip() g.Node {
	return s.has.Part("tab-strip", "", func() g.Node {
		centre := s.centre()
		return h.Div(h.Class("ws-tabs"), tabList("Tabs",
			g.Map(s.placed(placeTab), func(m *guest) g.Node {
				return h.Div(h.ID(idOf("open", m.id())), h.Class("ws-tab"), tabButton(m == centre, s.icon(m), m.title(), do("open", m.id())))
			}),
			g.Map(s.tabs, func(tab chat.Tab) g.Node {
				isShown := centre == nil && slices.Contains(s.layout.Panes, tab.ID)
				return h.Div(h.ID("tab-"+tab.ID), c.Classes{"ws-tab": true, "shown": isShown}, inTab(tab.ID),
					tabButton(isShown && tab.ID == s.focused.ID, signal(tab), tab.Title(), do("focus-tab", tab.ID)),
					iconButton("x", "Close "+tab.Title(), closing(tab)))
			})),
			iconButton("plus", "New chat", h.ID("new-tab"), do("command", "/new")),
			h.Span(h.ID("tab-gap"), h.Class("grow")),
			iconButton("columns", "Side by side", h.ID("split"), do("pane", "split"), aria("pressed", len(s.layout.Panes) > 1)))
	})
}

// signal says by an icon what a tab is doing, or else what it is.
func signal(tab chat.Tab) g.Node {
	switch tone, icon := lookOf(tab.Status); {
	case tab.Status != "" && tab.Status != chat.Done && tab.Status != chat.Stopped:
		return h.Span(h.Class("ws-signal "+tone.Class()), h.Role("img"), h.Aria("label", string(tab.Status)),
			g.If(tab.Status == chat.Working, h.Data("status", "running")), ui.Icon(icon))
	case tab.Desk != nil:
		return ui.Icon("pin")
	case tab.Mode == organisms.Morph:
		return ui.Icon("sparkles")
	}
	return ui.Icon("message-square")
}

func (s *screen) panes() g.Node {
	return h.Div(h.ID("panes"), h.Class("ws-panes"), g.Map(s.layout.Panes, func(id string) g.Node { return s.pane(s.tab(id)) }))
}

func (s *screen) pane(tab chat.Tab) g.Node {
	id := func(part string) g.Node { return h.ID(part + "-" + tab.ID) }
	extensions := func(target string) g.Node { return s.extensions(target, tab, tab.ID) }
	isFocused := tab.ID == s.focused.ID
	return h.Section(id("pane"), c.Classes{"ws-pane": true, "focused": isFocused}, inTab(tab.ID), h.Aria("label", view.Inert(tab.Title())),
		s.pigment.decorate("pane"), draw.Backdrop("backdrop-"+tab.ID, s.pigment.backdrop),
		g.If(len(s.layout.Panes) > 1, h.Header(id("head"), h.Class("ws-pane-head"),
			h.B(id("name"), h.Class("clip"), ui.Text(tab.Title())), extensions("pane.header"), iconButton("x", "Close this pane", id("unsplit"), do("close-pane", "")))),
		h.Div(id("top"), h.Class("ws-strip ws-column top"), extensions("chat.header")),
		h.Div(id("stage"), h.Class("ws-stage"), s.stage(tab),
			g.If(isFocused, h.Div(id("floats"), h.Class("ws-strip ws-floats"), s.panels(placeFloat, tab)))),
		h.Div(id("above"), h.Class("ws-strip ws-column"), extensions("chat.footer"), s.panels(placeDock, tab, tab.ID), extensions("composer.before")),
		h.Div(id("input"), h.Class("ws-column ws-input"), s.deskStrip(tab), s.input(tab)),
		h.Div(id("below"), h.Class("ws-strip ws-column"), extensions("composer.after")))
}

// stage draws the messages, or what stands for them.
func (s *screen) stage(tab chat.Tab) g.Node {
	turns, err := s.Chat.Transcript(s.request.Context(), tab.ID)
	if err != nil {
		return h.Div(h.Class("ws-column ws-turns"), trouble(err))
	}
	if replaced := s.replacement(slotEmpty, tab); replaced != nil && len(turns) == 0 {
		return replaced
	}
	if replaced := s.replacement(slotTranscript, tab); replaced != nil { // which cannot hide what waits for the user
		return g.Group{replaced, g.If(tab.Status == chat.Paused || tab.Status == chat.Asking,
			h.Div(h.ID("asked-"+tab.ID), h.Class("ws-column ws-turns ws-asked"), s.pending(tab, turns)))}
	}
	if len(turns) == 0 {
		return s.has.Part("welcome-"+tab.ID, "", func() g.Node { return s.welcome(tab) })
	}
	return s.transcript(tab, turns)
}

func (s *screen) welcome(tab chat.Tab) g.Node {
	emblem, title, advice := "message-square", "What shall we work on?", "Edits and commands ask first, and every turn leaves a receipt."
	switch {
	case tab.Mode == organisms.Morph:
		emblem, title, advice = "sparkles", "Describe a morph", "A notebook, a board of your tickets, a timer that chimes. The Cellwright writes it, and you turn it on."
	case tab.Desk != nil:
		emblem, title, advice = "pin", tab.Title(), "This tab is that row's desk. The agent is told of the row in every turn."
	}
	var suggestions g.Group
	for _, m := range s.guests {
		for _, control := range m.Tree.Welcome {
			suggestions = append(suggestions, m.control(control, h.Class("button tone-plain"), h.Title(view.Inert(control.Hint)), s.icon(m, control.Icon), ui.Text(control.Label)))
		}
	}
	if len(s.listing.Morphs) == 0 && tab.Mode != organisms.Morph {
		suggestions = g.Group{
			ui.Button(ui.Plain, "git-pull-request", "Review my changes", do("stage", "/review")),
			ui.LinkButton(ui.Plain, "shapes", "Add a board, a notebook or a timer", morphsPath, ui.Swap()),
		}
	}
	return h.Div(h.Class("ws-welcome"), h.Div(h.Class("emblem"), ui.Icon(emblem)), h.H2(ui.Text(title)), h.P(g.Text(advice)),
		g.If(len(suggestions) > 0, h.Div(h.Class("row"), suggestions)))
}

// deskStrip helps a person back into the work of a desk.
func (s *screen) deskStrip(tab chat.Tab) g.Node {
	if tab.Desk == nil || tab.Turns == 0 || tab.Status.IsBusy() {
		return nil
	}
	away := "Just now"
	if time.Since(tab.Used) >= time.Minute {
		away = "Away " + strings.TrimSpace(humanize.RelTime(tab.Used, time.Now(), "", ""))
	}
	return h.Div(h.ID("desk-"+tab.ID), h.Class("ws-desk"), ui.Icon("pin"), h.B(g.Text(away)),
		h.Span(h.Class("grow clip muted"), ui.Text(tab.Card().Said)),
		g.If(s.guest(tab.Desk.Morph) != nil, iconButton("kanban", "Back to the board", do("open", tab.Desk.Morph))),
		ui.Button(ui.Plain, "play", "Resume", do("resume", "")))
}
