package manager

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/a2ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism/document"
)

// card is the page of one morph.
type card struct {
	*morphs.Morph
	manager *Manager
	url     string
}

func (m *Manager) detail(r *http.Request, policy morphs.Policy, shown *morphs.Morph) g.Node {
	c := card{shown, m, morphURL(shown.ID)}
	query := r.URL.Query()
	page := g.Group{
		c.header(),
		g.If(query.Has("delete"), c.confirmDelete()),
		g.Iff(c.Approval.IsHeld(), func() g.Node { return approvalCard(shown) }),
		g.Iff(query.Has("added"), c.added),
		g.If(c.Reason != "" && c.File != nil, ui.Notice(ui.Info, ui.Text(ui.Sentence(c.Reason)))),
		g.If(c.ViewsBlocked != "", ui.Notice(ui.Warn, ui.Text(ui.Sentence(c.ViewsBlocked)))),
	}
	if c.File == nil {
		return append(page, c.problems(), c.file(), c.change())
	}
	var reach morphs.Reach
	program, err := c.Program()
	if err == nil {
		reach = morphs.ReachOf(program, m.Runtime.Feeds)
	}
	return append(page, c.trust(reach), c.problems(),
		h.Div(h.ID("mg-columns"), h.Class("mg-columns"),
			h.Div(h.Class("stack"), c.preview(r, reach), c.change(), c.file()),
			h.Div(h.Class("stack"), c.reach(reach, err), c.settings(), c.agent(policy))))
}

func (c card) form(verb string, children ...g.Node) g.Node {
	return form(verb, c.url+"/"+verb, c.url, children...)
}

func (c card) header() g.Node {
	return h.Div(h.ID("mg-top"), crumbs(c.Name),
		h.Header(h.Class("mg-top"), c.manager.emblemOf(c.Morph),
			h.Div(h.Class("grow"), h.Div(h.Class("row"), h.H1(ui.Text(c.Name)), badges(c.Morph)), h.P(h.Class("muted"), ui.Text(description(c.Morph)))),
			g.If(c.File != nil, h.Div(h.Class("row"),
				h.Span(h.ID("mg-state"), h.Class("muted"), g.Text(capitalised(c.Switch()))),
				toggle("switch", c.url+"/switch", c.url, c.Name, c.On)))))
}

func (c card) added() g.Node {
	c.manager.mu.Lock()
	lost := c.manager.lost[c.ID]
	c.manager.mu.Unlock()
	return h.Div(h.ID("mg-added"), h.Class("stack"),
		g.If(!c.On, ui.Notice(ui.OK, g.Text("Added, and switched off. Read its reach, then turn it on or have the Cellwright adapt it."))),
		g.If(lost != nil, ui.Card("Lost on the way from A2UI", bullets(lost))))
}

func (c card) trust(reach morphs.Reach) g.Node {
	readsOutside := slices.ContainsFunc(reach.Requests, func(d compile.Destination) bool { return d.Scheme != "engine" })
	if c.Trusted || !readsOutside && len(reach.Pages) == 0 && c.Approval.Consent == morphs.Unneeded {
		return nil
	}
	return h.Div(h.ID("mg-untrusted"), ui.Notice(ui.Warn, setting("This repository is not trusted",
		g.Text("So no morph reads its files or the network, runs code or reaches the agent. Trust it if you know where it came from."),
		form("trust", home+"/trust", c.url, submit("", "Trust this repository", "on", "true")))))
}

func (c card) problems() g.Node {
	if c.File != nil && len(c.Problems) == 0 {
		return nil
	}
	title := "This file is no morph"
	if c.File != nil {
		title = view.Count(len(c.Problems), "problem") + "; the rest works"
		if lost := c.File.Written.Get("pulses").Len() - len(c.File.Pulses); lost > 0 {
			title = fmt.Sprint(view.Count(len(c.Problems), "problem"), ", and ", view.Count(lost, "pulse"), " lost; the rest works")
		}
	}
	return h.Div(h.ID("mg-problems"), ui.Card(title,
		g.If(len(c.Problems) == 0, ui.Text(c.Reason)),
		g.Map(c.Problems, func(p document.Problem) g.Node {
			return h.Div(h.Class("mg-problem"),
				h.Code(h.Class("muted"), g.If(p.Line > 0, g.Textf("%d:%d", p.Line, p.Column))),
				h.P(g.If(p.Path != "", h.Code(ui.Text(p.Path+" "))), ui.Text(p.Message), g.If(p.Hint != "", h.Span(h.Class("muted"), ui.Text("; "+p.Hint)))))
		})))
}

// panelLoadsPages reports whether drawing the panel would make the browser ask a host for a picture or a page.
func (c card) panelLoadsPages() bool {
	panel := *c.File
	panel.Popups, panel.Extensions, panel.Pigment = nil, nil, nil
	program, err := compile.Compile(c.ID, &panel)
	return err != nil || len(program.Reach().Pages) > 0
}

