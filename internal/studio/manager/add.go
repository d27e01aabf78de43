package manager

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
)

// addPage draws one of the three ways to get a morph.
func (m *Manager) addPage(way string) g.Node {
	top := func(title, subtitle string) g.Node {
		return h.Div(crumbs(title), ui.Header(ui.Heading{Title: title, Subtitle: g.Text(subtitle)}))
	}
	switch way {
	case "new":
		return g.Group{top("New morph", "Say what you want. The Cellwright writes the file and tries it; you turn it on."), ui.Card("", wishForm())}
	case "import":
		return g.Group{top("Import", "Paste a morph's JSON, or A2UI messages to convert. It is added switched off."), ui.Card("", importForm())}
	}
	m.mu.Lock()
	directories := m.directories
	m.mu.Unlock()
	return g.Group{
		top("Start from…", "Each is added switched off, so you can read what it reaches first."),
		starterTiles(),
		ui.Card("Install from GitHub", ui.Form(home+"/install", h.ID("mg-install"), h.Div(h.Class("mg-inline"),
			h.Input(h.Name("ref"), h.Required(), h.Placeholder("owner/repo/path/to/morph.json"), h.Aria("label", "The morph's place on GitHub")),
			ui.Button(ui.Plain, "download", "Install")))),
		ui.Card("Directory",
			setting("Morphs that others have shared", g.Text("The public directory and your organisation's. Nothing is fetched until you ask."),
				form("directory", home+"/directory", home+"?add=start", ui.Button(ui.Plain, "globe", "Browse"))),
			g.Map(directories, directory)),
	}
}

func wishForm() g.Node {
	return ui.Form(home+"/new", h.ID("mg-new"), h.Div(h.Class("stack"),
		h.Textarea(h.Name("wish"), h.Class("mg-wish"), h.Required(), h.AutoFocus(), h.Aria("label", "What the morph should do"),
			h.Placeholder("A board of my open pull requests, with a button on each that starts a review")),
		h.Div(h.Class("row"), ui.Button(ui.Accent, "sparkles", "Open the Cellwright"))))
}

func importForm() g.Node {
	return ui.Form(home+"/import", h.ID("mg-import"), h.Div(h.Class("stack"),
		h.Textarea(h.Name("text"), h.Class("mg-json"), h.Required(), h.AutoFocus(), g.Attr("spellcheck", "false"), h.Aria("label", "JSON"), h.Placeholder(`{ "name": …, "surface": … }`)),
		h.Div(h.Class("row"),
			ui.Button(ui.Plain, "copy", "Paste from the clipboard", h.Type("button"), h.Data("paste", "text")),
			h.Span(h.Class("grow")),
			h.Label(h.Class("mg-inline muted"), g.Text("For"), h.Select(h.Name("location"), g.Map(morphs.Locations(), func(l morphs.Location) g.Node {
				return h.Option(h.Value(string(l)), g.If(l == morphs.Global, h.Selected()), g.Text(locationName(l)))
			}))),
			ui.Button(ui.Accent, "download", "Import"))))
}

func starterTiles() g.Node {
	return ui.Form(home+"/start", h.ID("mg-starters"), h.Div(h.Class("mg-tiles"), g.Map(starters.All(), func(s starters.Starter) g.Node {
		return h.Button(h.Class("card mg-tile"), h.Name("starter"), h.Value(s.ID), emblem(ui.Icon(s.Icon), s.Accent),
			h.Span(h.Strong(g.Text(s.Name)), h.Span(h.Class("muted small"), g.Text(s.Description))))
	})))
}

func directory(d install.Directory) g.Node {
	return h.Div(h.Class("stack mg-directory"), h.H3(h.Class("mg-section"), ui.Text(d.Host)),
		g.If(d.Error != "", ui.Notice(ui.Warn, ui.Text(ui.Sentence(d.Error)))),
		g.If(d.Error == "" && len(d.Entries) == 0, h.P(h.Class("muted"), g.Text("It lists no morphs."))),
		g.Map(d.Entries, func(e install.Entry) g.Node {
			return setting(e.Name,
				g.Group{
					h.P(ui.Text(e.Description)),
					g.If(e.Author != "", h.P(ui.Text("By "+e.Author))),
					g.If(len(e.Reach) > 0, h.P(ui.Text("Says that it talks to "+strings.Join(e.Reach, ", ")))),
					h.Div(h.Class("mg-tags"), g.Map(e.Kinds, ui.Tag)),
				},
				ui.Form(home+"/install", submit("download", "Install", "ref", e.Ref)))
		}))
}
