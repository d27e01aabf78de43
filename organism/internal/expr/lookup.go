package expr

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

var errEmptyOptional = errors.New("the optional has no value; give it one with orValue")

// An optional holds a datum, or nil.
type optional struct{ datum datum }

func (optional) Type() ref.Type { return types.OptionalType }

func (o optional) equal(m *meter, other optional) bool {
	if o.datum == nil || other.datum == nil {
		return o.datum == nil && other.datum == nil
	}
	return equal(m, o.datum, other.datum)
}

// find returns the part of a container at key, or nil.
func find(m *meter, container, key datum) datum {
	switch c := container.(type) {
	case *object:
		if name, ok := asKey(key); ok {
			return c.get(m, name)
		}
	case *list:
		if i, ok := key.(types.Int); ok {
			return c.at(m, i)
		}
	case optional:
		return find(m, c.datum, key)
	}
	return nil
}

// lookUp is x.key and x[key]. On an optional, it gives an optional.
func lookUp(m *meter, container, key datum) (datum, error) {
	part := find(m, container, key)
	if _, ok := container.(optional); ok {
		return optional{part}, nil
	}
	if part != nil {
		return part, nil
	}
	switch c := container.(type) {
	case *object:
		if _, ok := asKey(key); ok {
			return nil, fmt.Errorf("the object has no key %s", excerpt(key))
		}
	case *list:
		if isNumber(key) {
			return nil, fmt.Errorf("a list of %d has no index %s", c.len(m), excerpt(key))
		}
	}
	return nil, noParts(kindOf(container), key)
}

// lookUpOptional is x.?key and x[?key].
func lookUpOptional(m *meter, container, key datum) (datum, error) {
	return optional{find(m, container, key)}, nil
}

func has(m *meter, container, key datum) (datum, error) {
	return types.Bool(find(m, container, key) != nil), nil
}

func none(*meter, []datum) (datum, error) { return optional{}, nil }

func some(_ *meter, d datum) (datum, error) { return optional{d}, nil }

func someUnlessZero(m *meter, d datum) (datum, error) {
	var zero bool
	switch d := d.(type) {
	case *list:
		zero = d.len(m) == 0
	case *object:
		zero = d.len(m) == 0
	case interface{ IsZeroValue() bool }:
		zero = d.IsZeroValue()
	}
	if zero {
		return optional{}, nil
	}
	return optional{d}, nil
}

func hasValue(_ *meter, o optional) (datum, error) { return types.Bool(o.datum != nil), nil }

func valueOf(_ *meter, o optional) (datum, error) {
	if o.datum == nil {
		return nil, errEmptyOptional
	}
	return o.datum, nil
}

func unwrapAll(m *meter, l *list) (datum, error) {
	present := new(list)
	for _, item := range l.all(m) {
		o, ok := item.(optional)
		if !ok {
			return nil, errNoAnswer
		}
		if o.datum != nil {
			present.push(m, o.datum)
		}
	}
	return present, nil
}
