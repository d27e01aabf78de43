package paper

import (
	_ "embed" // for the style sheet
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

//go:embed paper.css
var css string

// Styles is the asset that a page needs for [Doc.HTML].
func Styles() ui.Asset { return ui.Asset{Name: "paper.css", Text: css} }

// UI returns the tone's colour on a page.
func (t Tone) UI() ui.Tone { return [...]ui.Tone{ui.Plain, ui.OK, ui.Warn, ui.Bad}[t] }

// Page returns the document as a page of its own, below any crumbs.
func (d Doc) Page(crumbs ...ui.Link) ui.Page {
	top := ui.Heading{Crumbs: crumbs, Title: d.Title, Subtitle: g.If(d.Subtitle != "", ui.Text(d.Subtitle))}
	return ui.Page{Title: d.Title, Assets: []ui.Asset{Styles()}, Body: h.Div(h.Class("stack sheet"), ui.Header(top), d.HTML())}
}

// HTML returns all of the document but its title.
func (d Doc) HTML() g.Node {
	return h.Article(h.Class("paper stack"),
		d.Verdict.HTML(),
		g.If(len(d.Figures) > 0, ui.Card("", Figures(d.Figures))),
		g.If(len(d.Warnings) > 0, ui.Notice(ui.Warn, h.Strong(g.Text("Warnings")), BlockHTML(List(d.Warnings)))),
		g.If(len(d.Sections) > 0, h.Div(h.Class("card"), g.Map(d.Sections, func(s Section) g.Node {
			return h.Section(h.H2(ui.Text(s.Title)), g.Map(filled(s.Blocks), BlockHTML))
		}))),
	)
}

// HTML returns the verdict as a notice.
func (v Verdict) HTML() g.Node {
	return g.If(v.Title != "", ui.Notice(v.Tone.UI(), h.Strong(ui.Text(v.Title)), ui.Text(" "+v.Text)))
}

// Figures sets them side by side.
func Figures(figures []Figure) g.Node {
	return ui.Facts(g.Map(figures, func(f Figure) g.Node { return ui.Fact(f.Label, ui.Text(f.Value)) }))
}

// BlockHTML is for a page that shows a block by itself, inside the class paper.
func BlockHTML(block Block) g.Node {
	switch b := block.(type) {
	case Text:
		return g.Map(b.paragraphs(), func(text string) g.Node { return h.P(withSpans(text)) })
	case Code:
		return ui.Code(b.shown())
	case List:
		return h.Ul(g.Map(b, func(item string) g.Node { return h.Li(withSpans(item)) }))
	case Links:
		return h.Ul(g.Map(b, func(name string) g.Node { return h.Li(h.A(h.Href(relative(name)), ui.Text(name))) }))
	case Facts:
		return h.Dl(h.Class("pairs"), g.Map(b.filled(), func(f Fact) g.Node {
			return g.Group{h.Dt(ui.Text(f.Label)), g.Map(f.shown(), func(v string) g.Node {
				if f.IsCode {
					return h.Dd(h.Class("name"), ui.Text(v))
				}
				return h.Dd(withSpans(v))
			})}
		}))
	case Entry:
		return h.Div(h.Class("entry"),
			h.H3(h.Class("row"), ui.Text(b.Title), g.If(b.Tag != "", h.Span(h.Class("label "+b.Tone.UI().Class()), ui.Text(b.Tag)))),
			g.Map(filled(b.Blocks), BlockHTML))
	}
	return nil
}

// withSpans sets in a fixed width what stands between backticks, as models write it.
func withSpans(prose string) (nodes g.Group) {
	for {
		before, rest, _ := strings.Cut(prose, "`")
		span, after, closed := strings.Cut(rest, "`")
		if !closed || isBlank(span) {
			return append(nodes, ui.Text(prose))
		}
		nodes, prose = append(nodes, ui.Text(before), h.Code(h.Class("span"), ui.Text(span))), after
	}
}
