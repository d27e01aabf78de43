package expr

import (
	"fmt"
	"iter"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A list is either part of an input, read in place, or computed.
type list struct {
	source value.Value // absent if the list is computed
	items  []datum
}

func (*list) Type() ref.Type { return types.ListType }

func (l *list) len(m *meter) int {
	if l.source.IsZero() {
		return len(l.items)
	}
	m.spendLookup(l.source)
	return l.source.Len()
}

// at returns nil if there is no such item.
func (l *list) at(m *meter, i types.Int) datum {
	switch {
	case i < 0 || i >= types.Int(l.len(m)):
		return nil
	case l.source.IsZero():
		return l.items[i]
	}
	m.spendLookup(l.source)
	return decode(m, l.source.Index(int(i)))
}

func (l *list) all(m *meter) iter.Seq2[int, datum] {
	return func(yield func(int, datum) bool) {
		for i, item := range l.items {
			if m.spend(priceStep); !yield(i, item) {
				return
			}
		}
		m.spendLookup(l.source)
		i := 0
		for item := range l.source.Items() {
			if m.spend(priceStep); !yield(i, decode(m, item)) {
				return
			}
			i++
		}
	}
}

// slice returns the items in a slice that the caller may change.
func (l *list) slice(m *meter) []datum {
	items := makeItems(m, l.len(m))
	for _, item := range l.all(m) {
		items = append(items, item)
	}
	return items
}

// makeItems pays for room for n items before it takes it.
func makeItems(m *meter, n int) []datum {
	m.spendEach(n, priceItem)
	return make([]datum, 0, n)
}

func (l *list) push(m *meter, item datum) {
	m.spend(2 * priceItem) // the slice is copied as it grows
	l.items = append(l.items, item)
}

func (l *list) equal(m *meter, other *list) bool {
	if sameSource(m, l.source, other.source) {
		return true
	}
	if l.len(m) != other.len(m) {
		return false
	}
	for i, item := range l.all(m) {
		if !equal(m, item, other.at(m, types.Int(i))) {
			return false
		}
	}
	return true
}

func sameSource(m *meter, a, b value.Value) bool {
	m.spend(priceStep)
	m.spendEach(min(a.Size(), b.Size()), priceRead)
	return !a.IsZero() && a.Equal(b)
}

func listSize(m *meter, l *list) (datum, error) { return types.Int(l.len(m)), nil }

func inList(m *meter, wanted datum, l *list) (datum, error) {
	for _, item := range l.all(m) {
		if equal(m, wanted, item) {
			return types.True, nil
		}
	}
	return types.False, nil
}

func concatLists(m *meter, a, b *list) (datum, error) {
	return &list{items: slices.Concat(a.slice(m), b.slice(m))}, nil
}

func first(m *meter, l *list) (datum, error) { return optional{l.at(m, 0)}, nil }

func last(m *meter, l *list) (datum, error) { return optional{l.at(m, types.Int(l.len(m)-1))}, nil }

func sublist(m *meter, l *list, start, end types.Int) (datum, error) {
	if size := l.len(m); start < 0 || start > end || end > types.Int(size) {
		return nil, fmt.Errorf("cannot slice from %d to %d in a list of %d", start, end, size)
	}
	items := makeItems(m, int(end-start))
	for i := start; i < end; i++ {
		items = append(items, l.at(m, i))
	}
	return &list{items: items}, nil
}

func reverseList(m *meter, l *list) (datum, error) {
	items := l.slice(m)
	slices.Reverse(items)
	return &list{items: items}, nil
}

func integersBelow(m *meter, n types.Int) (datum, error) {
	if n < 0 {
		return nil, errNoAnswer
	}
	items := makeItems(m, int(min(n, maxWork)))
	for i := range n {
		items = append(items, i)
	}
	return &list{items: items}, nil
}

func flattenOnce(m *meter, l *list) (datum, error) { return flatten(m, l, 1) }

func flatten(m *meter, l *list, depth types.Int) (datum, error) {
	if depth < 0 {
		return nil, errNoAnswer
	}
	flat := new(list)
	flat.pushFlattened(m, l, depth)
	return flat, nil
}

func (l *list) pushFlattened(m *meter, from *list, depth types.Int) {
	for _, item := range from.all(m) {
		if inner, ok := item.(*list); ok && depth > 0 {
			l.pushFlattened(m, inner, depth-1)
		} else {
			l.push(m, item)
		}
	}
}

// distinct knows items by their JSON, which takes linear time where comparing
// them in pairs would not.
func distinct(m *meter, l *list) (datum, error) {
	kept, seen := new(list), map[string]bool{}
	for _, item := range l.all(m) {
		v, err := encode(m, item)
		if err != nil {
			return nil, errNoAnswer
		}
		if m.spendEach(v.Size(), priceWrite); !seen[v.String()] {
			m.spend(priceEncode)
			seen[v.String()] = true
			kept.push(m, item)
		}
	}
	return kept, nil
}
