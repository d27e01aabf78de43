package draw

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func (m *Morph) stats(b *viewtree.Block) g.Node {
	return h.Dl(h.Class("m-stats m-variant-"+cmp.Or(b.Variant, "tiles")), g.Map(b.Items, func(i viewtree.Item) g.Node {
		return h.Div(h.Class("m-stat"+toned(i.Tone)),
			h.Dt(m.icon(i.Icon), words("clip", i.Label)),
			h.Dd(h.Class("m-value"), g.If(i.Value == "", ui.None()), ui.Text(i.Value)),
			g.If(i.Hint != "", h.Dd(h.Class("m-hint"), ui.Text(i.Hint))))
	}))
}

func (m *Morph) progress(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-progress "+Tone(b.Tone, ui.Accent).Class()),
		caption(b.Label, words("m-hint", cmp.Or(b.Hint, number(math.Round(b.Value))+"%"))), meter(cmp.Or(b.Label, "Progress"), b.Value))
}

// A scale places the values of a chart, in hundredths of its height. It always takes in zero.
type scale struct{ low, high float64 }

func scaleOf(b *viewtree.Block) (s scale) {
	for _, point := range b.Items {
		s.low, s.high = min(s.low, point.Number), max(s.high, point.Number)
	}
	if b.Max > 0 {
		s.high = b.Max
	}
	if s.high == s.low {
		s.high = 1
	}
	return s
}

func (s scale) at(n float64) float64 {
	return math.Round((min(n, s.high)/2-s.low/2)/(s.high/2-s.low/2)*1000) / 10 // halved, since a difference could overflow
}

func figure(n float64) string {
	if math.Abs(n) < 1 {
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	return humanize.Commaf(math.Round(n*100) / 100)
}

func (m *Morph) chart(b *viewtree.Block) g.Node {
	if len(b.Items) == 0 {
		return h.Div(h.Class("m-chart"), caption(b.Label, nil), nothing("No points yet"))
	}
	const mostLabels = 8
	s, stride := scaleOf(b), (len(b.Items)+mostLabels-1)/mostLabels
	var points g.Group
	for n, point := range b.Items {
		at, zero := s.at(point.Number), s.at(0)
		text := strings.TrimPrefix(point.Label+": "+figure(point.Number), ": ")
		points = append(points, h.Li(named(text), tooltip(text), ui.Vars("--at", number(at)+"%", "--from", number(min(at, zero))+"%", "--to", number(max(at, zero))+"%"),
			words("m-chart-figure", figure(point.Number)), g.If(n%stride == 0, words("m-chart-label", point.Label))))
	}
	return h.Div(h.Class("m-chart m-variant-"+cmp.Or(b.Variant, "bars")+when(stride > 1, "m-many")+" "+Tone(b.Tone, ui.Accent).Class()), caption(b.Label, nil),
		h.Div(h.Class("m-plot"), ui.Vars("--zero", number(s.at(0))+"%", "--stride", strconv.Itoa(stride)),
			g.Iff(b.Variant == "line", func() g.Node { return line(b.Items, s) }), h.Ol(named(b.Label), points)))
}

func line(points []viewtree.Item, s scale) g.Node {
	var corners strings.Builder
	for n, point := range points {
		fmt.Fprintf(&corners, " %d,%.1f", 2*n+1, 100-s.at(point.Number))
	}
	width, zero := 2*len(points), 100-s.at(0)
	return h.SVG(g.Attr("viewBox", fmt.Sprintf("0 0 %d 100", width)), g.Attr("preserveAspectRatio", "none"), h.Aria("hidden", "true"),
		g.El("polygon", g.Attr("points", fmt.Sprintf("1,%.1f%s %d,%.1[1]f", zero, corners.String(), width-1))),
		g.El("polyline", g.Attr("points", corners.String())))
}

// countdown leaves the time to clocks.js, so that no second needs the server.
func (m *Morph) countdown(b *viewtree.Block) g.Node {
	return h.Div(h.Class("m-countdown"+toned(b.Tone)), h.Role("timer"), named(b.Label), h.Data("m-until", b.Until), h.Data("own", "data-phase"),
		words("m-label", b.Label), h.Span(h.Class("m-time"), h.Data("keep", "")), words("m-ended", cmp.Or(b.Done, "Done")))
}

func (m *Morph) levels(b *viewtree.Block) g.Node {
	bars := make(g.Group, cmp.Or(len(b.Values), b.Bars))
	for n := range bars {
		level := 58 + 24*math.Sin(float64(n)*0.9) + 18*math.Sin(float64(n)*2.3) // which looks like music
		if len(b.Values) > 0 {
			level = b.Values[n]
		}
		bars[n] = h.Span(ui.Vars("--level", number(math.Round(min(max(level, 4), 100))/100), "--beat", strconv.Itoa(420+n*137%380)+"ms"))
	}
	return h.Div(h.Class("m-levels"+when(b.Live.On(), "m-live")+when(len(b.Values) > 0, "m-real")), caption(b.Label, nil),
		h.Div(h.Class("m-level-bars"), h.Role("img"), named(describeLevels(b)), bars))
}

func describeLevels(b *viewtree.Block) string {
	said := []string{cmp.Or(b.Label, "Levels") + when(b.Live.On(), "(live)")}
	for _, level := range b.Values {
		said = append(said, figure(level))
	}
	return strings.Join(said, " ")
}
