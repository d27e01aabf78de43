package workspace

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/theme"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// A dialog is one of the app's own. The zero value is none.
type dialog struct {
	kind, tab   string
	title, text string // of a report
}

// The kinds of dialog.
const (
	reportDialog   = "report"
	themeDialog    = "theme"
	sessionsDialog = "sessions"
	renameDialog   = "rename"
	modelDialog    = "model"
)

// maxSessions is how many the dialog lists. "/session list" has them all.
const maxSessions = 100

// A window is a dialog's frame, which is the app's whoever fills it.
type window struct {
	id, shape, tab, title string
	icon, body, footer    g.Node
	dismiss               g.Node // the action that closes it
}

func (w window) draw() g.Node {
	// It takes the focus itself, lest a key that was meant for the composer press one of its buttons.
	return h.Dialog(h.ID(w.id), h.Class("ws-dialog"), h.Data("shape", cmp.Or(w.shape, "dialog")), inTab(w.tab), h.Aria("label", view.Inert(w.title)), h.TabIndex("-1"),
		h.Header(w.icon, h.H2(h.Class("grow"), ui.Text(w.title)), iconButton("x", "Close", w.dismiss, h.Data("dismiss", ""))),
		h.Div(h.Class("ws-dialog-body"), w.body), g.If(w.footer != nil, h.Footer(w.footer)))
}

func (s *screen) dialogs() g.Node {
	return h.Div(h.ID("dialogs"), g.Map(s.layout.popups, s.popup), s.ownDialog(), s.confirmation())
}

func (s *screen) popup(open popup) g.Node {
	m := s.guest(open.morph)
	if m == nil {
		return nil
	}
	i := slices.IndexFunc(m.Tree.Popups, func(p viewtree.Popup) bool { return p.ID == open.id })
	if i < 0 {
		return nil
	}
	p, tab := m.Tree.Popups[i], s.tab(open.tab)
	id := idOf("popup", m.id(), p.ID, p.Shape)
	w := window{
		id: id, shape: p.Shape, tab: tab.ID, title: cmp.Or(p.Title, m.Tree.Name), icon: s.icon(m, p.Icon),
		dismiss: g.Group{do("close-popup", m.id()), choice(p.ID)},
		body: g.Group{
			g.If(p.Body != "", h.P(h.ID(id+":lead"), h.Class("muted"), ui.Text(p.Body))),
			s.mount(m, id+":blocks", tab, func(m *draw.Morph) g.Node { return m.Blocks(m.Tree.Popups[i].Blocks, draw.Column) }, h.Class("ws-mount")),
		},
	}
	if len(p.Actions) > 0 {
		w.footer = s.mount(m, id+":actions", tab, func(m *draw.Morph) g.Node { return m.Buttons(m.Tree.Popups[i].Actions) }, h.Class("grow"))
	}
	return w.draw()
}

func (s *screen) ownDialog() g.Node {
	d := s.layout.dialog
	w := window{id: "dialog-" + d.kind, tab: d.tab, dismiss: do("dialog", "")}
	switch d.kind {
	case reportDialog:
		w.title, w.body = d.title, ui.Markdown(d.text)
	case themeDialog:
		w.title, w.body = "Theme", s.themeChoices()
	case sessionsDialog:
		w.title, w.body = "Sessions", s.sessions()
	case renameDialog:
		w.title, w.body = "Rename this tab", askFor("rename", "Name", s.tab(d.tab).Label, "", "Rename")
	case modelDialog:
		w.title, w.body = "Use another model", g.Group{
			askFor("model", "Model", "", "ollama/qwen3", "Use it"),
			quiet("Write PROVIDER/ID, or the name of an executor in morphogen.yaml. A provider's key comes from the environment of “morphogen serve”."),
		}
	default:
		return nil
	}
	return w.draw()
}

func askFor(action, label, text, example, button string) g.Node {
	return h.Form(h.Class("ws-form"), h.Data("do", action),
		h.Input(h.Name("arg"), h.Aria("label", label), h.Value(text), h.Placeholder(example), h.Required(), h.AutoFocus(), h.AutoComplete("off")),
		ui.Button(ui.Accent, "", button))
}

func (s *screen) themeChoices() g.Node {
	themes, faults := s.themes.List()
	chosen := s.themes.Chosen().ID
	return g.Group{
		h.Div(h.Class("ws-themes"), g.Map(themes, func(t theme.Theme) g.Node {
			return h.Button(h.Class("ws-plain ws-theme"), do("command", "/theme "+t.ID), aria("pressed", t.ID == chosen),
				h.Data("scheme", cmp.Or(t.Scheme, "system")), ui.Vars(t.Tokens().Tokens...), clipped(t.ID))
		})),
		g.If(s.pigment.theme != "", quiet("A morph sets the theme for as long as it is on.")), trouble(faults),
	}
}

func (s *screen) sessions() g.Node {
	sessions := s.Chat.Sessions()
	if len(sessions) == 0 {
		return quiet("There has been no conversation yet.")
	}
	return rows(g.Map(sessions[:min(len(sessions), maxSessions)], func(tab chat.Tab) g.Node {
		return row(signal(tab), tab.Title(), view.Joined(view.Count(tab.Turns, "turn"), humanize.Time(tab.Used), tab.Cost()),
			ui.Button(ui.Plain, "", "Open", do("command", "/session load "+tab.ID)),
			iconButton("trash", "Delete "+tab.Title(), do("command", "/session delete "+tab.ID),
				h.Data("confirm", "Delete “"+view.Inert(tab.Title())+"” and its receipts? This cannot be undone.")))
	}))
}

// confirmation asks about the oldest call that waits, and shows all that it would send.
func (s *screen) confirmation() g.Node {
	waiting, _ := s.Morphs.Confirmations(s.request.Context()) // they are among the studio's gates too
	if len(waiting) == 0 {
		return nil
	}
	call := waiting[0]
	decide := func(decision string) g.Node { return g.Group{do("confirm", call.Run), choice(decision)} }
	return window{
		id: "confirm-" + call.Run, tab: call.Tab, title: call.Name + ": " + call.Question, icon: ui.Icon("send"), dismiss: decide(reject),
		body:   requestOf(call),
		footer: h.Div(h.Class("row"), h.Data("question", ""), ui.Button(ui.Plain, "", "Cancel", decide(reject)), ui.Button(ui.Accent, "", "Send", decide(approve))),
	}.draw()
}

func requestOf(call morphs.Confirmation) g.Node {
	r := call.Request
	return g.Group{
		ui.Code(r.Get("method").TextOrEmpty() + " " + r.Get("url").TextOrEmpty()),
		g.Iff(!r.Get("body").IsZero(), func() g.Node { return ui.Value(r.Get("body")) }),
	}
}

// confirmationTemplate is what host.js fills in.
func confirmationTemplate() g.Node {
	return h.Template(h.ID("confirmation"), h.Dialog(h.Class("ws-dialog"), h.TabIndex("-1"),
		h.Header(ui.Icon("shield"), h.H2(h.Class("grow"))), h.Div(h.Class("ws-dialog-body"), ui.Code("")),
		h.Footer(h.Form(h.Method("dialog"), h.Class("row"), ui.Button(ui.Plain, "", "Cancel"), ui.Button(ui.Accent, "", "Allow", h.Value("yes"))))))
}
