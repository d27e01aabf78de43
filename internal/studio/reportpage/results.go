package reportpage

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
)

// How many cases of a score are shown at once.
const (
	rowsServed = 100
	rowsInFile = 500
)

// results lists a score's cases, those that did not pass first.
func (p *page) results(id, title string, s *evidence.Score) g.Node {
	ordered := append(s.Misses(), slices.DeleteFunc(slices.Clone(s.Results), func(r evidence.Result) bool { return r.Verdict != evidence.Passed })...)
	from, most := 0, rowsInFile
	if p.url != "" {
		from, _ = strconv.Atoi(p.query.Get(id)) // or 0
		from, most = min(max(from, 0), len(ordered)), rowsServed
	}
	to := min(from+most, len(ordered))
	link := func(label string, from int) g.Node {
		return ui.LinkButton(ui.Plain, "", label, fmt.Sprintf("%s?%s=%d#%[2]s", p.url, id, from))
	}
	return h.Section(h.Class("card cases"), h.ID(id),
		h.H2(h.Class("row"), ui.Text(title), h.Span(h.Class("muted small"), g.Text(summary(s)))),
		h.Div(h.Class("scroll"), h.TabIndex("0"), table(
			[]g.Node{th("Case"), th("Verdict"), th("Arguments"), th("Outputs"), figureHeads("Calls", "Cost"), th("Receipt")},
			g.Map(ordered[from:to], p.result))),
		g.If(to-from < len(ordered), h.Footer(h.Class("row muted small"),
			h.Span(h.Class("grow"), g.Textf("Cases %d to %d of %d.", from+1, to, len(ordered)), g.If(p.url == "", g.Text(" The report's JSON and the studio have them all."))),
			g.If(p.url != "" && from > 0, link("Previous", max(0, from-most))), g.If(p.url != "" && to < len(ordered), link("Next", to)))),
	)
}

func (p *page) result(r evidence.Result) g.Node {
	c, tone := p.cases[r.Case], ui.Warn
	switch r.Verdict {
	case evidence.Passed:
		tone = ui.OK
	case evidence.Missed:
		tone = ui.Bad
	}
	cost := ui.Dollars(r.Cost)
	if r.Cost == 0 && r.Tokens > 0 {
		cost = g.Text(view.Tokens(r.Tokens))
	}
	why := p.Why(c, r)
	var judgement g.Node
	if !r.Judgement.IsZero() {
		judgement = h.Div(h.Class("muted small"), g.Text("judge "), p.receipt(r.Judgement))
	}
	return h.Tr(
		h.Td(ui.Text(r.Case), g.If(c.Split != "", h.Div(h.Class("muted small"), ui.Text(string(c.Split))))),
		h.Td(ui.Badge(tone, tone.Icon(), string(r.Verdict))),
		h.Td(members(c.Args)),
		h.Td(members(p.Outputs(r.Receipt)),
			g.If(r.Verdict == evidence.Missed && !c.Expect.IsZero(), h.Div(h.Class("expected"), h.Div(h.Class("small"), g.Text("Expected")), members(c.Expect))),
			g.If(why != "", h.Div(h.Class("muted small"), excerpt(why)))),
		h.Td(h.Class("figure"), ui.Number(r.EffectCalls)), h.Td(h.Class("figure"), cost),
		h.Td(h.Class("receipt"), p.receipt(r.Receipt), judgement),
	)
}

func members(object value.Value) g.Node {
	var lines g.Group
	for name, v := range object.Members() {
		lines = append(lines, h.Div(h.Span(h.Class("muted"), ui.Text(name+": ")), excerpt(cmp.Or(v.TextOrEmpty(), v.String()))))
	}
	return lines
}

func excerpt(text string) g.Node {
	const most = 400
	return ui.Text(ansi.Truncate(view.Inert(text[:min(len(text), 8*most)]), most, "…"))
}

// receipt links to a run's page in the studio. A file holds the receipt itself, while it has room.
func (p *page) receipt(digest value.Digest) g.Node {
	name := h.Code(g.Text(abbreviated(digest)))
	if p.url != "" {
		return h.A(h.Href(p.url+"/receipts/"+hex(digest)), name)
	}
	if p.room > 0 {
		if r, err := p.Receipt(digest); err == nil && len(r.Bytes()) < p.room {
			data := base64.StdEncoding.EncodeToString(r.Bytes())
			p.room -= len(data)
			return h.A(h.Href("data:application/json;base64,"+data), h.Download(ReceiptFile(digest)), h.Title("Save the receipt"), name)
		}
	}
	return h.Span(h.Title("morphogen bench inspect REPORT --receipt "+abbreviated(digest)), name)
}

func hex(digest value.Digest) string         { return strings.TrimPrefix(digest.String(), "blake3:") }
func abbreviated(digest value.Digest) string { return hex(digest)[:12] }

// ReceiptFile returns the name under which a report's receipt is saved.
func ReceiptFile(digest value.Digest) string { return hex(digest) + ".receipt.json" }
