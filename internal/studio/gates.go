package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// queueReach is how many waits the queue lists on each side of the open one.
const queueReach = 25

func (w Wait) url() string { return ui.GateURL(w.Run.ID, w.Request.String()) }

// find returns the place of the wait that a request names, or -1. A run alone
// stands for its first.
func find(waits []Wait, r *http.Request) int {
	run, at := r.FormValue("run"), r.FormValue("at")
	return slices.IndexFunc(waits, func(w Wait) bool {
		return w.Run.ID == run && (at == "" || w.Request.String() == at || w.Request.Path == at)
	})
}

// gatesPage shows one wait, which its URL names. So a change elsewhere can never
// put another gate's buttons under the pointer.
func (s *Server) gatesPage(r *http.Request) (ui.Page, error) {
	waits, unread := s.allWaits(r.Context())
	page := ui.Page{Title: "Gates", Section: "/gates", Assets: assets("field.css", "subject.css", "gates.css"), Live: []ui.Topic{ui.StoreChanges}}
	place := find(waits, r)
	var content g.Node
	switch {
	case place >= 0 && r.FormValue("at") != waits[place].Request.String():
		return page, Redirect(waits[place].url())
	case place >= 0 && s.isPipelines(r.Context(), waits[place]):
		w := waits[place]
		return pipelinepage.Gate(board.GateOf(w.Request), answerField(r, w).name, w.form, gatesPager(waits, place)), nil
	case place >= 0:
		content, page.Title = s.waitView(r, waits[place]), waits[place].Request.Path+" · Gates"
	case r.FormValue("run") != "":
		var err error
		if content, err = s.settledView(r, waits); err != nil {
			return page, err
		}
	case len(waits) > 0:
		return page, Redirect(waits[0].url())
	default:
		content = ui.Card("", ui.Empty("inbox", "Nothing waits for you",
			h.P(g.Text("When a run reaches a gate, or a tool's call needs confirming, it shows here at once."))))
	}
	page.Wide = len(waits) > 0 || r.FormValue("run") != ""
	page.Body = g.Group{
		ui.Header(ui.Heading{Title: "Gates", Actions: gatesPager(waits, place)}),
		g.Iff(unread != nil, func() g.Node { return ui.Notice(ui.Warn, ui.Text("Some runs cannot be read:\n"+unread.Error())) }),
		h.Div(h.ID("desk"), h.Class("desk"), h.Div(h.ID("wait"), h.Class("stack"), content), g.If(page.Wide, gatesQueue(waits, place))),
	}
	return page, nil
}

func gatesPager(waits []Wait, place int) g.Node {
	if place < 0 || len(waits) < 2 {
		return nil
	}
	step := func(to int, icon, label, key string) g.Node {
		if to < 0 || to == len(waits) {
			return ui.Button(ui.Plain, icon, label, h.Disabled())
		}
		return ui.LinkButton(ui.Plain, icon, label, waits[to].url(), ui.Key(key), h.Title("Key: "+key))
	}
	return h.Div(h.Class("row pager"),
		h.Span(h.ID("place"), h.Class("muted"), g.Textf("%d of %d", place+1, len(waits))),
		step(place-1, "chevron-left", "Previous", "["), step(place+1, "chevron-right", "Next", "]"),
	)
}

func gatesQueue(waits []Wait, place int) g.Node {
	from, to := max(0, place-queueReach), min(len(waits), place+queueReach+1)
	var entries g.Group
	for i, w := range waits[from:to] {
		icon, _ := w.nature()
		entries = append(entries, h.A(h.Href(w.url()), h.Data("row", ""), g.If(from+i == place, h.Aria("current", "true")), ui.Icon(icon),
			h.Span(h.Class("grow"), h.B(h.Class("clip"), ui.Text(titleOf(w.Run))),
				h.Span(h.Class("clip mono"), ui.Text(w.Request.Path)), h.Span(h.Class("clip muted small"), ui.Time(w.Run.Started)))))
	}
	return h.Nav(h.ID("queue"), h.Class("card queue"), h.Aria("label", "All that waits"), entries,
		g.If(len(waits) == 0, h.P(h.Class("muted small"), g.Text("Nothing else waits."))),
		g.If(to < len(waits), h.P(h.Class("muted small"), g.Textf("and %d more", len(waits)-to))))
}

func (w Wait) nature() (icon, words string) {
	switch question := w.Request.Question; {
	case question == nil:
		return "triangle-alert", "a write in doubt"
	case w.Request.Confirm:
		return "zap", "a call to confirm"
	case question.Prefill != "" && len(question.Output.Labels) == 0:
		return "file-text", "a value to correct"
	}
	return "user", "a decision"
}

