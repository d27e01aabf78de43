package expr

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A datum is a value while an expression works on it: one of cel-go's scalars,
// or a bigInt, *list, *object or optional.
type datum interface{ Type() ref.Type }

// decode reads the outermost level of v.
func decode(m *meter, v value.Value) datum {
	m.spend(priceItem)
	switch v.Kind() {
	case value.KindBool:
		b, _ := v.Bool()
		return types.Bool(b)
	case value.KindNumber:
		m.spendEach(v.Size(), priceWrite)
		return decodeNumber(v)
	case value.KindText:
		m.spendEach(v.Size(), 2*priceRead)
		s, _ := v.Text()
		return types.String(s)
	case value.KindList:
		return &list{source: v}
	case value.KindObject:
		return &object{source: v}
	default:
		return types.NullValue
	}
}

// spendLookup charges for finding a part of v: a small value is scanned, and
// a large one has an index.
func (m *meter) spendLookup(v value.Value) {
	const mostScanned = 1024
	if v.Size() <= mostScanned {
		m.spendEach(v.Size(), priceRead)
	}
}

var (
	errLargeResult = fmt.Errorf("the result is %w", value.ErrTooLarge)
	errDeepResult  = fmt.Errorf("the result is %w", value.ErrTooDeep)
)

// encode returns d as a value that may enter a run.
func encode(m *meter, d datum) (value.Value, error) {
	enc := encoder{meter: m}
	v, err := enc.encode(d)
	if err == nil {
		err = v.Check()
	}
	switch {
	case errors.Is(err, value.ErrTooLarge):
		return value.Value{}, errLargeResult
	case errors.Is(err, value.ErrTooDeep):
		return value.Value{}, errDeepResult
	case err != nil:
		return value.Value{}, err
	}
	return v, nil
}

// An encoder keeps a running size, because a small datum that shares its parts
// can stand for a vast text.
type encoder struct {
	*meter
	size int
}

func (e *encoder) encode(d datum) (v value.Value, err error) {
	e.spend(priceEncode)
	before := e.size
	switch d := d.(type) {
	case *list:
		v, err = e.list(d)
	case *object:
		v, err = e.object(d)
	case optional:
		if d.datum == nil {
			return v, errEmptyOptional
		}
		return e.encode(d.datum)
	default:
		v, err = encodeScalar(d)
	}
	e.spendEach(v.Size(), priceRead)
	if e.size = before + v.Size(); e.size > value.MaxSize {
		return v, value.ErrTooLarge
	}
	return v, err
}

func (e *encoder) list(l *list) (_ value.Value, err error) {
	if !l.source.IsZero() {
		return l.source, nil
	}
	e.spendEach(len(l.items), priceItem)
	items := make([]value.Value, len(l.items))
	for i, item := range l.items {
		if items[i], err = e.encode(item); err != nil {
			return value.Value{}, err
		}
	}
	return value.List(items...), nil
}

func (e *encoder) object(o *object) (_ value.Value, err error) {
	if !o.source.IsZero() {
		return o.source, nil
	}
	members := make([]value.Member, len(o.entries))
	for i, entry := range o.entries {
		e.spendEach(len(entry.key), priceWrite)
		members[i].Name = entry.key
		if members[i].Value, err = e.encode(entry.datum); err != nil {
			return value.Value{}, err
		}
	}
	return value.Object(members...), nil
}

func encodeScalar(d datum) (value.Value, error) {
	switch d := d.(type) {
	case types.Null:
		return value.Null(), nil
	case types.Bool:
		return value.Bool(bool(d)), nil
	case types.Int, types.Double, bigInt:
		return encodeNumber(d), nil
	case types.String:
		return value.Text(d), nil
	case types.Timestamp:
		return value.Text(d.Format(time.RFC3339Nano)), nil
	case types.Duration:
		return value.Text(strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "s"), nil
	}
	return value.Value{}, fmt.Errorf("JSON cannot hold %s", kindOf(d))
}
