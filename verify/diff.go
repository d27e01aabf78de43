package verify

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Diff is [receipt.Diff] with causes before their consequences, as far as the
// first receipt can be replayed.
func Diff(a, b *receipt.Receipt, fns *organism.Registry) []receipt.Difference {
	differences := receipt.Diff(a, b)
	if o, _, _ := open(a, fns); o != nil {
		return causesFirst(a, o, differences)
	}
	return differences
}

// causesFirst sorts differences by when their cells settle in a replay of r.
// Those in what the runs were given stay first, and those in the totals last.
func causesFirst(r *receipt.Receipt, o *organism.Organism, differences []receipt.Difference) []receipt.Difference {
	start := slices.IndexFunc(differences, func(d receipt.Difference) bool { return d.Path != "" })
	if start < 0 {
		return differences
	}
	settled, events := map[string]int{}, 0
	_, _ = replay(r, o, Observer{Cell: func(e scheduler.Event) { // if it cannot start, the order stays
		events++
		settled[e.Path] = events
	}})
	slices.SortStableFunc(differences[start:], func(a, b receipt.Difference) int {
		return cmp.Or(settled[a.Path], events+1) - cmp.Or(settled[b.Path], events+1)
	})
	return differences
}
