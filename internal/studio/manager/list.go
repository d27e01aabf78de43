package manager

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

func (m *Manager) list(query url.Values, listing *morphs.Listing) g.Node {
	back := home
	if len(query) > 0 {
		back += "?" + query.Encode()
	}
	body := g.Group{h.H2(h.Class("mg-section"), g.Text("Start from one of these")), starterTiles()}
	if len(listing.Morphs) > 0 {
		body = g.Group{filters(query, listing), m.rows(query, listing, back)}
	}
	return g.Group{
		ui.Header(ui.Heading{
			Title:    "Cells & Morphs",
			Subtitle: g.Text("A morph is one JSON file that changes this app. Its cell is the part that affects the agent."),
			Actions: g.Group{
				ui.LinkButton(ui.Plain, "download", "Import", home+"?add=import", ui.Swap()),
				ui.LinkButton(ui.Plain, "layout-grid", "Start from…", home+"?add=start", ui.Swap()),
				ui.LinkButton(ui.Accent, "sparkles", "New morph", home+"?add=new", ui.Swap()),
			},
		}),
		body,
		ui.Card("For all morphs",
			setting("Trust this repository", g.Text("Until you do, no morph reads its files or the network, runs code or reaches the agent."),
				toggle("trust", home+"/trust", back, "Trust this repository", listing.Trusted)),
			setting("Morphs reach every session", g.Text("Otherwise their rules, boards and lookups reach the agent only in morph mode. Guards apply either way."),
				toggle("reach", home+"/reach", back, "Morphs reach every session", listing.Policy.ReachesAll)),
			policy(listing.Policy)),
	}
}

func policy(p morphs.Policy) g.Node {
	var rules []string
	if p.RequireSigned != "" {
		rules = append(rules, "A morph must be signed ("+p.RequireSigned+").")
	}
	switch p.Views {
	case "signed":
		rules = append(rules, "Only a signed morph may have views.")
	case "off":
		rules = append(rules, "Views are off.")
	}
	if p.AutoApprove {
		rules = append(rules, "Every morph is approved without asking.")
	}
	return g.If(rules != nil, setting("Policy", ui.Text(strings.Join(rules, " "))))
}

func filters(query url.Values, listing *morphs.Listing) g.Node {
	var parts []string
	for _, m := range listing.Morphs {
		parts = append(parts, adds(m)...)
	}
	slices.Sort(parts)
	menu := func(name, label, all string, words []string) g.Node {
		return h.Select(h.Name(name), h.Aria("label", label), h.Option(h.Value(""), g.Text(all)), g.Map(words, func(word string) g.Node {
			return h.Option(h.Value(word), g.If(query.Get(name) == word, h.Selected()), g.Text(capitalised(word)))
		}))
	}
	return h.Form(h.ID("mg-filters"), h.Class("mg-filters"), h.Action(home), h.Role("search"), ui.Swap(),
		h.Input(h.Type("search"), h.Name("q"), h.Value(query.Get("q")), h.Placeholder("Search morphs"), h.Aria("label", "Search morphs")),
		menu("status", "Status", "Any status", []string{"live", "off", "asleep", "held", "broken"}),
		menu("adds", "What it adds", "Any part", slices.Compact(parts)))
}

func matches(query url.Values, m *morphs.Morph) bool {
	text := strings.ToLower(strings.Join(append(adds(m), m.ID, m.Name, description(m)), " "))
	status, part := query.Get("status"), query.Get("adds")
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query.Get("q"))), func(word string) bool { return !strings.Contains(text, word) }) &&
		(status == "" || status == string(m.Status) || status == "held" && m.Approval.IsHeld()) &&
		(part == "" || slices.Contains(adds(m), part))
}

func description(m *morphs.Morph) string {
	if m.File == nil {
		return ""
	}
	return m.File.Description
}

func (m *Manager) rows(query url.Values, listing *morphs.Listing, back string) g.Node {
	shown := slices.DeleteFunc(slices.Clone(listing.Morphs), func(one *morphs.Morph) bool { return !matches(query, one) })
	if len(shown) == 0 {
		return ui.Card("", ui.Empty("search", "No morph matches", h.P(g.Text("Try other words, or another filter."))))
	}
	return h.Ul(h.Class("card mg-list"), g.Map(shown, func(one *morphs.Morph) g.Node { return m.row(one, back) }))
}

func (m *Manager) row(shown *morphs.Morph, back string) g.Node {
	notes := strings.ReplaceAll(view.Joined(shown.Notes()...), shown.Path, filepath.Base(shown.Path))
	needsCare := len(shown.Problems) > 0 || shown.File == nil || shown.Signature.Verdict == morphs.Invalid ||
		slices.ContainsFunc(shown.Vars, func(v morphs.Var) bool { return v.Scope == "" })
	return h.Li(h.ID("mg-morph-"+shown.ID), m.emblemOf(shown),
		h.Div(h.Class("grow"),
			h.Div(h.Class("row"), h.A(h.Class("mg-name"), h.Href(morphURL(shown.ID)), ui.Swap(), ui.Text(shown.Name)), badges(shown)),
			g.If(description(shown) != "", h.P(h.Class("muted"), ui.Text(description(shown)))),
			g.If(notes != "", h.P(c.Classes{"small": true, "muted": !needsCare, "mg-care": needsCare}, ui.Text(notes))),
			h.Div(h.Class("mg-tags"), g.Map(adds(shown), ui.Tag))),
		h.Div(h.Class("mg-where muted small"), h.P(g.Text(locationName(shown.Location))), h.Code(ui.Text(shown.ID))),
		g.If(shown.Status != morphs.Broken, toggle("switch-"+shown.ID, morphURL(shown.ID)+"/switch", back, shown.Name, shown.On)))
}
