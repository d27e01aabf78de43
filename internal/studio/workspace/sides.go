package workspace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

// The context pane's tabs. A morph's is its id after the prefix.
const (
	facetChat  = ""
	facetFile  = "file"
	facetMorph = "morph:"
)

// maxListed bounds each list of the context pane.
const maxListed = 20

func sidePane(name, label string, state side, children ...g.Node) g.Node {
	return h.Aside(h.ID(name), c.Classes{"ws-side": true, "shut": state.Shut}, h.Aria("label", label), g.Group(children),
		h.Div(h.ID(name+"-grip"), h.Class("ws-grip"), h.Data("grip", name)))
}

func (s *screen) sidebar() g.Node {
	return sidePane("sidebar", "Files", s.layout.Sidebar,
		h.Div(h.ID("sidebar-morphs"), h.Class("ws-strip"), s.panels(placeSidebar, s.focused)),
		h.H2(h.ID("files-title"), h.Class("ws-label"), g.Text("Files")),
		h.Div(h.ID("files"), h.Class("ws-scroll ws-files"), s.has.Part("file-tree", "", s.fileTree)),
		h.Div(h.ID("files-after"), h.Class("ws-strip after"), s.extensions("files.after", s.focused)))
}

func (s *screen) contextPane() g.Node {
	sides, facet := s.placed(placeSide), s.layout.Facet
	var content g.Node
	if id, isMorph := strings.CutPrefix(facet, facetMorph); isMorph && slices.Contains(sides, s.guest(id)) {
		content = s.panel(s.guest(id), "ws-padded", s.focused)
	} else if facet == facetFile && s.layout.File != "" {
		content = s.fileView()
	} else {
		facet, content = facetChat, s.has.Part("chat-facts", "", s.chatFacts)
	}
	tab := func(id string, icon g.Node, label string, more ...g.Node) g.Node {
		return h.Div(h.ID(idOf("facet", id)), h.Class("ws-tab"), tabButton(id == facet, icon, label, do("facet", id)), g.Group(more))
	}
	return sidePane("context", "Context", s.layout.Context,
		h.Div(h.ID("context-before"), h.Class("ws-strip"), s.extensions("context.before", s.focused)),
		h.Div(h.ID("facets"), h.Class("ws-tabs"), tabList("Context",
			tab(facetChat, nil, "Context"),
			g.Map(sides, func(m *guest) g.Node { return tab(facetMorph+m.id(), s.icon(m), m.title()) }),
			g.If(s.layout.File != "", tab(facetFile, ui.Icon("file"), baseName(s.layout.File), iconButton("x", "Close the file", do("file", "")))))),
		h.Div(h.ID(idOf("shown", facet)), h.Class("ws-scroll"), h.Role("tabpanel"), content))
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func (s *screen) chatFacts() g.Node {
	tab := s.focused
	turns, _ := s.Chat.Transcript(s.request.Context(), tab.ID) // the pane tells of the error
	spent := tab.Spent()
	pair := func(label, text string) g.Node {
		return g.If(text != "", g.Group{h.Dt(g.Text(label)), h.Dd(h.Title(view.Inert(text)), ui.Text(text))})
	}
	var edited []string
	for _, turn := range turns {
		edited = append(edited, turn.Files...)
	}
	recent := slices.DeleteFunc(slices.Clone(turns[max(0, len(turns)-maxListed):]), func(t chat.Turn) bool { return t.Run == "" })
	slices.Reverse(recent)
	return h.Div(h.Class("ws-facet"),
		section("This chat", h.Dl(h.Class("ws-pairs"),
			pair("Model", cmp.Or(s.models.of(tab).Name, "None yet")), pair("Mode", tab.Mode.Label()),
			pair("Agent", tab.Agent), pair("Skills", strings.Join(tab.Skills, ", ")),
			g.If(spent.Calls > 0, pair("Used", spent.Tokens())), pair("Cost", tab.Cost()),
			g.If(tab.Context.Tokens > 0, pair("Context", strconv.Itoa(tab.Context.Percent())+"% of "+view.Tokens(tab.Context.Window)))),
			g.If(tab.Context.Tokens > 0, h.Div(h.Class("ws-meter"), ui.Vars("--full", strconv.Itoa(tab.Context.Percent())+"%")))),
		list("Plan", tab.Tasks, taskLine),
		list("Team", tab.Workers, func(w chat.Worker) g.Node {
			tone, icon := lookOf(w.State)
			return line(tone, icon, w.Title, w.Tool)
		}),
		list("Edited", slices.Compact(slices.Sorted(slices.Values(edited))), func(path string) g.Node {
			return h.Button(h.Class("ws-plain ws-line"), do("file", path), ui.Icon("pencil"), clipped(path))
		}),
		list("Receipts", recent, func(turn chat.Turn) g.Node {
			tone, icon := lookOf(turn.Status)
			return h.A(h.Href(ui.RunURL(turn.Run)), line(tone, icon, view.Squeezed(turn.Message[:min(len(turn.Message), 200)]), turn.Cost()), h.Class("ws-receipt"))
		}),
		g.If(len(turns) == 0, quiet("The agent's plan, the files that it edits and each turn's receipt will be listed here.")))
}

func section(title string, content ...g.Node) g.Node {
	return h.Section(h.H2(h.Class("ws-label"), g.Text(title)), g.Group(content))
}

func list[T any](title string, items []T, draw func(T) g.Node) g.Node {
	return g.If(len(items) > 0, section(title, g.Map(items, draw)))
}

func line(tone ui.Tone, icon, text, aside string) g.Node {
	return h.Span(h.Class("ws-line "+tone.Class()), g.If(icon == "loader", h.Data("status", "running")), ui.Icon(icon),
		h.Span(h.Class("grow clip"), h.Title(view.Inert(text)), ui.Text(text)), h.Span(h.Class("muted small"), ui.Text(aside)))
}

func taskLine(task bus.Task) g.Node {
	switch task.Status {
	case "done":
		return line(ui.OK, "circle-check", task.Title, "")
	case "active":
		return line(ui.Accent, "circle-dot", task.Title, "")
	}
	return line(ui.Plain, "circle", task.Title, "")
}

// lookOf returns the tone and icon of a turn, a call or a worker.
func lookOf(status chat.Status) (ui.Tone, string) {
	return ui.Look(map[chat.Status]string{
		chat.Working: "running", chat.Asking: "waiting", chat.Paused: "waiting", chat.Done: "complete", chat.Stopped: "cancelled", chat.Failed: "failed",
	}[status])
}
