package organism

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// upstream yields the cells that c waits for, once for each edge or after.
func (c *Cell) upstream() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := range c.Edges {
			if edge := &c.Edges[i]; edge.Literal.IsZero() && !yield(edge.From.Cell) {
				return
			}
		}
		for _, before := range c.After {
			if !yield(before) {
				return
			}
		}
	}
}

// order puts the cells in declared order, and reports whether there is one.
//
// Picture sweeping the written list again and again, taking each cell whose
// producers are done. A cell is taken in the same sweep as a producer written
// above it, and one sweep after a producer written below it.
func (d *draft) order() bool {
	d.connect()
	sweep := make([]int32, len(d.Cells))
	waits := make([]int32, len(d.Cells))
	taken := make([]int32, 0, len(d.Cells))
	for i := range d.Cells {
		if waits[i] = d.Cells[i].Waits; waits[i] == 0 {
			taken = append(taken, int32(i))
		}
	}
	for head := 0; head < len(taken); head++ {
		producer := taken[head]
		for _, consumer := range d.Cells[producer].Next {
			earliest := sweep[producer]
			if consumer < producer {
				earliest++
			}
			sweep[consumer] = max(sweep[consumer], earliest)
			if waits[consumer]--; waits[consumer] == 0 {
				taken = append(taken, consumer)
			}
		}
	}
	if len(taken) < len(d.Cells) {
		d.refuseCycle(waits)
		return false
	}
	if !slices.IsSorted(sweep) {
		slices.SortFunc(taken, func(a, b int32) int { return cmp.Or(cmp.Compare(sweep[a], sweep[b]), cmp.Compare(a, b)) })
		d.rearrange(taken)
	}
	return true
}

// connect fills in Next and Waits, from one allocation.
func (d *draft) connect() {
	fanOut, total := make([]int32, len(d.Cells)), 0
	for i := range d.Cells {
		for before := range d.Cells[i].upstream() {
			fanOut[before]++
			d.Cells[i].Waits++
			total++
		}
	}
	next := make([]int32, total)
	for i, n := range fanOut {
		d.Cells[i].Next, next = next[:0:n], next[n:]
	}
	for i := range d.Cells {
		for before := range d.Cells[i].upstream() {
			d.Cells[before].Next = append(d.Cells[before].Next, int32(i))
		}
	}
}

// refuseCycle names one cycle. Every cell that still waits has a producer that
// does too, so walking upstream among them must come round.
func (d *draft) refuseCycle(waits []int32) {
	var walk []int32
	visited := map[int32]int{}
	at := int32(slices.IndexFunc(waits, func(n int32) bool { return n > 0 }))
	for visited[at] == 0 {
		walk = append(walk, at)
		visited[at] = len(walk)
		for before := range d.Cells[at].upstream() {
			if waits[before] > 0 {
				at = before
				break
			}
		}
	}
	ids := []string{d.Cells[at].ID}
	for _, i := range slices.Backward(walk[visited[at]-1:]) {
		ids = append(ids, d.Cells[i].ID)
	}
	if most := 12; len(ids) > most {
		ids = append(ids[:most-2], "…", ids[0])
	}
	d.refuse(GraphCycle, d.written[at].node.Problem("the cells form a cycle: %s", strings.Join(ids, " -> ")).
		WithHint("use a repeat cell for a loop"))
}

// rearrange puts the cells in the given order, and renumbers what names them.
func (d *draft) rearrange(order []int32) {
	rank := make([]int32, len(order))
	cells, written := make([]Cell, len(order)), make([]writtenCell, len(order))
	for to, from := range order {
		rank[from], cells[to], written[to] = int32(to), d.Cells[from], d.written[from]
	}
	d.Cells, d.written = cells, written
	for id, i := range d.index {
		d.index[id] = rank[i]
	}
	for i := range cells {
		for e := range cells[i].Edges {
			from := &cells[i].Edges[e].From
			from.Cell = rank[from.Cell]
		}
		for _, list := range [][]int32{cells[i].After, cells[i].Next} {
			for n := range list {
				list[n] = rank[list[n]]
			}
		}
	}
	for _, side := range [][]Binding{d.Inputs, d.Outputs} {
		for b := range side {
			side[b].Cell = rank[side[b].Cell]
		}
	}
}
