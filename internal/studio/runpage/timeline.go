package runpage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

const (
	mostLanes = 150
	mostBars  = 3000
)

// A lane is the calls of one cell.
type lane struct {
	cell       *view.Cell
	calls      []*view.Call
	took       time.Duration
	isCritical bool
}

func (r *Run) timeline() g.Node {
	p := r.playback
	if len(p.Calls) == 0 {
		return nil
	}
	lanes, all := r.lanes()
	load, peak := r.load()
	return h.Section(h.ID("timeline"), h.Class("card"),
		h.Header(h.Class("row"), h.H2(h.Class("grow"), g.Text("Timeline")), legend()),
		h.Div(h.Class("card-body"),
			g.If(!p.Timed, ui.Notice(ui.Plain, g.Text(r.whyUntimed()+" Each request is drawn one step long, as soon as those that it depends on have their answers."))),
			r.criticalPath(),
			h.Div(h.Class("lanes"), h.TabIndex("0"), h.Role("group"), h.Aria("label", "Requests over time"),
				g.If(p.Timed, h.Div(h.Class("lane axis"), h.Span(), h.Div(h.Class("ticks"), r.ticks()), h.Span())),
				g.If(peak > 1, h.Div(h.Class("lane"), h.Span(h.Class("muted"), g.Text("At once")), r.track(load), h.Span(h.Class("figure"), g.Text("≤ "), ui.Number(peak)))),
				g.Map(lanes, r.lane)),
			g.If(all > len(lanes), h.P(h.Class("muted small"), g.Text("These are the "), ui.Number(len(lanes)), g.Text(" that matter most of "), ui.Number(all),
				g.Text(" cells with requests: those on the critical path, and then the slowest."))),
		))
}

func (r *Run) whyUntimed() string {
	if r.Stored.ID == "" {
		return "A receipt holds no times."
	}
	return "The store has no times for this run."
}

func legend() g.Node {
	key := func(class, text string) g.Node {
		return h.Span(g.El("svg", h.Aria("hidden", "true"), g.El("rect", h.Class("span "+class), g.Attr("x", "1"), g.Attr("width", "16"))), g.Text(text))
	}
	return h.Div(h.Class("legend"), key("critical", "critical path"), key("", "other requests"), key("failed", "failed or retried"), key("person", "a person"))
}

// lanes returns those to draw, by their start, and how many there are in all.
func (r *Run) lanes() (lanes []*lane, all int) {
	byCell := map[*view.Cell]*lane{}
	for _, call := range r.playback.Calls {
		l := byCell[call.Cell]
		if l == nil {
			l = &lane{cell: call.Cell}
			byCell[call.Cell], lanes = l, append(lanes, l)
		}
		l.calls, l.took, l.isCritical = append(l.calls, call), l.took+call.Took(), l.isCritical || call.IsCritical
	}
	weight := func(l *lane) time.Duration {
		if l.isCritical {
			return l.took + r.playback.Length
		}
		return l.took
	}
	slices.SortStableFunc(lanes, func(a, b *lane) int { return cmp.Compare(weight(b), weight(a)) })
	kept := 0
	for bars := 0; kept < min(len(lanes), mostLanes) && bars < mostBars; kept++ {
		bars += len(lanes[kept].calls)
	}
	slices.SortFunc(lanes[:kept], func(a, b *lane) int {
		return cmp.Or(cmp.Compare(a.calls[0].Start, b.calls[0].Start), a.calls[0].From-b.calls[0].From)
	})
	return lanes[:kept], len(lanes)
}

func (r *Run) lane(l *lane) g.Node {
	return h.A(h.Class("lane"), h.Href(cellURL(l.cell.Path)),
		h.Span(h.Class("lane-name"), h.Title(l.cell.Path), mark(r.statusOf(l.cell)), h.Span(h.Class("mono clip"), ui.Text(l.cell.Path)),
			g.If(l.isCritical, h.Span(h.Class("unseen"), g.Text("on the critical path")))),
		r.track(g.Map(l.calls[:min(len(l.calls), mostBars)], r.bar)),
		h.Span(h.Class("figure"), g.If(r.playback.Timed, ui.Duration(l.took))))
}

