// Package pipelinepage renders the coding pipeline for the studio.
package pipelinepage

import (
	_ "embed" // for the style sheet
	"net/url"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// The pages.
const (
	Path        = "/pipeline"
	GatePath    = Path + "/gate" // leads to whatever waits
	ReportsPath = Path + "/reports/"
)

//go:embed pipeline.css
var css string

func assets() []ui.Asset { return []ui.Asset{paper.Styles(), {Name: "pipeline.css", Text: css}} }

// Page shows a project's pipeline as it stands.
func Page(s *board.State) ui.Page {
	page := ui.Page{Title: "Pipeline", Section: Path, Assets: assets(), Live: []ui.Topic{ui.StoreChanges}}
	if s.Status == board.Idle {
		page.Body = g.Group{ui.Header(ui.Heading{Title: "Pipeline"}), ui.Card("", ui.Empty("layers", "No pipeline has begun in this project",
			h.P(g.Text("It takes an idea through spark, plan, work, review and ship, and waits for you at the PRD, the work spec and the release.")),
			ui.Command(s.Next().Command)))}
		return page
	}
	page.Body = g.Group{
		ui.Header(ui.Heading{
			Title: s.Title(), Badge: badge(s.Status), Subtitle: g.Group{g.Text("On the branch "), h.Code(ui.Text(s.Project.Branch))},
			Actions: ui.LinkButton(ui.Plain, "workflow", "See the run", ui.RunURL(s.Run)),
		}),
		standing(s),
		ui.Card("", phases(s)),
		h.Div(h.Class("pipeline"),
			h.Div(h.Class("stack"), agents(s), tasks(s), review(s), prd(s), decisions(s)),
			h.Div(h.Class("stack"), totals(s), reports(s), changes(s)),
		),
	}
	return page
}

func look(status board.Status) (_ ui.Tone, icon string) {
	switch status {
	case board.Done, board.Shipped:
		return ui.Look("complete")
	case board.Aborted:
		return ui.Bad, "ban"
	case board.Paused:
		return ui.Plain, "circle-pause"
	}
	return ui.Look(status)
}

func badge(status board.Status) g.Node {
	tone, icon := look(status)
	return h.Span(h.ID("pipeline-status"), ui.Badge(tone, icon, string(status)))
}

func standing(s *board.State) g.Node {
	if s.Status == board.Running {
		return nil
	}
	verdict, next := s.Verdict(), ui.Command(s.Next().Command)
	if s.Status == board.Waiting {
		next = ui.LinkButton(ui.Accent, "arrow-right", "Read it and decide", ui.GateURL(s.Run, s.Gate.Path), h.ID("to-gate"))
	}
	return h.Div(h.Class("standing"), ui.Notice(verdict.Tone.UI(), h.P(h.Strong(ui.Text(verdict.Title)), ui.Text(" "+verdict.Text)), next))
}

func phases(s *board.State) g.Node {
	return h.Ol(h.Class("phases"), g.Map(s.Phases, func(p board.Phase) g.Node {
		tone, icon := look(p.Status)
		done, all := s.Fraction(p)
		return h.Li(h.ID("phase-"+string(p.Name)), h.Class(tone.Class()), g.If(p.Name == s.Phase && !s.HasEnded(), h.Aria("current", "step")),
			h.Progress(h.Value(strconv.Itoa(done)), h.Max(strconv.Itoa(all)), h.Aria("hidden", "true")),
			h.Strong(h.Data("status", string(p.Status)), ui.Icon(icon), g.Text(board.Capital(p.Name))),
			h.Span(h.Class("muted small"), ui.Text(view.Joined(s.Detail(p), p.Spent.Dollars())), g.If(s.Detail(p) == "", g.Text("not begun"))),
		)
	}))
}

// agents stays between calls, so that the page does not jump.
func agents(s *board.State) g.Node {
	none := g.If(len(s.Agents) == 0, h.Li(h.Class("muted"), g.Text("None just now")))
	return g.If(s.Status == board.Running, ui.Card("Agents at work", h.Ul(h.ID("agents"), h.Class("lines"), none, g.Map(s.Agents, func(a board.Agent) g.Node {
		return h.Li(h.Span(h.Class("doer tone-info"), h.Data("status", "running"), ui.Icon("loader")), h.Strong(ui.Text(a.Role)),
			g.If(a.Task != "", ui.Tag(a.Task)), h.Span(h.Class("muted clip grow"), ui.Text(a.LastTool)))
	}))))
}

func reportURL(file string) string { return (&url.URL{Path: ReportsPath + file}).EscapedPath() }

func tasks(s *board.State) g.Node {
	return g.If(len(s.Tasks) > 0, ui.Card("Tasks", h.Ul(h.ID("tasks"), h.Class("tasks"), g.Map(s.Tasks, func(t board.Task) g.Node {
		label, tone := t.Label()
		state := ui.Badge(tone.UI(), [...]string{"circle", "circle-check", "rotate-ccw", "circle-x"}[tone], label)
		if t.Step != "" {
			state = ui.Badge(ui.Info, "loader", label)
		}
		return h.Li(
			h.Div(h.Class("row"), h.Strong(ui.Text(t.Task.ID)), state,
				g.If(len(t.Failures) > 0, h.A(h.Class("small"), h.Href(reportURL(board.RecoveryFile(t.Task.ID))), g.Text("Recovery report")))),
			h.P(h.Class("muted"), ui.Text(t.Task.Description)),
		)
	}))))
}

// prd fills the page until there are tasks.
func prd(s *board.State) g.Node {
	switch {
	case len(s.Tasks) > 0:
		return nil
	case s.PRD == nil:
		return ui.Card("Your idea", h.Div(h.Class("paper stack"), paper.BlockHTML(paper.Text(s.Idea))))
	}
	return ui.Card("Vision", h.Div(h.Class("paper stack"), paper.BlockHTML(paper.Text(s.PRD.VisionStatement)), paper.BlockHTML(paper.List(s.PRD.CoreFeatures))))
}

func review(s *board.State) g.Node {
	if s.Review == nil {
		return nil
	}
	return ui.Card("Latest review", paper.Figures(board.ReviewFigures(*s.Review)),
		g.If(len(s.Review.RequiredChanges) > 0, h.Div(h.Class("paper"), g.Map(board.Findings(*s.Review), paper.BlockHTML))))
}

func decisions(s *board.State) g.Node {
	return g.If(len(s.Decisions) > 0, ui.Card("Decisions", h.Ul(h.ID("decisions"), h.Class("tasks"), g.Map(s.Decisions, func(d board.Decision) g.Node {
		return h.Li(h.Div(h.Class("row"), h.Strong(g.Text(d.Gate.Title())), ui.Tag(d.Choice), h.Span(h.Class("muted small"), ui.Text(d.Who()))),
			g.If(d.Note != "", h.P(h.Class("muted"), ui.Text(d.Note))))
	}))))
}

func totals(s *board.State) g.Node { return ui.Card("", paper.Figures(s.Figures())) }

func reports(s *board.State) g.Node {
	all := s.Reports()
	return g.If(len(all) > 0, ui.Card("Reports", h.Ul(h.Class("lines"), g.Map(all, func(r board.Report) g.Node {
		return h.Li(ui.Icon("file-text"), h.A(h.Class("clip"), h.Href(reportURL(r.File)), ui.Text(r.Name)))
	}))))
}

func changes(s *board.State) g.Node {
	return g.If(len(s.Changes) > 0, ui.Card("Changed files", h.Ul(h.Class("lines mono"), g.Map(s.Changes, func(c pipeline.Change) g.Node {
		return h.Li(h.Span(h.Class("grow"), ui.Text(c.Path)),
			h.Span(h.Class("delta tone-ok"), g.Textf("+%d", c.Added)), h.Span(h.Class("delta tone-bad"), g.Textf("-%d", c.Deleted)))
	}))))
}

// Report shows the report that has this file, if the run has one.
func Report(s *board.State, file string) (_ ui.Page, found bool) {
	all := s.Reports()
	at := slices.IndexFunc(all, func(r board.Report) bool { return r.File == file })
	if at < 0 {
		return ui.Page{}, false
	}
	doc := all[at].Doc
	doc.Sections = slices.DeleteFunc(doc.Sections, func(s paper.Section) bool { // whose links lead to files that are not served
		_, isLinks := s.Blocks[0].(paper.Links)
		return isLinks
	})
	page := doc.Page(ui.Link{Title: "Pipeline", URL: Path})
	page.Section, page.Live = Path, []ui.Topic{ui.StoreChanges}
	return page, true
}
