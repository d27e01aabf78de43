package workspace

import (
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	cells "github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
)

// turnsAtOnce is how many turns are shown at first, and added by each press.
const turnsAtOnce = 40

func (s *screen) transcript(tab chat.Tab, turns []chat.Turn) g.Node {
	from := max(0, len(turns)-turnsAtOnce-s.layout.earlier[tab.ID])
	return h.Div(h.ID("transcript-"+tab.ID), h.Class("ws-transcript"), h.Role("log"), h.Aria("label", "Transcript"), h.TabIndex("0"),
		h.Div(h.Class("ws-column ws-turns"),
			g.If(from > 0, ui.Button(ui.Plain, "", "Show earlier turns", h.ID("earlier-"+tab.ID), do("earlier", ""))),
			g.Map(turns[from:], func(turn chat.Turn) g.Node { return s.turn(tab, turn) }),
			s.pending(tab, turns)))
}

func (s *screen) turn(tab chat.Tab, turn chat.Turn) g.Node {
	id, changes := idOf("turn", tab.ID, strconv.Itoa(turn.Number)), 0
	for _, entry := range turn.Entries {
		changes += 1 + entry.Revision + len(entry.Text)
	}
	return s.has.Part(id, keyOf(turn.Run, turn.Status, turn.Spend, changes), func() g.Node {
		nodes := g.Group{s.has.Part(id+"/", id, func() g.Node {
			return h.Div(h.Class("ws-said"), g.Map(turn.Attachments, attachment), ui.Text(turn.Message))
		})}
		speaker := ""
		for _, entry := range turn.Entries {
			if entry.Call.Status == chat.Asking {
				continue // see pending
			}
			isNew := entry.By != speaker
			speaker = entry.By
			nodes = append(nodes, s.has.Part(idOf("entry", tab.ID, entry.ID), keyOf(entry.Revision, len(entry.Text), entry.Call.Status, isNew), func() g.Node {
				return g.Group{g.If(isNew, speakerOf(entry)), entryOf(entry)}
			}))
		}
		return append(nodes, ending(turn))
	})
}

func speakerOf(entry chat.Entry) g.Node {
	if entry.By == "" {
		return h.P(h.Class("ws-label ws-speaker"), ui.Icon("bot"), g.Text("Agent"))
	}
	return h.P(h.Class("ws-label ws-speaker"), ui.Icon("users"), ui.Text(entry.By))
}

func entryOf(entry chat.Entry) g.Node {
	switch entry.Kind {
	case chat.Said:
		return ui.Markdown(entry.Text)
	case chat.Called:
		tone, icon := lookOf(entry.Call.Status)
		var why string
		if entry.Call.Status == chat.Failed {
			why, _, _ = strings.Cut(entry.Call.Output, "\n")
		}
		return fold(tone, icon, entry.Text, why, inputsOf(entry),
			g.If(entry.Call.Note != "", quiet("You said: "+entry.Call.Note)), g.If(entry.Call.Output != "", ui.Code(entry.Call.Output)))
	case chat.Reviewed:
		tone := ui.OK
		if entry.Verdict.Verdict != organisms.Pass {
			tone = ui.Bad
		}
		return ui.Notice(tone, h.B(ui.Text(entry.Verdict.Verdict+" ")), ui.Text(entry.Verdict.Reason),
			g.If(len(entry.Verdict.Findings) > 0, h.Ul(g.Map(entry.Verdict.Findings, func(finding string) g.Node { return h.Li(ui.Text(finding)) }))))
	case chat.Compacted:
		return fold(ui.Plain, "layers", "The conversation was summed up, to make room", "", ui.Markdown(entry.Text))
	}
	return quiet(ui.Sentence(entry.Text))
}

func fold(tone ui.Tone, icon, summary, aside string, content ...g.Node) g.Node {
	return h.Details(h.Class("ws-call"),
		h.Summary(h.Class("ws-line "+tone.Class()), g.If(icon == "loader", h.Data("status", "running")), ui.Icon(icon),
			clipped(summary), h.Span(h.Class("grow clip muted"), ui.Text(aside)), ui.Icon("chevron-right")),
		h.Div(content...))
}

// inputsOf shows all that a call is given, in full, since that is what a person approves.
func inputsOf(entry chat.Entry) g.Node {
	var parts g.Group
	call, inputs := entry.Call, entry.Call.Inputs
	if _, named, _ := strings.Cut(entry.Text, " "); named == inputs.Get("path").TextOrEmpty() {
		inputs = inputs.With("path", value.Value{})
	}
	old, isOldText := inputs.Get("old").Text()
	if edited, isNewText := inputs.Get("new").Text(); call.Tool == cells.Edit && isOldText && isNewText {
		inputs = inputs.With("old", value.Value{}).With("new", value.Value{})
		parts = append(parts, h.Pre(h.Class("code ws-diff"), marked(ui.Bad, "- ", old), marked(ui.OK, "+ ", edited)))
	}
	var facts g.Group
	for name, v := range inputs.Members() {
		if text, isText := v.Text(); isText && (name == "command" || len(text) > 80 || strings.ContainsAny(text, "\n\t")) {
			parts = append(parts, g.If(inputs.Len() > 1, quiet(name)), ui.Code(text))
		} else if !isText && len(v.String()) > 80 {
			parts = append(parts, quiet(name), ui.Value(v))
		} else {
			facts = append(facts, h.Span(h.Class("muted"), ui.Text(name+" ")), h.Code(ui.Text(v.String())), g.Text(" "))
		}
	}
	return g.Group{g.If(len(facts) > 0, h.P(h.Class("ws-inputs small"), facts)), parts}
}

func marked(tone ui.Tone, mark, text string) (lines g.Group) {
	for line := range strings.Lines(text) {
		lines = append(lines, h.Span(h.Class(tone.Class()), ui.Text(mark+strings.TrimRight(line, "\r\n"))))
	}
	return lines
}

// ending says how a turn stands, and leads to its receipt.
func ending(turn chat.Turn) g.Node {
	words := map[chat.Status]string{chat.Working: "Working", chat.Asking: "Waiting for you", chat.Paused: "Paused", chat.Stopped: "Stopped"}[turn.Status]
	var elapsed string
	if turn.Elapsed > 0 && !turn.Status.IsBusy() {
		elapsed = view.Duration(time.Duration(turn.Elapsed))
	}
	tone, icon := lookOf(turn.Status)
	return g.Group{
		g.If(turn.Status == chat.Failed, ui.Notice(ui.Bad, ui.Text(ui.Sentence(turn.Error)))),
		h.Div(h.Class("ws-end"), h.Data("turn", string(turn.Status)),
			g.If(words != "", h.Span(h.Class("ws-line "+tone.Class()), g.If(turn.Status == chat.Working, h.Data("status", "running")), ui.Icon(icon), g.Text(words))),
			h.Span(ui.Text(view.Joined(turn.Model, elapsed, turn.Cost()))),
			g.If(turn.Run != "", h.A(h.Href(ui.RunURL(turn.Run)), ui.Icon("shield-check"), g.Text("Receipt")))),
	}
}