func percent(name string, share float64) g.Node {
	return g.Attr(name, strconv.FormatFloat(share, 'f', 2, 64)+"%")
}

func (r *Run) track(content g.Node) g.Node {
	var lulls g.Group
	for i, k := range r.scale.knots {
		if k.endsLull && len(lulls) < mostRows {
			before := r.scale.knots[i-1].at
			lulls = append(lulls, g.El("rect", h.Class("lull"), percent("x", r.scale.place(before)), percent("width", r.scale.place(k.at)-r.scale.place(before)),
				g.El("title", g.Text("A wait of "+view.Duration(k.at-before)+", drawn shorter"))))
		}
	}
	return h.Span(h.Class("track"), g.El("svg", h.Aria("hidden", "true"), lulls, content))
}

func (r *Run) bar(call *view.Call) g.Node {
	const thinnest = 0.4
	status := r.callStatus(call.Effect)
	classes, title := []string{"span", string(status)}, callTitle(call.Effect)
	if call.IsCritical {
		classes = append(classes, "critical")
	}
	if call.Effect.Kind.IsDecision() {
		classes = append(classes, "person")
	}
	if r.playback.Timed {
		title += ": " + view.Duration(call.Took())
	}
	if status != answered {
		title += ", " + string(status)
	}
	start := min(r.scale.place(call.Start), 100-thinnest)
	return g.El("rect", h.Class(strings.Join(classes, " ")), percent("x", start), percent("width", max(thinnest, r.scale.place(call.End)-start)),
		h.Data("from", strconv.Itoa(call.From)), g.If(call.To > 0, h.Data("to", strconv.Itoa(call.To))), g.El("title", ui.Text(title)))
}

func (r *Run) ticks() (ticks g.Group) {
	ticks = append(ticks, h.Span(g.Text("0")))
	for place := 25.0; place <= 100; place += 25 {
		ticks = append(ticks, h.Span(ui.Duration(r.scale.time(place))))
	}
	return ticks
}

// load draws how many requests were out at each time, and returns the most.
func (r *Run) load() (_ g.Node, peak int) {
	changes := map[time.Duration]int{}
	for _, call := range r.playback.Calls {
		changes[call.Start]++
		changes[call.End]--
	}
	const columns = 200
	var most [columns + 1]int
	column := func(at time.Duration) int { return min(max(int(r.scale.place(at)*columns/100), 0), columns) }
	out, before := 0, 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		for c := before; c < max(column(at), before+1); c++ {
			most[c] = max(most[c], out)
		}
		out, before = out+changes[at], column(at)
		peak = max(peak, out)
	}
	var outline strings.Builder
	for c, n := range most[:columns] {
		fmt.Fprintf(&outline, "V%dH%d", peak-n, c+1)
	}
	return g.El("svg", g.Attr("viewBox", fmt.Sprint("0 0 ", columns, " ", peak)), g.Attr("preserveAspectRatio", "none"),
		g.El("path", h.Class("load"), g.Attr("d", fmt.Sprintf("M0 %[1]d%[2]sV%[1]dz", peak, &outline)))), peak
}

func (r *Run) criticalPath() g.Node {
	var paths []string
	for _, call := range r.playback.Critical {
		paths = append(paths, call.Cell.Path)
	}
	paths = slices.Compact(paths)
	const most = 8
	links := g.Group{h.Span(h.Class("muted"), g.Text("Critical path"))}
	for i, path := range paths {
		switch left := len(paths) - i; {
		case i < most-2 || left <= 2:
			links = append(links, g.If(i > 0, ui.Icon("arrow-right")), cellLink(path, path))
		case i == most-2:
			links = append(links, ui.Icon("arrow-right"), h.Span(h.Class("muted"), ui.Number(left-2), g.Text(" more")))
		}
	}
	return h.Div(h.Class("chain"), links)
}
