package runpage

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// Comparison is two runs, and where they differ. It is safe for concurrent use.
type Comparison struct {
	Runs        [2]*Run
	differences []receipt.Difference // causes first
	firstCell   string
	diagrams    [2]func() *diagram.Diagram
}

// sideNames are the names of the two runs, in URLs and on the page.
const sideNames = "ab"

// Compare finds where two runs differ.
func Compare(a, b *Run) *Comparison {
	c := &Comparison{Runs: [2]*Run{a, b}, differences: telling(verify.Diff(a.Receipt, b.Receipt, cells.Builtins()))}
	flags := map[string]diagram.Flag{}
	for _, d := range c.differences {
		if d.Path != "" && c.firstCell == "" {
			c.firstCell = d.Path
		}
		flags[d.Path] = diagram.Differs
	}
	flags[c.firstCell] = diagram.FirstToDiffer
	for side, r := range c.Runs {
		c.diagrams[side] = sync.OnceValue(func() *diagram.Diagram {
			return diagram.New(r.graph, func(path string) diagram.Facts {
				facts := r.factsOf(path)
				facts.Flag = flags[path]
				return facts
			})
		})
	}
	return c
}

// telling puts the differences of each request before those of its answer, and
// those before who gave it. It drops those that only echo an earlier one.
func telling(differences []receipt.Difference) (kept []receipt.Difference) {
	var subject string       // a cell, and one of its effects or fields
	var answers, bylines int // where the differences of that effect's answer begin, and those of who gave it
	for _, d := range differences {
		what, part, _ := strings.Cut(d.Field, ".")
		if subject != d.Path+" "+what {
			subject, answers, bylines = d.Path+" "+what, len(kept), len(kept)
		}
		isEffect := strings.HasPrefix(what, "effect")
		isEcho := what == "work" || isEffect && (strings.HasPrefix(part, "raw") || strings.HasPrefix(part, "usage"))
		switch {
		case isEcho && len(kept) > 0 && (d.Path == "" || kept[len(kept)-1].Path == d.Path):
		case isEffect && strings.HasPrefix(part, "request"):
			kept, answers, bylines = slices.Insert(kept, answers, d), answers+1, bylines+1
		case isEffect && (part == "by" || part == "executor" || part == "note"):
			kept = append(kept, d)
		default:
			kept, bylines = slices.Insert(kept, bylines, d), bylines+1
		}
	}
	return kept
}

// Part is [Run.Part] for one side.
func (c *Comparison) Part(side, key string) (string, error) {
	i := strings.Index(sideNames, side)
	if len(side) != 1 || i < 0 {
		return "", ErrNoPart
	}
	return c.Runs[i].part(served, c.diagrams[i], key)
}

// Page returns the two runs side by side.
func (c *Comparison) Page() (ui.Page, error) {
	a, b := c.Runs[0], c.Runs[1]
	var panes g.Group
	for side := range c.Runs {
		pane, err := c.pane(side)
		if err != nil {
			return ui.Page{}, err
		}
		panes = append(panes, pane)
	}
	page := ui.Page{Title: "Two runs", Section: "/runs", Assets: assets("compare.css"), Wide: true, Body: g.Group{
		ui.Header(ui.Heading{
			Crumbs: []ui.Link{{Title: "Runs", URL: "/runs"}}, Title: "Two runs",
			Actions: ui.LinkButton(ui.Plain, "repeat", "Swap", ui.CompareURL(b.Stored.ID, a.Stored.ID)),
		}),
		c.firstDivergence(), h.Div(h.ID("panes"), h.Class("split"), panes), c.allDifferences(),
	}}
	if !a.HasEnded() || !b.HasEnded() {
		page.Live = []ui.Topic{ui.StoreChanges}
	}
	return page, nil
}

func letter(side int) g.Node {
	return h.Span(h.Class("letter"), g.Text(strings.ToUpper(sideNames[side:side+1])))
}

func (c *Comparison) pane(side int) (g.Node, error) {
	r, name := c.Runs[side], sideNames[side:side+1]
	figure, err := r.figure("graph-"+name, c.diagrams[side], []string{c.firstCell})
	query := url.Values{"a": {c.Runs[0].Stored.ID}, "b": {c.Runs[1].Stored.ID}, "side": {name}}
	return h.Section(h.ID("run-"+name), h.Class("card pane above"), h.Data("source", "/compare/part?"+query.Encode()+"&key="),
		h.Header(
			h.Div(h.Class("row"), letter(side), h.H2(h.A(h.Href(ui.RunURL(r.Stored.ID)), ui.Text(r.title()))), r.badges()),
			h.Div(h.Class("muted"), r.subtitle(medium{})), r.facts()),
		figure, inspector("inspector-"+name)), err
}

