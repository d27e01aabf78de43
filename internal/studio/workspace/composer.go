package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
)

// input draws the composer. A morph's steps aside during a turn, so Stop is always the app's own button.
func (s *screen) input(tab chat.Tab) g.Node {
	if replaced := s.replacement(slotComposer, tab); replaced != nil && !tab.Status.IsBusy() {
		return replaced
	}
	return g.Group{
		g.Iff(s.models.of(tab).Unready != nil, func() g.Node {
			return h.Div(h.ID("unready-"+tab.ID), h.Class("ws-unready"), ui.Notice(ui.Info, ui.Text(ui.Sentence(s.models.of(tab).Unready.Error()))))
		}),
		s.composer(tab),
	}
}

func (s *screen) composer(tab chat.Tab) g.Node {
	id := func(part string) g.Node { return h.ID(part + "-" + tab.ID) }
	placeholder := "Ask anything, or type / for commands"
	if tab.Mode == organisms.Morph {
		placeholder = "Describe a morph, or a change to one"
	}
	send := h.Button(id("send"), h.Class("icon-button ws-send"), named("Send"), ui.Icon("arrow-up"))
	if tab.Status.IsBusy() {
		send = h.Button(id("stop"), h.Class("icon-button ws-send"), named("Stop"), do("command", "/stop"), ui.Icon("square"))
	}
	return h.Form(id("composer"), h.Class("ws-composer"), s.pigment.decorate("composer"),
		h.Div(h.Class("ws-suggestions"), h.Role("listbox"), h.Aria("label", "Commands"), h.Data("keep", "")),
		h.Div(id("attached"), h.Class("ws-attached"), g.Map(s.layout.Attachments[tab.ID], func(a chat.Attachment) g.Node {
			return h.Div(attachment(a), iconButton("x", "Remove "+a.Name, do("detach", a.Digest)))
		})),
		h.Textarea(id("prompt"), h.Class("ws-prompt"), h.Rows("1"), h.Aria("label", "Message"), h.Placeholder(placeholder), g.If(tab.ID == s.focused.ID, h.AutoFocus())),
		h.Div(h.Class("ws-controls"),
			h.Label(h.Class("icon-button"), h.Title("Attach an image"), ui.Icon("paperclip"),
				h.Input(h.Type("file"), h.Class("unseen"), h.Multiple(), h.Accept("image/png,image/jpeg,image/gif,image/webp,application/pdf"), h.Aria("label", "Attach an image"))),
			modePicker(tab), s.modelPicker(tab), send))
}

func attachment(a chat.Attachment) g.Node {
	address := "/files/" + a.Digest
	if !strings.HasPrefix(a.MediaType, "image/") {
		return h.A(h.Class("ws-line ws-attachment"), h.Href(address), h.Target("_blank"), ui.Icon("file-text"), clipped(a.Name))
	}
	return h.Img(h.Class("ws-attachment"), h.Src(address), h.Alt(view.Inert(a.Name)))
}

func picker(action, label string, options ...g.Node) g.Node {
	return h.Select(h.Data("do", action), h.Data("bound", ""), h.Aria("label", label), g.Group(options))
}

func modePicker(tab chat.Tab) g.Node {
	return picker("mode", "Mode", g.Map(append(organisms.Modes(), organisms.Morph), func(mode organisms.Mode) g.Node {
		return h.Option(h.Value(string(mode)), h.Title(mode.Hint()), g.If(mode == tab.Mode, h.Selected()), g.Text(mode.Label()))
	}))
}

// anotherModel is the choice that asks for a name. No model has it.
const anotherModel = "…"

func (s *screen) modelPicker(tab chat.Tab) g.Node {
	current := s.models.of(tab).Name
	isListed := slices.ContainsFunc(s.models.all(), func(m chat.Model) bool { return m.Name == current })
	return picker("model", "Model",
		g.If(!isListed, h.Option(h.Value(""), h.Selected(), ui.Text(cmp.Or(current, "No model")))),
		g.Map(s.models.all(), func(m chat.Model) g.Node {
			return h.Option(h.Value(m.Name), g.If(m.Name == current, h.Selected()), ui.Text(m.Name))
		}),
		h.Option(h.Value(anotherModel), g.Text("Another model…")))
}

// draft tells the scripts of a tab, whether or not its composer is shown. See host.js.
func (s *screen) draft(tab chat.Tab) g.Node {
	var facts struct {
		Tab struct {
			ID      string `json:"id"`
			Label   string `json:"label"`
			ModelID string `json:"modelId"`
			Mode    string `json:"mode"`
			TurnID  string `json:"turnId"`
		} `json:"tab"`
		Attachments []string `json:"attachments"`
		Busy        bool     `json:"busy"`
	}
	facts.Tab.ID, facts.Tab.Label, facts.Tab.Mode, facts.Tab.TurnID = tab.ID, tab.Title(), string(tab.Mode), tab.Run
	facts.Tab.ModelID, facts.Busy = s.models.of(tab).Name, tab.Status.IsBusy()
	for _, a := range s.layout.Attachments[tab.ID] {
		facts.Attachments = append(facts.Attachments, a.Name)
	}
	text, _ := json.Marshal(facts, jsontext.AllowInvalidUTF8(true)) // it holds only texts
	// A window reads the draft once, so a change of it alone need not be sent.
	return s.has.Part("facts-"+tab.ID, string(text), func() g.Node {
		return h.DataEl(h.ID("draft-"+tab.ID), h.Value(s.layout.Drafts[tab.ID]), h.Data("facts", string(text)))
	})
}

// commands lists the built-in ones, and then those of the morphs.
func (s *screen) commands() []chat.Command {
	all := chat.Commands()
	all[slices.IndexFunc(all, func(c chat.Command) bool { return c.Name == "morphs" })].Hint += ": " + s.census()
	for _, m := range s.guests {
		for _, command := range m.Tree.Commands {
			if !slices.ContainsFunc(all, func(c chat.Command) bool { return strings.EqualFold(c.Name, command.Name) }) {
				all = append(all, chat.Command{Name: command.Name, Args: "…", Hint: view.Joined(command.Desc, m.Tree.Name)})
			}
		}
	}
	return all
}

// census says how many morphs are live, and names the first that is broken.
func (s *screen) census() string {
	text := view.Count(len(s.guests), "morph") + " live"
	for _, m := range s.listing.Morphs {
		if m.Status == morphs.Broken {
			return text + ", and " + m.ID + " is broken"
		}
	}
	return text
}

// commandList is what composer.js takes its suggestions from.
func (s *screen) commandList() g.Node {
	return g.Map(s.commands(), func(c chat.Command) g.Node {
		return h.Button(h.Type("button"), h.Class("ws-plain ws-option"), h.Role("option"), h.TabIndex("-1"), h.Data("command", "/"+c.Name),
			g.If(needsArgs(c), h.Data("takes", "")), h.B(ui.Text("/"+c.Name)), h.Span(h.Class("muted small"), ui.Text(c.Hint)))
	})
}

func needsArgs(c chat.Command) bool { return c.Args != "" && !strings.HasSuffix(c.Args, "]") }
