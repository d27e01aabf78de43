package workspace

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
)

// pending draws what waits for the user, after all else, so that it is in view.
func (s *screen) pending(tab chat.Tab, turns []chat.Turn) (all g.Group) {
	if len(turns) == 0 {
		return nil
	}
	for _, entry := range turns[len(turns)-1].Entries {
		if slices.ContainsFunc(tab.Questions, func(q chat.Question) bool { return q.ID == entry.ID }) {
			all = append(all, s.has.Part(idOf("question", tab.ID, entry.ID), keyOf(entry.Revision), func() g.Node { return question(entry) }))
		}
	}
	if tab.Status == chat.Paused && len(all) == 0 {
		all = append(all, h.Div(h.ID("paused-"+tab.ID), h.Class("row"), g.Text("This turn was interrupted."),
			ui.Button(ui.Accent, "play", "Resume", do("resume", "")), ui.Button(ui.Plain, "", "Stop it", do("command", "/stop"))))
	}
	return all
}

// The choices with which a question is answered. Any other is the text of an answer.
const (
	approve = "approve"
	reject  = "reject"
	answer  = "answer:"
)

func question(entry chat.Entry) g.Node {
	call := entry.Call
	title, content, yes, no, remark := entry.Text+"?", inputsOf(entry), "Approve", "Reject", "Add a remark"
	var options g.Group
	switch call.Tool {
	case organisms.AskUser:
		title, content, yes, no, remark = call.Inputs.Get("question").TextOrEmpty(), nil, "Answer", "Skip", "Your answer"
		for option := range call.Inputs.Get("options").Items() {
			options = append(options, ui.Button(ui.Plain, "", option.TextOrEmpty(), do("answer", entry.ID), choice(answer+option.TextOrEmpty())))
		}
	case organisms.ProposePlan:
		title, content, yes, no, remark = "Go ahead with this plan?", ui.Markdown(call.Inputs.Get("plan").TextOrEmpty()), "Approve", "Send back", "What to change"
	}
	return h.Div(h.Class("ws-question"), h.Data("question", entry.ID), h.Role("group"), h.Aria("label", "Question"),
		g.If(entry.By != "", speakerOf(entry)), h.H3(ui.Text(title)),
		g.If(call.Reason != "", ui.Notice(ui.Warn, ui.Text(call.Reason))), content, g.If(len(options) > 0, h.Div(h.Class("row"), options)),
		h.Div(h.Class("row"), h.Input(h.Placeholder(remark), h.Aria("label", remark), g.If(call.Tool == organisms.AskUser, h.Data("answers", ""))),
			ui.Button(ui.Plain, "", no, do("answer", entry.ID), choice(reject)), ui.Button(ui.Accent, "", yes, do("answer", entry.ID), choice(approve))))
}