func (c card) preview(r *http.Request, reach morphs.Reach) g.Node {
	var drawn g.Node
	switch {
	case c.File.Surface == nil:
		drawn = h.P(h.Class("muted"), g.Text("This morph has no panel to show."))
	case len(reach.Pages) > 0 && !c.MayUseNetwork() && !r.URL.Query().Has("preview") && c.panelLoadsPages():
		// Reading about a morph must not tell its author's server anything.
		drawn = setting("Its panel loads from the web", g.Text("Its reach names the hosts that would hear of it."),
			ui.LinkButton(ui.Plain, "eye", "Show it", c.url+"?preview", h.ID("mg-show-preview"), ui.Swap()))
	default:
		drawn = h.Div(h.ID("mg-preview"), h.Class("mg-preview"), c.manager.Preview(r, c.ID))
	}
	return ui.Card("Preview", drawn,
		g.If(len(adds(c.Morph)) > 0, h.Div(h.Class("mg-tags"), h.Span(h.Class("muted small"), g.Text("Adds")), g.Map(adds(c.Morph), ui.Tag))),
		g.If(len(c.File.Extensions) > 0, h.P(h.Class("muted small"),
			g.Textf("%d of %s on. Each has its own switch in My tools.", len(c.Extensions), view.Count(len(c.File.Extensions), "extension")))))
}

func (c card) change() g.Node {
	if c.Hidden {
		return nil // the Cellwright could not see it
	}
	return ui.Card("Change it", ui.Form(home+"/new", h.ID("mg-change"), ui.Hidden("id", c.ID), h.Div(h.Class("mg-inline"),
		h.Input(h.Name("wish"), h.Placeholder("Adapt it to this project"), h.Aria("label", "What should change")),
		ui.Button(ui.Plain, "sparkles", "Ask the Cellwright"))))
}

func (c card) reach(reach morphs.Reach, failure error) g.Node {
	if failure != nil {
		return ui.Card("Reach", ui.Notice(ui.Bad, ui.Text(ui.Sentence(failure.Error()))))
	}
	lines := reach.Reach.Lines() // less the credentials, which follow
	for i, line := range lines {
		lines[i] = capitalised(line)
	}
	if lines == nil {
		lines = []string{"Nothing beyond the screen"}
	}
	return ui.Card("Reach", h.ID("mg-reach"), bullets(lines),
		g.Map(slices.Sorted(maps.Keys(reach.Credentials)), func(name string) g.Node { return credential(name, reach.Credentials[name]) }))
}

func credential(name string, availability feed.Availability) g.Node {
	kind, key, _ := strings.Cut(name, ":")
	badge, advice := ui.Badge(ui.OK, "check", "Set"), "Its value is never shown."
	switch availability {
	case feed.Refused:
		badge, advice = ui.Badge(ui.Bad, "ban", "Refused"), "Morphogen uses this key itself, so no morph gets it."
	case feed.Missing:
		badge, advice = ui.Badge(ui.Warn, "key", "Not set"), "Set it with /keys."
		if kind == "env" {
			advice = "Set this variable before you start the studio."
		}
	}
	return setting(key, g.Text(advice), badge)
}

func (c card) settings() g.Node {
	isGlobal := c.Location == morphs.Global
	other := "here"
	if c.OnScope == morphs.Everywhere {
		other = "for every project"
	}
	settings := g.Group{g.Map(c.Vars, c.variable)}
	if isGlobal || c.OnScope != morphs.InFile {
		explanation := "As the file says."
		if c.OnScope != morphs.InFile {
			explanation = "Set " + other + ". Reset leaves it to a wider setting, or to the file."
		}
		settings = append(settings, setting(capitalised(c.Switch()), g.Text(explanation),
			form("scope", c.url+"/switch", c.url, ui.Hidden("on", fmt.Sprint(c.On)), h.Div(h.Class("row"),
				g.If(isGlobal && c.OnScope != morphs.Everywhere, submit("", "Use everywhere", "scope", string(morphs.Everywhere))),
				g.If(c.OnScope != morphs.InFile, submit("", "Reset", "clear", string(c.OnScope)))))))
	} else if len(c.Vars)+len(c.HiddenRows) == 0 {
		return nil
	}
	return ui.Card("Settings", h.ID("mg-settings"), settings,
		g.If(len(c.HiddenRows) > 0, setting(view.Count(len(c.HiddenRows), "hidden row"), g.Text("Hidden on this machine only."),
			c.form("rows", ui.Button(ui.Plain, "eye", "Show all")))))
}

func (c card) variable(v morphs.Var) g.Node {
	label, field := cmp.Or(v.Label, v.Name), "mg-value-"+v.Name
	source := map[morphs.Scope]string{
		"": "Not set, so the pulses wait.", morphs.InFile: "The default.", morphs.Here: "Set here.", morphs.Everywhere: "Set for every project.",
	}[v.Scope]
	link := func(text, name string, scope morphs.Scope) g.Node {
		return h.Button(h.Class("mg-link"), h.Name(name), h.Value(string(scope)), g.Text(text))
	}
	return form("var-"+v.Name, c.url+"/var", c.url, h.Class("mg-var"), ui.Hidden("name", v.Name),
		h.Label(h.For(field), ui.Text(label)),
		g.If(v.Desc != "", h.P(h.Class("muted small"), ui.Text(v.Desc))),
		h.Div(h.Class("mg-inline"),
			h.Input(h.ID(field), h.Name("value"), h.Value(v.Value), h.Placeholder(v.Placeholder), h.AutoComplete("off"), h.Data("bound", "")),
			submit("", "Save", "scope", string(morphs.Here))),
		h.Div(h.Class("row muted small"), h.Span(g.Text(source)),
			g.If(c.Location == morphs.Global, link("Save for every project", "scope", morphs.Everywhere)),
			g.If(v.Scope == morphs.Here || v.Scope == morphs.Everywhere, link("Reset", "clear", v.Scope))))
}