func (c *Comparison) firstDivergence() g.Node {
	if len(c.differences) == 0 {
		return h.Div(h.ID("first"), ui.Notice(ui.OK, g.Text("These runs have the same receipt. Only their times differ.")))
	}
	shown := g.Group{difference(c.differences[0])}
	if i := slices.IndexFunc(c.differences, func(d receipt.Difference) bool { return d.Path != "" }); i > 0 && c.differences[0].Field == "manifestDigest" {
		shown = g.Group{h.P(h.Class("muted"), g.Text("The manifests differ. This is the first cell in which that shows.")), difference(c.differences[i])}
	}
	return h.Div(h.ID("first"), ui.Card("First divergence", shown))
}

func (c *Comparison) allDifferences() g.Node {
	if len(c.differences) < 2 {
		return nil
	}
	return h.Div(h.ID("all"), ui.Card(view.Count(len(c.differences), "difference")+", causes first", upTo(mostRows, c.differences, difference)))
}

func difference(d receipt.Difference) g.Node {
	where := h.Span(g.Text("The run"))
	if d.Path != "" {
		where = cellLink(d.Path, d.Path)
	}
	texts := [2]string{readable(d.A, d.B), readable(d.B, d.A)}
	side := func(i int) g.Node {
		var text g.Node
		switch {
		case texts[i] == "":
			text = h.P(h.Class("code muted"), g.Text("nothing"))
		case texts[1-i] == "":
			text = h.Pre(h.Class("code alone"), h.TabIndex("0"), ui.Text(shortened(texts[i], 4<<10)))
		default:
			text = h.Pre(h.Class("code"), h.TabIndex("0"), contrasted(texts[i], texts[1-i]))
		}
		return h.Div(h.Class("version"), letter(i), text)
	}
	return h.Div(h.Class("difference"),
		h.Div(h.Class("row"), where, h.Span(h.Class("mono muted"), ui.Text(shortened(d.Field, 300)))),
		h.Div(h.Class("split"), side(0), side(1)))
}

// readable returns a value as it reads, unless it could then be taken for the other.
func readable(v, other value.Value) string {
	switch text := v.TextOrEmpty(); {
	case v.IsZero():
		return ""
	case text != "" && other.TextOrEmpty() != "":
		return text
	case max(v.Size(), other.Size()) > served.mostText:
		return v.String()
	}
	return ui.Indented(v)
}

// contrasted marks the stretch of a text between what it shares with another at
// its start and at its end, in whole words where it can.
func contrasted(text, other string) g.Node {
	start, end := 0, 0
	for start < min(len(text), len(other)) && text[start] == other[start] {
		start++
	}
	for end < min(len(text), len(other))-start && text[len(text)-1-end] == other[len(other)-1-end] {
		end++
	}
	const word, around, most, breaks = 24, 300, 2000, " \n\"[{"
	end = len(text) - end
	if i := strings.LastIndexAny(text[:start], breaks) + 1; start-i < word {
		start = i
	}
	if i := strings.IndexAny(text[end:]+" ", breaks); i < word {
		end += i
	}
	for start > 0 && start < len(text) && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	before := text[:start]
	if len(before) > around {
		before = "…" + strings.ToValidUTF8(before[len(before)-around:], "")
	}
	return g.Group{ui.Text(before), h.Mark(ui.Text(shortened(text[start:end], most))), ui.Text(shortened(text[end:], around))}
}

// Picker returns a page that asks which run to compare one with.
func Picker(run store.Run, others []store.Run) ui.Page {
	content := ui.Empty("columns", "There is no other run yet", h.P(g.Text("Run the organism again, or redo this run from one of its cells.")))
	if len(others) > 0 {
		content = h.Table(h.Class("table picker"), h.TBody(g.Map(others, func(other store.Run) g.Node {
			return h.Tr(
				h.Td(h.A(h.Href(ui.CompareURL(run.ID, other.ID)), h.Data("row", ""), ui.Text(shortened(other.Title, 200)+" "), h.Span(h.Class("mono"), ui.Text(other.ID)))),
				h.Td(ui.Status(other.Outcome)), h.Td(h.Class("figure muted roomy"), ui.Time(other.Started)))
		})))
	}
	return ui.Page{Title: "Compare", Section: "/runs", Assets: assets("compare.css"), Body: g.Group{
		ui.Header(ui.Heading{Crumbs: []ui.Link{{Title: "Runs", URL: "/runs"}, {Title: run.ID, URL: ui.RunURL(run.ID)}}, Title: "Compare with which run?"}),
		ui.Card("", content),
	}}
}
