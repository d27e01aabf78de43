package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

func (s *screen) toolsPage() (ui.Page, error) {
	return ui.Page{Title: "My tools", Section: toolsPath, Body: g.Group{
		ui.Header(ui.Heading{
			Title: "My tools", Subtitle: g.Text("What morphs add to this workspace, and what its agent can use."),
			Actions: ui.LinkButton(ui.Plain, "shapes", "Cells & Morphs", morphsPath, ui.Swap()),
		}),
		h.Div(h.ID("tools-before"), h.Class("ws-strip"), s.extensions("tools.before", s.focused)),
		s.has.Part("tools", "", func() g.Node {
			return h.Div(h.Class("split"), h.Div(h.Class("stack"), s.morphSwitches(), s.slotChoices()), h.Div(h.Class("stack"), s.agentTools()))
		}),
		h.Div(h.ID("tools-after"), h.Class("ws-strip"), s.extensions("tools.after", s.focused)),
	}}, nil
}

func (s *screen) morphSwitches() g.Node {
	if len(s.listing.Morphs) == 0 {
		return ui.Card("Morphs", quiet("A morph is one JSON file that adds a panel, a board or a command. Start from one in Cells & Morphs."))
	}
	return ui.Card("Morphs", rows(g.Map(s.listing.Morphs, func(m *morphs.Morph) g.Node {
		if m.File == nil {
			return row(ui.Icon("circle-alert"), m.Name, m.Reason, ui.LinkButton(ui.Plain, "", "Details", morphPath(m.ID), ui.Swap()))
		}
		icon := s.easel.Icon(m.File.Icon)
		if icon == nil {
			icon = ui.Icon("shapes")
		}
		return g.Group{
			row(icon, m.Name, cmp.Or(m.Reason, m.File.Description),
				g.If(m.Approval.IsHeld(), ui.LinkButton(ui.Warn, "shield", "Review", morphPath(m.ID), ui.Swap())),
				toggle(m.Name, m.On, h.ID(idOf("morph", m.ID)), do("switch", m.ID))),
			g.If(m.IsLive(), g.Map(m.File.Extensions, func(e morph.Extension) g.Node { return extensionSwitch(m, e) })),
		}
	})))
}

func extensionSwitch(m *morphs.Morph, e morph.Extension) g.Node {
	var kinds []string
	for _, block := range e.Blocks {
		kinds = append(kinds, block.Kind())
	}
	title := cmp.Or(e.Title, e.ID)
	return row(h.Data("inner", ""), title, view.Joined(e.Target, strings.Join(slices.Compact(kinds), ", ")),
		toggle(title, slices.Contains(m.Extensions, e.ID), h.ID(idOf("switch", m.ID, e.ID)), do("extend", m.ID+"/"+e.ID)))
}

func (s *screen) slotChoices() g.Node {
	var choices g.Group
	for _, m := range s.guests {
		if m.Tree.Surface == nil || m.Tree.Surface.Slot == "" {
			continue
		}
		slot := m.Tree.Surface.Slot
		part := map[string]string{slotTranscript: "the transcript", slotComposer: "the composer", slotEmpty: "the empty tab"}[slot]
		detail, button := "Can replace "+part, ui.Button(ui.Plain, "", "Use here", h.ID(idOf("use", m.id())), do("replace", m.id()), choice(slot))
		if s.listing.Replacements[slot] == m.id() {
			detail, button = "Replaces "+part, ui.Button(ui.Plain, "rotate-ccw", "Restore stock", h.ID(idOf("use", m.id())), do("replace", ""), choice(slot))
		}
		choices = append(choices, row(s.icon(m), m.Tree.Name, detail, button))
	}
	return g.If(len(choices) > 0, ui.Card("Workspace replacements", rows(choices)))
}

func (s *screen) agentTools() g.Node {
	shelves := s.Chat.Library()
	card := func(title string, lines g.Group, advice string) g.Node {
		if len(lines) == 0 {
			return ui.Card(title, quiet(advice))
		}
		return ui.Card(title, rows(lines))
	}
	use := func(command, name string, isUsed bool) g.Node {
		if isUsed {
			return ui.Badge(ui.OK, "check", "In this tab")
		}
		return ui.Button(ui.Plain, "", "Use", do("command", command+" "+name))
	}
	return g.Group{
		ui.Card("Built-in tools", h.Div(h.Class("row"), g.Map(organisms.Shape{Kind: organisms.Turn, Mode: s.focused.Mode}.Offered(), ui.Tag)),
			quiet(s.focused.Mode.Label()+" mode: "+s.focused.Mode.Hint()+". The tools and MCP servers of morphogen.yaml are offered too.")),
		card("Skills", g.Map(shelves.Skills, func(skill library.Skill) g.Node {
			return row(ui.Icon("book-open"), skill.Name, skill.Description, use("/skill", skill.Name, slices.Contains(s.focused.Skills, skill.Name)))
		}), "Write one as .agents/skills/NAME/SKILL.md."),
		card("Agents", g.Map(shelves.Agents, func(agent library.Agent) g.Node {
			return row(ui.Icon("bot"), agent.Name, agent.Description, use("/agent", agent.Name, s.focused.Agent == agent.Name))
		}), "Write one as .agents/agents/NAME.md."),
		trouble(errors.Join(shelves.Problems...)),
	}
}

func (s *screen) keysPage() (ui.Page, error) {
	names, err := s.Keys.Names()
	return ui.Page{Title: "Keys", Section: toolsPath, Body: g.Group{
		ui.Header(ui.Heading{Title: "Keys", Subtitle: g.Text("A morph that you have approved reads one as {{secret:NAME}}. No page, receipt or model is shown its value.")}),
		ui.Card("Add or replace a key", h.Form(h.Class("ws-form"), h.Data("do", "set-key"),
			h.Input(h.Name("arg"), h.Aria("label", "Name"), h.Placeholder("JIRA_TOKEN"), h.Required(), h.AutoComplete("off")),
			h.Input(h.Name("secret"), h.Type("password"), h.Aria("label", "Value"), h.Placeholder("Value"), h.Required(), h.AutoComplete("off")),
			ui.Button(ui.Accent, "", "Keep it"))),
		g.If(len(names) > 0, ui.Card("Kept for all your projects", rows(g.Map(names, func(name string) g.Node {
			return row(ui.Icon("key"), name, "", ui.Button(ui.Bad, "", "Remove", do("remove-key", name), h.Data("confirm", "Remove "+name+"? Its value cannot be had back.")))
		})))),
	}}, err
}
