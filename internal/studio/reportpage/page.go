// Package reportpage renders the report of a bench or foundry, for the studio
// and as a file. Each figure links to its cases, and each case to its receipt.
package reportpage

import (
	_ "embed" // for the style sheet
	"fmt"
	"io"
	"net/url"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/store"
)

// Path is where the studio lists reports.
const Path = "/reports"

//go:embed report.css
var css string

// List returns the page of all studies.
func List(studies []store.Study, isRunning func(store.Study) bool) ui.Page {
	body := ui.Empty("chart", "No reports yet", h.P(g.Text("A bench runs several organisms on the same cases, and compares their quality and cost.")),
		ui.Command("morphogen bench init demo && morphogen bench demo/bench.yaml"))
	if len(studies) > 0 {
		body = table([]g.Node{th("Config"), th("Finding"), th("Started")}, g.Map(studies, func(s store.Study) g.Node {
			title, finding := h.A(h.Href(Path+"/"+url.PathEscape(s.ID)), ui.Text(s.Title)), ui.Text(s.Summary)
			if !s.Ended && isRunning(s) {
				title, finding = ui.Text(s.Title), ui.Status(store.Running)
			} else if !s.Ended {
				title, finding = ui.Text(s.Title), ui.Badge(ui.Warn, "circle-alert", "Stopped; the same command goes on")
			}
			return h.Tr(h.Td(title), h.Td(finding), h.Td(ui.Time(s.Started)))
		}))
	}
	return ui.Page{
		Title: "Reports", Section: Path, Live: []ui.Topic{ui.StoreChanges},
		Body: h.Div(h.Class("stack"), ui.Header(ui.Heading{Title: "Reports"}), ui.Card("", body)),
	}
}

// A page is one rendering of a report.
type page struct {
	*evidence.Report
	cases map[string]*evidence.Case
	url   string     // in the studio; "" in a file
	query url.Values // which cases the studio shows
	room  int        // for more receipts in a file, in bytes
}

// Page returns a report's page in the studio.
func Page(r *evidence.Report, study store.Study, query url.Values) ui.Page {
	p := page{Report: r, url: Path + "/" + url.PathEscape(study.ID), query: query}
	return p.whole(ui.Heading{Title: study.Title, Crumbs: []ui.Link{{Title: "Reports", URL: Path}}})
}

// WriteFile writes a report as one page that loads nothing.
func WriteFile(w io.Writer, r *evidence.Report, title string) error {
	p := page{Report: r, room: 16 << 20}
	return p.whole(ui.Heading{Title: title}).WriteOffline(w)
}

func (p *page) whole(top ui.Heading) ui.Page {
	p.cases = p.Cases()
	top.Badge, top.Subtitle = ui.Tag(string(p.Plan.Kind)), ui.Text(p.Summary())
	last := len(p.Generations)
	body := g.Group{
		ui.Header(top),
		ui.Card("", ui.Facts(
			ui.Fact("Cases", ui.Number(len(p.Plan.Cases))), ui.Fact("Receipts", ui.Number(len(p.Receipts()))),
			g.Map(p.Expenses(), func(e evidence.Expense) g.Node { return ui.Fact(e.Title, g.Text(e.Words())) }),
			ui.Fact("Digest", h.Code(h.Title(p.Digest.String()), g.Text(abbreviated(p.Digest)))),
		)),
		g.Map(p.Caveats(), func(caveat string) g.Node { return ui.Notice(ui.Info, excerpt(ui.Sentence(caveat))) }),
		ui.Card("Quality against cost", plot(&p.Round, last)),
		p.round("Figures", last),
	}
	if p.Holdout != nil {
		body = append(body, p.results("holdout", "Holdout of "+p.Holdout.ID, p.Holdout))
	}
	for i, s := range p.Scores {
		body = append(body, p.results(anchor(last, i), s.ID, s))
	}
	for number, round := range p.Generations {
		title := "Generation " + strconv.Itoa(number+1)
		body = append(body, p.round(title, number))
		for i, s := range round.Scores {
			body = append(body, p.results(anchor(number, i), title+": "+s.ID, s))
		}
	}
	return ui.Page{Title: top.Title, Section: Path, Body: h.Div(h.Class("stack report"), body), Assets: []ui.Asset{{Name: "report.css", Text: css}}}
}

// anchor is the id of the cases of a round's score.
func anchor(round, score int) string { return fmt.Sprintf("cases-%d-%d", round, score) }

func (p *page) round(title string, number int) g.Node {
	round := p.Rounds()[number]
	columns := round.Columns()
	var rows g.Group
	for i, s := range round.Scores {
		rows = append(rows, h.Tr(
			h.Td(h.Div(h.Class("row"), h.Strong(ui.Text(s.ID)),
				g.If(round.OnFront(s), ui.Badge(ui.Accent, "chart", "Pareto front")), g.If(s.ID == round.Promoted, ui.Badge(ui.OK, ui.OK.Icon(), "Promoted")))),
			g.Map(columns, func(column evidence.Column) g.Node {
				switch text := column.Of(s); {
				case column.IsProse:
					return h.Td(h.Class("muted"), g.Text(text))
				case text == "":
					return h.Td(h.Class("figure"), ui.None())
				default:
					return h.Td(h.Class("figure"), h.A(h.Href("#"+anchor(number, i)), g.Text(text)))
				}
			})))
	}
	if proposal := round.Proposal; proposal != nil {
		rows = append(rows, h.Tr(h.Td(h.Class("muted"), h.ColSpan(strconv.Itoa(1+len(columns))),
			g.Text("The generator: "+proposal.Spent.Words()+" · "), p.receipt(proposal.Receipt))))
	}
	return ui.Card(title, table([]g.Node{th("Organism"), g.Map(columns, func(column evidence.Column) g.Node {
		return h.Th(g.If(!column.IsProse, h.Class("figure")), g.Text(column.Title))
	})}, rows))
}

func table(heads []g.Node, rows g.Node) g.Node {
	return h.Table(h.Class("table"), h.THead(h.Tr(heads...)), h.TBody(rows))
}

func th(title string) g.Node { return h.Th(g.Text(title)) }

func figureHeads(titles ...string) g.Node {
	return g.Map(titles, func(title string) g.Node { return h.Th(h.Class("figure"), g.Text(title)) })
}

func summary(s *evidence.Score) string {
	judging := ""
	if s.Judging.EffectCalls > 0 {
		judging = "and to judge it, " + s.Judging.Words()
	}
	return view.Joined(s.Count()+" passed ("+s.Interval()+")", s.Words(), judging)
}
