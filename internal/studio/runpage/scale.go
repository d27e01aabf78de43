package runpage

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/morphogen-go/morphogen/internal/view"
)

// A scale places times along a timeline. It shortens each long lull, in which
// the run only waited for a person or had no process, since a night at a gate
// would leave no room for the rest.
type scale struct {
	knots []knot // from the start to the end; between two, it is linear
}

type knot struct {
	at, place time.Duration
	endsLull  bool
}

func scaleOf(p *view.Playback) scale {
	calls := slices.DeleteFunc(slices.Clone(p.Calls), func(c *view.Call) bool { return c.Effect.Kind.IsDecision() })
	slices.SortFunc(calls, func(a, b *view.Call) int { return cmp.Compare(a.Start, b.Start) })
	var lulls [][2]time.Duration
	var busy, reached time.Duration
	for _, c := range calls {
		if c.Start > reached {
			lulls = append(lulls, [2]time.Duration{reached, c.Start})
		}
		busy += max(0, c.End-max(c.Start, reached))
		reached = max(reached, c.End)
	}
	s, saved := scale{[]knot{{}}}, time.Duration(0)
	for _, lull := range append(lulls, [2]time.Duration{reached, p.Length}) {
		if length := lull[1] - lull[0]; p.Timed && busy > 0 && length > max(busy, 5*time.Second) {
			s.knots = append(s.knots, knot{lull[0], lull[0] - saved, false})
			saved += length - busy/4
			s.knots = append(s.knots, knot{lull[1], lull[1] - saved, true})
		}
	}
	s.knots = append(s.knots, knot{p.Length, p.Length - saved, false})
	return s
}

func (s scale) width() float64 { return float64(max(s.knots[len(s.knots)-1].place, 1)) }

// place returns a percentage.
func (s scale) place(at time.Duration) float64 {
	return 100 * s.along(float64(at), func(k knot) (from, to time.Duration) { return k.at, k.place }) / s.width()
}

func (s scale) time(place float64) time.Duration {
	return time.Duration(s.along(place/100*s.width(), func(k knot) (from, to time.Duration) { return k.place, k.at }))
}

func (s scale) along(x float64, axes func(knot) (from, to time.Duration)) float64 {
	i := 1 + sort.Search(len(s.knots)-2, func(i int) bool {
		from, _ := axes(s.knots[i+1])
		return float64(from) >= x
	})
	x0, y0 := axes(s.knots[i-1])
	x1, y1 := axes(s.knots[i])
	return float64(y0) + (x-float64(x0))*float64(y1-y0)/float64(max(x1-x0, 1))
}