func (c card) agent(policy morphs.Policy) g.Node {
	approved := setting("Approved", g.Text("Any change to what it declares holds it again."), c.form("revoke", ui.Button(ui.Plain, "", "Revoke")))
	if policy.AutoApprove {
		approved = setting("Approved", g.Text("Your policy approves every morph."))
	}
	return ui.Card("Agent access", h.ID("mg-agent"),
		setting("Hidden from the agent", g.Text("It works on screen, but the agent gets none of its rows, state, rules or guards, and cannot read its file."),
			toggle("hide", c.url+"/hide", c.url, "Hidden from the agent", c.Hidden)),
		g.If(c.Approval.Consent == morphs.Approved, g.Group{approved, allGrants(c.Approval.Grants)}))
}

func (c card) file() g.Node {
	taken := []morphs.Location{c.Location}
	var hidden []g.Node
	for _, other := range c.Shadowed {
		taken = append(taken, other.Location)
		hidden = append(hidden, h.P(g.Text("Hides "), h.Code(ui.Text(c.manager.shownPath(other.Path)))))
	}
	free := slices.DeleteFunc(morphs.Locations(), func(l morphs.Location) bool { return slices.Contains(taken, l) })
	return ui.Card("File", h.ID("mg-file"),
		setting(locationName(c.Location), g.Group{h.P(h.Code(ui.Text(c.manager.shownPath(c.Path)))), g.Group(hidden)},
			g.If(c.Location != morphs.Project, c.form("copy", ui.Button(ui.Plain, "copy", "Make my copy")))),
		g.If(len(free) > 0, c.form("move", h.Div(h.Class("row"), h.Span(h.Class("muted small"), g.Text("Move to")),
			g.Map(free, func(l morphs.Location) g.Node { return submit("", locationName(l), "to", string(l)) })))),
		g.Iff(c.File != nil, c.provenance),
		h.Div(h.Class("row mg-share"),
			copyButton("mg-share", "Share", string(c.Text)),
			g.Iff(c.File != nil && c.File.Surface != nil, c.export),
			h.Span(h.Class("grow")),
			ui.LinkButton(ui.Bad, "trash", "Delete", c.url+"?delete", h.ID("mg-ask-delete"), ui.Swap())))
}

func (c card) provenance() g.Node {
	title, explanation := capitalised(c.Signature.String()), h.Code(ui.Text(c.Signature.Key))
	switch c.Signature.Verdict {
	case morphs.Unsigned:
		explanation = g.Text("Nothing shows who wrote it.")
	case morphs.Invalid:
		explanation = g.Text("The file has changed since it was signed.")
	}
	source := c.File.Source
	if source == nil {
		source = new(morph.Source)
	}
	return h.Div(h.ID("mg-signature"), setting(title, g.Group{
		h.P(explanation),
		g.If(source.URL != "", h.P(g.Text("It says that it came from "), h.Code(ui.Text(source.URL)), g.If(source.At != "", ui.Text(" on "+strings.Split(source.At, "T")[0])))),
	}))
}

func (c card) export() g.Node {
	messages, lost := a2ui.Export(c.File)
	return g.Group{
		copyButton("mg-a2ui", "Copy as A2UI", string(messages)),
		g.If(lost != nil, h.Details(h.Class("mg-more"), h.Summary(g.Textf("A2UI leaves out %s", view.Count(len(lost), "thing"))), bullets(lost))),
	}
}

func copyButton(id, label, text string) g.Node {
	return h.Button(h.ID(id), h.Class("button tone-plain"), h.Type("button"), h.Data("copy", text), h.Data("own", "class"), ui.Icon("copy"), ui.Icon("check"), g.Text(label))
}

func (c card) confirmDelete() g.Node {
	consequence := "Its settings and its saved state go with it. This cannot be undone."
	if len(c.Shadowed) > 0 {
		consequence = "The copy that it hides comes back: " + c.manager.shownPath(c.Shadowed[0].Path)
	}
	return h.Div(h.ID("mg-confirm"), h.Role("alert"), ui.Notice(ui.Bad, setting("Delete "+c.manager.shownPath(c.Path)+"?", ui.Text(consequence),
		ui.LinkButton(ui.Plain, "", "Keep it", c.url, h.ID("mg-keep"), ui.Swap()),
		form("delete", c.url+"/delete", home, ui.Button(ui.Bad, "trash", "Delete", h.Name("path"), h.Value(c.Path))))))
}