func (s *Server) waitView(r *http.Request, w Wait) g.Node {
	subject, answer := s.subjectOf(r.Context(), w.Request), doubtForms
	if w.Request.Question != nil {
		answer = answerForm
	}
	icon, nature := w.nature()
	return g.Group{
		g.Iff(r.FormValue("done") != "", func() g.Node {
			return h.Div(h.ID("done"), h.Role("status"), ui.Notice(ui.OK, g.Text("Your answer is recorded. "),
				h.A(h.Href(ui.RunURL(r.FormValue("done"))), g.Text("See that run")), g.Text(", or go on with this one.")))
		}),
		h.Div(h.ID("about"), h.Class("row"), ui.Badge(ui.Warn, icon, nature), runLink(w.Run),
			h.Span(h.Class("mono muted"), ui.Text(w.Run.ID+" · "+w.Request.String()))),
		h.Div(h.ID("ask-"+w.Run.ID+"-"+w.Request.String()), h.Class("split"), h.Div(h.Class("stack"), subject), h.Div(h.Class("stack answer"), answer(r, w))),
	}
}

func runLink(run store.Run) g.Node {
	return h.A(h.Class("strong"), h.Href(ui.RunURL(run.ID)), ui.Text(titleOf(run)))
}

// form binds an answer to the very request that was shown.
func (w Wait) form(children ...g.Node) g.Node {
	return ui.Form("/gates", ui.Hidden("run", w.Run.ID), ui.Hidden("at", w.Request.String()),
		ui.Hidden("digest", w.Request.Body.Digest().String()), h.Div(h.Class("stack"), g.Group(children)))
}

func answerField(r *http.Request, w Wait) field {
	f := portField("answer", &w.Request.Question.Output, view.Prefill(w.Request), wantsJSON(r))
	f.required = true
	return f
}

func answerForm(r *http.Request, w Wait) g.Node {
	f := answerField(r, w)
	note := h.Div(h.Class("field"), h.Label(h.For("note"), g.Text("Remark"), h.Span(h.Class("muted"), g.Text(" optional"))),
		h.Textarea(h.ID("note"), h.Name("note"), h.Rows("2"), h.Placeholder("Kept in the receipt, with your name")))
	prompt := h.Div(h.Class("prompt"), ui.Markdown(w.Request.Question.Prompt))
	if len(w.Request.Question.Output.Labels) == 0 {
		return ui.Card("", w.form(prompt, h.Div(h.Class("bare"), f.html()), note,
			h.Div(h.Class("row"), ui.Button(ui.Accent, "check", "Submit"), jsonSwitch(r, f))))
	}
	return ui.Card("", w.form(prompt, note, h.Div(h.Class("row choices"), g.Map(f.options, func(label value.Value) g.Node {
		tone := ui.Plain
		if label.TextOrEmpty() == organism.Approve {
			tone = ui.Accent
		}
		return ui.Button(tone, "", label.TextOrEmpty(), h.Name(f.name), h.Value(label.String()))
	}))))
}

func resultFields(w Wait) []field {
	var fields []field
	for i := range w.Request.Tool.Outputs {
		port := &w.Request.Tool.Outputs[i]
		f := portField(port.Name, port, value.Value{}, true)
		if f.widget == fileWidget {
			f.widget = jsonWidget
		}
		fields = append(fields, f)
	}
	return fields
}

func doubtForms(_ *http.Request, w Wait) g.Node {
	return g.Group{
		ui.Card("It happened", w.form(g.Map(resultFields(w), field.html),
			h.Div(ui.Button(ui.Plain, "check", "Go on with this result", h.Name("fate"), h.Value("result"))))),
		ui.Card("It did not happen", w.form(h.Div(ui.Button(ui.Plain, "rotate-ccw", "Send it again", h.Name("fate"), h.Value("retry"))))),
		ui.Card("It failed", w.form(reasonField().html(), h.Div(ui.Button(ui.Plain, "x", "Fail the call", h.Name("fate"), h.Value("fail"))))),
	}
}

func reasonField() field {
	return field{name: "reason", label: "Reason", widget: textWidget, required: true}
}

