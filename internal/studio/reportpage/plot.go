package reportpage

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
)

// The plot's own units.
const (
	width, height            = 1040, 400
	left, right, top, bottom = 64, 1010, 24, 346
	letter, lineHeight       = 7, 16
)

// A point is one score in the plot.
type point struct {
	*evidence.Score
	image.Point
	anchor  string
	onFront bool
}

// plot draws pass rates, with their intervals, against cost.
func plot(round *evidence.Round, number int) g.Node {
	dearest, lowest := int64(1), 1.0
	for _, s := range round.Scores {
		dearest, lowest = max(dearest, round.Measure.Of(s.Spent)), min(lowest, s.Low)
	}
	step := niceStep(dearest)
	end := (dearest/step + 1) * step
	rise := niceStep(max(1, int64(math.Ceil(100*(1-lowest))))) // in percent, from the top down
	floor := max(0, 100-(int64(100*(1-lowest))/rise+1)*rise)
	x := func(cost int64) int { return left + int(float64(right-left)*float64(cost)/float64(end)) }
	y := func(share float64) int {
		return bottom - int((bottom-top)*(100*share-float64(floor))/float64(100-floor))
	}

	var marks g.Group
	for percent := int64(100); percent >= floor; percent -= rise {
		at := y(float64(percent) / 100)
		marks = append(marks, path("grid", "M%d %dH%d", left, at, right), text("tick", left-12, at+4, "end", fmt.Sprint(percent, "%")))
	}
	for cost := int64(0); cost <= end; cost += step {
		marks = append(marks, path("grid", "M%d %dV%d", x(cost), top, bottom), text("tick", x(cost), bottom+20, "middle", tick(round.Measure, cost)))
	}
	axis := map[evidence.Measure]string{evidence.Dollars: "Cost", evidence.Tokens: "Tokens", evidence.Calls: "Calls"}[round.Measure]
	marks = append(marks, text("axis", (left+right)/2, height-8, "middle", axis+" for all "+view.Count(round.Scores[0].Total, "case")))

	var points []point
	for i, s := range round.Scores {
		points = append(points, point{s, image.Pt(x(round.Measure.Of(s.Spent)), y(s.Share())), anchor(number, i), round.OnFront(s)})
	}
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Or(a.X-b.X, a.Y-b.Y) })
	marks = append(marks, staircase(points))
	fanOut(points)
	var taken []image.Rectangle
	for _, p := range points {
		taken = append(taken, image.Rect(p.X-6, p.Y-6, p.X+6, p.Y+6))
		marks = append(marks, g.El("g", c.Classes{"front": p.onFront}, path("interval", "M%d %dh8m-4 0V%dm-4 0h8", p.X-4, y(p.High), y(p.Low))))
	}
	for _, p := range points {
		name := ansi.Truncate(view.Flat(p.ID), 44, "…")
		box := labelBox(p.Point, ansi.StringWidth(name)*letter, taken)
		taken = append(taken, box)
		at, side := box.Min.X, "start"
		if box.Min.X < p.X {
			at, side = box.Max.X, "end"
		}
		marks = append(marks, h.A(h.Href("#"+p.anchor), c.Classes{"point": true, "front": p.onFront}, g.El("title", ui.Text(p.ID+": "+summary(p.Score))),
			g.El("circle", whole("cx", p.X), whole("cy", p.Y), whole("r", 6)), text("label", at, box.Max.Y-4, side, name)))
	}
	return h.Figure(h.Class("plot"),
		h.SVG(g.Attr("viewBox", fmt.Sprint("0 0 ", width, " ", height)), h.Role("group"), h.Aria("label", "Pass rate against cost"), marks),
		h.FigCaption(h.Class("muted small"), g.Text("Pass rate, with its 95% interval. Up and to the left is better. Filled points are the Pareto front: "+
			"nothing else matches them on passes, cost and calls, and beats them on one. Points of one cost stand side by side.")))
}

// staircase draws the best rate that each cost can buy. The points are in order of cost.
func staircase(points []point) g.Node {
	var steps strings.Builder
	best := points[0].Y
	for _, p := range points {
		if p.Y < best {
			best = p.Y
			fmt.Fprintf(&steps, "H%dV%d", p.X, p.Y)
		}
	}
	return path("staircase", "M%d %d%sH%d", points[0].X, points[0].Y, steps.String(), right)
}

// fanOut sets points of one cost side by side, so that none hides another or its interval.
// They are in order of cost, and the best of each stays where it is.
func fanOut(points []point) {
	const apart, widest = 12, 28
	for len(points) > 0 {
		same := 1
		for same < len(points) && points[same].X == points[0].X {
			same++
		}
		for i := 1; i < same; i++ {
			points[i].X += min(i*apart, i*widest/(same-1))
		}
		points = points[same:]
	}
}

// labelBox returns the place nearest to a point that is free and within the plot.
func labelBox(p image.Point, length int, taken []image.Rectangle) (box image.Rectangle) {
	for try := range 4 * (bottom - top) / lineHeight {
		down := (try/4*lineHeight + 2) * (1 - try&2)
		if box = image.Rect(10, 0, 10+length, lineHeight).Add(p); try&1 == 1 {
			box = box.Sub(image.Pt(length+20, 0))
		}
		if box = box.Add(image.Pt(0, down)); down < 0 {
			box = box.Sub(image.Pt(0, lineHeight))
		}
		if box.In(image.Rect(left, 0, width, bottom)) && !slices.ContainsFunc(taken, box.Overlaps) {
			break
		}
	}
	return box
}

// niceStep returns 1, 2 or 5 times a power of ten, of which fewer than eight make a span.
func niceStep(span int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if span/step < 8 {
				return step
			}
		}
	}
}

func tick(m evidence.Measure, amount int64) string {
	if m == evidence.Dollars {
		return "$" + strconv.FormatFloat(float64(amount)/float64(organism.Dollar), 'f', -1, 64)
	}
	return humanize.Comma(amount)
}

func whole(name string, n int) g.Node { return g.Attr(name, strconv.Itoa(n)) }

func path(class, format string, args ...any) g.Node {
	return g.El("path", h.Class(class), g.Attr("d", fmt.Sprintf(format, args...)))
}

func text(class string, x, y int, anchor, content string) g.Node {
	return g.El("text", h.Class(class), whole("x", x), whole("y", y), g.Attr("text-anchor", anchor), ui.Text(content))
}
