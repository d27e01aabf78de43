package scheduler

import "slices"

// Memory that one run leaves to the next spares a short run a third of its allocations.

// mostKept is more cells, inputs or effects than most runs have.
const mostKept = 64

// emptied returns a list's room, unless it has more than most runs need.
func emptied[T any](list []T) []T {
	if cap(list) > mostKept {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}

// extend adds an item to a list, for the caller to fill in place: append would
// build a large one and then copy it. The item is zero unless the list was cut.
func extend[L ~[]T, T any](list *L) *T {
	n := len(*list)
	*list = slices.Grow(*list, 1)[:n+1]
	return &(*list)[n]
}

// A freeList holds things that nothing refers to any more.
type freeList[T any] []*T

// get returns a zero T.
func (l *freeList[T]) get() *T {
	last := len(*l) - 1
	if last < 0 {
		return new(T)
	}
	free := (*l)[last]
	*l = (*l)[:last]
	return free
}

func (l *freeList[T]) put(free *T) {
	if len(*l) < mostKept {
		var zero T
		*free, *l = zero, append(*l, free)
	}
}