// settledView is for a wait that is no more. It says what became of it.
func (s *Server) settledView(r *http.Request, waits []Wait) (g.Node, error) {
	run, err := s.Store.FindRun(r.Context(), r.FormValue("run"))
	if err != nil {
		return nil, err
	}
	now, err := s.Reader.Receipt(r.Context(), run.ID)
	if err != nil {
		return nil, err
	}
	icon, title := "inbox", "Nothing waits here"
	var answer, stalled g.Node
	if i := slices.IndexFunc(now.Effects, func(e receipt.Effect) bool { return e.String() == r.FormValue("at") && e.Status == "" }); i >= 0 {
		e := &now.Effects[i]
		icon, title = "circle-check", "Answered"
		if e.By != "" {
			title += " by " + e.By
		}
		answer = h.Div(h.Class("stack verdict"), g.If(!e.Output.IsZero(), ui.Value(e.Output)), g.If(e.Note != "", h.P(ui.Text("“"+e.Note+"”"))))
	}
	if (run.Outcome == receipt.Waiting || run.Outcome == store.Running) && now.Digest != run.Digest && !s.Store.IsOwned(run.ID) {
		stalled = ui.Form(ui.RunURL(run.ID)+"/resume", h.Div(h.Class("row"), g.Text("No process is driving this run."), ui.Button(ui.Plain, "play", "Resume it")))
	}
	return g.Group{
		g.If(r.FormValue("late") != "", ui.Notice(ui.Warn, g.Text("Your answer was not recorded, since this had been settled already."))),
		h.Div(h.ID("settled"), h.Role("status"), ui.Card("", ui.Empty(icon, title,
			h.Div(runLink(run), g.Text(" · "), h.Span(h.Class("mono"), ui.Text(r.FormValue("at")))), answer, stalled,
			g.Iff(len(waits) > 0, func() g.Node { return ui.LinkButton(ui.Accent, "", "Next gate", waits[0].url(), ui.Key("]")) })))),
	}, nil
}

// settle records an answer, has the run go on, and leads to the next wait.
func (s *Server) settle(r *http.Request) (string, error) {
	waits, _ := s.allWaits(r.Context()) // the page tells of the runs that cannot be read
	here, place := ui.GateURL(r.FormValue("run"), r.FormValue("at")), find(waits, r)
	if place < 0 {
		return here + "&late=1", nil
	}
	w := waits[place]
	if r.FormValue("digest") != w.Request.Body.Digest().String() {
		return "", errors.New("this is not the request that waits now; load the page again")
	}
	record := s.resolve
	if w.Request.Question != nil {
		record = s.decide
	}
	ctx := context.WithoutCancel(r.Context()) // a run goes on even if the tab is closed now
	if err := record(r, w); errors.Is(err, store.ErrDecided) {
		return here + "&late=1", nil
	} else if err != nil {
		return "", err
	}
	if s.Launcher.Resume(ctx, w.Run.ID) != nil {
		return here, nil //nolint:nilerr // the answer stands, and that page offers to resume, which says why not
	}
	if s.isPipelines(ctx, w) {
		return pipelinepage.Path, nil
	}
	if len(waits) == 1 {
		return ui.RunURL(w.Run.ID), nil
	}
	return waits[(place+1)%len(waits)].url() + "&done=" + w.Run.ID, nil
}

func (s *Server) decide(r *http.Request, w Wait) error {
	f := answerField(r, w)
	answer, err := f.readWhole(r.PostForm)
	if err != nil {
		return err
	}
	if err := w.Request.Accepts(answer); err != nil {
		return fieldError{f.name, err}
	}
	return s.Decider.Decide(r.Context(), w.Run.ID, w.Request, answer, asSubmitted(r.PostFormValue("note")))
}

func (s *Server) resolve(r *http.Request, w Wait) error {
	var fate Fate
	switch r.PostFormValue("fate") {
	case "retry":
		fate.Retry = true
	case "fail":
		reason, err := reasonField().readWhole(r.PostForm)
		if err != nil {
			return err
		}
		fate.Failure = reason.TextOrEmpty()
	case "result":
		fate.Result = value.Object()
		for _, f := range resultFields(w) {
			v, err := f.readWhole(r.PostForm)
			if err != nil {
				return err
			}
			fate.Result = fate.Result.With(f.label, v)
		}
		if err := w.Request.Accepts(fate.Result); err != nil {
			return err
		}
	default:
		return errors.New("say whether the write happened")
	}
	return s.Decider.Resolve(r.Context(), w.Run.ID, w.Request, fate)
}

func (s *Server) countWaits(w http.ResponseWriter, r *http.Request) {
	waits, _ := s.allWaits(r.Context())
	fmt.Fprint(w, len(waits))
}
