package expr

import (
	"errors"

	"github.com/google/cel-go/common/types"
)

var errUnsortable = errors.New("cannot sort unless all are numbers, texts, booleans, timestamps or durations")

func sortList(m *meter, l *list) (datum, error) { return sortBy(m, l, l) }

func sortBy(m *meter, l, byKeys *list) (datum, error) {
	keys := byKeys.slice(m)
	for _, key := range keys {
		if _, ok := compare(m, keys[0], key); !ok {
			return nil, errUnsortable
		}
	}
	items := makeItems(m, len(keys))
	for _, i := range sortedOrder(m, len(keys), func(i, j int) int {
		order, _ := compare(m, keys[i], keys[j])
		return order
	}) {
		items = append(items, l.at(m, types.Int(i)))
	}
	return &list{items: items}, nil
}

// sortedOrder returns the indices below n, stably sorted. It is a merge sort of
// our own because comparisons are metered, and how many the standard library
// makes may change with a release of Go.
func sortedOrder(m *meter, n int, compare func(i, j int) int) []int {
	m.spendEach(n, priceItem)
	from, to := make([]int, n), make([]int, n)
	for i := range from {
		from[i] = i
	}
	for run := 1; run < n; run *= 2 {
		m.spendEach(n, priceStep)
		for start := 0; start < n; start += 2 * run {
			middle, end := min(start+run, n), min(start+2*run, n)
			left, right := from[start:middle], from[middle:end]
			for i := start; i < end; i++ {
				if len(right) == 0 || len(left) > 0 && compare(left[0], right[0]) <= 0 {
					to[i], left = left[0], left[1:]
				} else {
					to[i], right = right[0], right[1:]
				}
			}
		}
		from, to = to, from
	}
	return from
}
