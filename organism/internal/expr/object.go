package expr

import (
	"fmt"
	"iter"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/morphogen-go/morphogen/organism/value"
)

// An object is either part of an input, read in place, or computed. Either way
// its keys are text, in canonical order.
type object struct {
	source  value.Value // absent if the object is computed
	entries []entry
}

type entry struct {
	key   string
	datum datum
}

func (*object) Type() ref.Type { return types.MapType }

// asKey returns the text under which JSON would file d.
func asKey(d datum) (string, bool) {
	switch d := d.(type) {
	case types.String:
		return string(d), true
	case types.Bool:
		return value.Bool(bool(d)).String(), true
	}
	return encodeNumber(d).String(), isNumber(d)
}

func (o *object) len(m *meter) int {
	m.spendLookup(o.source)
	return len(o.entries) + o.source.Len()
}

// get returns nil if there is no such key.
func (o *object) get(m *meter, key string) datum {
	m.spendEach(len(key), priceWrite)
	if o.source.IsZero() {
		m.spend(priceItem)
		i, found := slices.BinarySearchFunc(o.entries, key, func(e entry, key string) int { return value.CompareNames(e.key, key) })
		if found {
			return o.entries[i].datum
		}
		return nil
	}
	m.spendLookup(o.source)
	if member := o.source.Get(key); !member.IsZero() {
		return decode(m, member)
	}
	return nil
}

func (o *object) all(m *meter) iter.Seq2[string, datum] {
	return func(yield func(string, datum) bool) {
		for _, e := range o.entries {
			if m.spend(priceItem); !yield(e.key, e.datum) {
				return
			}
		}
		m.spendLookup(o.source)
		for key, member := range o.source.Members() {
			if m.spend(priceItem); !yield(key, decode(m, member)) {
				return
			}
		}
	}
}

func (o *object) equal(m *meter, other *object) bool {
	if sameSource(m, o.source, other.source) {
		return true
	}
	if o.len(m) != other.len(m) {
		return false
	}
	for key, member := range o.all(m) {
		if theirs := other.get(m, key); theirs == nil || !equal(m, member, theirs) {
			return false
		}
	}
	return true
}

func objectSize(m *meter, o *object) (datum, error) { return types.Int(o.len(m)), nil }

func inObject(m *meter, d datum, o *object) (datum, error) {
	key, ok := asKey(d)
	return types.Bool(ok && o.get(m, key) != nil), nil
}

// A draft is an object under construction, not yet in order.
type draft struct{ entries []entry }

func (*draft) Type() ref.Type { return types.MapType }

func insert(m *meter, d *draft, key, member datum) (datum, error) {
	name, ok := asKey(key)
	if !ok {
		return nil, fmt.Errorf("a key must be text, a number or a boolean, not %s", kindOf(key))
	}
	m.spend(3 * priceItem)
	d.entries = append(d.entries, entry{name, member})
	return d, nil
}

func insertAll(m *meter, d *draft, from *object) (datum, error) {
	for key, member := range from.all(m) {
		m.spend(3 * priceItem)
		d.entries = append(d.entries, entry{key, member})
	}
	return d, nil
}

func (d *draft) finish(m *meter) (datum, error) {
	order := sortedOrder(m, len(d.entries), func(i, j int) int {
		a, b := d.entries[i].key, d.entries[j].key
		m.spendEach(min(len(a), len(b)), priceRead)
		return value.CompareNames(a, b)
	})
	entries := make([]entry, len(order))
	for i, from := range order {
		if entries[i] = d.entries[from]; i > 0 && entries[i].key == entries[i-1].key {
			return nil, m.fail(fmt.Errorf("the key %s is repeated", excerpt(types.String(entries[i].key))))
		}
	}
	return &object{entries: entries}, nil
}
