package scheduler

import (
	"cmp"
	"math"

	"github.com/morphogen-go/morphogen/organism"
)

// A place is one cell in one frame. Places have a total order, the declared
// order, in which the cells of a child stand in their parent's place.
type place struct {
	frame *frame
	rank  int32
}

// The ranks before and after all the cells of a frame.
const (
	frameStart = -1
	frameEnd   = math.MaxInt32
)

func (p place) cell() *organism.Cell { return &p.frame.organism.Cells[p.rank] }
func (p place) state() *cellState    { return &p.frame.cells[p.rank] }

func (p place) path() string {
	if p.frame.prefix == "" {
		return p.cell().ID
	}
	return p.frame.prefix + p.cell().ID
}

func (p place) before(q place) bool {
	if p.frame == q.frame {
		return p.rank < q.rank
	}
	return p.compare(q) < 0
}

func (p place) compare(q place) int {
	a, b := p.frame.order, q.frame.order
	for i := range min(len(a), len(b)) + 1 {
		if x, y := p.step(i), q.step(i); x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

// step returns one element of the frame's order followed by the rank.
func (p place) step(i int) int32 {
	if i < len(p.frame.order) {
		return p.frame.order[i]
	}
	return p.rank
}

// A queue is a binary heap in declared order. Unlike container/heap, it neither
// boxes its items nor calls through an interface, which matters once per cell.
type queue[T any] struct{ entries []entry[T] }

type entry[T any] struct {
	item T
	at   place
}

func (q *queue[T]) empty() bool { return len(q.entries) == 0 }

func (q *queue[T]) first() (place, T) { return q.entries[0].at, q.entries[0].item }

func (q *queue[T]) push(at place, item T) {
	q.entries = append(q.entries, entry[T]{item, at})
	h := q.entries
	for i := len(h) - 1; i > 0 && h[i].at.before(h[(i-1)/2].at); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (q *queue[T]) pop() (place, T) {
	h, last := q.entries, len(q.entries)-1
	top := h[0]
	h[0], h[last] = h[last], entry[T]{}
	q.entries = h[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && h[child+1].at.before(h[child].at) {
			child++
		}
		if !h[child].at.before(h[i].at) {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	return top.at, top.item
}
