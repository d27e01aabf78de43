package runpage

import (
	"cmp"
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
)

// callTitle names a request. Turns and attempts are counted from 0, as in its id.
func callTitle(e *view.Effect) string {
	title := map[receipt.Kind]string{
		receipt.KindModel: "Model call", receipt.KindGate: "Decision", receipt.KindConfirm: "Leave to call " + e.Tool, receipt.KindTool: strings.TrimSpace("Tool " + e.Tool),
	}[e.Kind]
	title = cmp.Or(title, string(e.Kind))
	if e.Turn > 0 {
		title += fmt.Sprintf(", turn %d", e.Turn)
	}
	if e.Attempt > 0 {
		title += fmt.Sprintf(", retry %d", e.Attempt)
	}
	return shortened(title, 300)
}

// The statuses of a request that has an answer, and no error.
const (
	answered receipt.Status = "answered"
	retried  receipt.Status = "retried"
)

func (r *Run) callStatus(e *view.Effect) receipt.Status {
	switch {
	case e.Error != nil:
		return receipt.StatusFailed
	case r.retryOf(e) != nil:
		return retried
	}
	return cmp.Or(r.courseOf(e).Status, e.Status, answered)
}

// retryOf returns the attempt that followed a model's answer, or nil.
func (r *Run) retryOf(e *view.Effect) *view.Call {
	if e.Kind != receipt.KindModel {
		return nil
	}
	next := e.ID
	next.Attempt++
	return r.playback.Call(next)
}

func (r *Run) courseOf(e *view.Effect) view.Course {
	if call := r.playback.Call(e.ID); call != nil {
		return call.Course
	}
	return view.Course{}
}

// call is a request's line. What it unfolds is a part, since the requests of a
// long conversation each repeat most of the last.
func (r *Run) call(m medium, e *view.Effect, isOpen bool) g.Node {
	course := r.courseOf(e)
	var figures []string
	if cost := view.Dollars(r.Receipt.Prices()[e.Executor].Of(e.Usage)); cost != "" {
		figures = append(figures, cost)
	}
	if r.hasTime(course) {
		figures = append(figures, view.Duration(course.Took()))
	}
	return h.Details(h.Class("call"), h.Data("call", e.ID.String()), from(course.From), g.If(isOpen, g.Attr("open")),
		h.Summary(ui.Icon("chevron-right"), h.Span(h.Class("grow clip"), ui.Text(callTitle(e))),
			h.Span(h.Class("muted small"), g.Text(strings.Join(figures, " · "))), mark(r.callStatus(e))),
		g.Iff(isOpen, func() g.Node { return r.exchange(m, e) }))
}

// exchange shows a request exactly, and its answer.
func (r *Run) exchange(m medium, e *view.Effect) g.Node {
	var asked g.Group
	if context := e.Request.Get("context"); !context.IsZero() {
		for _, key := range []string{"system", "prompt", "feedback"} {
			asked = append(asked, m.entry(key, e.Request.Get(key)))
		}
		asked = append(asked, m.entries("input ", context.Get("inputs"))...)
		for _, key := range []string{"note", "cells", "toolLog"} {
			asked = append(asked, m.entry(key, context.Get(key)))
		}
		asked = append(asked, m.entry("output contract", e.Request.Get("output")))
	} else {
		asked = m.entries("input ", e.Request.Get("inputs"))
	}
	if !e.Request.IsZero() {
		asked = append(asked, aside("The whole request", m.value(e.Request)))
	} else if !e.Digest.IsZero() {
		asked = append(asked, h.P(h.Class("mono muted"), g.Text(e.Digest.String())))
	}
	return h.Div(h.Class("exchange"), section("Asked", asked), section("Answer", r.answer(m, e), from(r.courseOf(e).To)))
}

func aside(title string, content g.Node) g.Node {
	return h.Details(h.Class("aside"), h.Summary(g.Text(title)), content)
}

func (r *Run) answer(m medium, e *view.Effect) (answer g.Group) {
	switch {
	case e.Error != nil:
		answer = append(answer, ui.Notice(ui.Bad, failureText(e.Error)))
	case e.Status == receipt.StatusWaiting:
		answer = append(answer, h.P(h.Class("muted"), g.Text("None has come.")))
	case e.Status != "":
		answer = append(answer, h.Div(ui.Status(e.Status)))
	case !e.Output.IsZero():
		answer = append(answer, m.value(e.Output))
	case e.Calls.IsZero():
		answer = append(answer, h.P(h.Class("muted"), g.Text("Done, with no value.")))
	}
	if retry := r.retryOf(e); retry != nil && e.Error == nil {
		why := cmp.Or(retry.Effect.Request.Get("feedback").TextOrEmpty(), "the next request says why")
		answer = append(answer, ui.Notice(ui.Bad, h.Strong(g.Text("Not accepted: ")), ui.Text(shortened(why, 4<<10))))
	}
	answer = append(answer, m.entry("tool calls", e.Calls))
	if e.Note != "" {
		answer = append(answer, h.P(g.Text("Note: "), ui.Text(shortened(e.Note, m.mostText))))
	}
	if byline := bylineOf(e); byline != "" {
		answer = append(answer, h.P(h.Class("muted small"), ui.Text(shortened(byline, 1<<10))))
	}
	if !e.Raw.IsZero() {
		answer = append(answer, aside("The provider's reply", m.value(e.Raw)))
	}
	return answer
}

func bylineOf(e *view.Effect) string {
	var parts []string
	if who := cmp.Or(e.By, e.Executor); who != "" {
		parts = append(parts, "From "+who)
	}
	if u := e.Usage; u != nil {
		if u.Model != "" {
			parts = append(parts, u.Model)
		}
		usage := fmt.Sprintf("%s in, %d out", view.Count(u.TokensIn, "token"), u.TokensOut)
		if u.CacheRead > 0 {
			usage += fmt.Sprintf(", %d from the cache", u.CacheRead)
		}
		if u.Unknown {
			usage += " (estimated)"
		}
		parts = append(parts, usage)
	}
	return strings.Join(parts, " · ")
}
