package cells

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func echo(in organism.Inputs) (value.Value, error) { return in.Get("value"), nil }

func coalesce(in organism.Inputs) (value.Value, error) {
	for _, input := range in {
		if input.Value.Kind() > value.KindNull {
			return input.Value, nil
		}
	}
	return value.Value{}, errors.New("every input is missing or null")
}

func pick(in organism.Inputs) (value.Value, error) {
	record := in.Get("record")
	if record.Kind() != value.KindObject {
		return value.Value{}, fmt.Errorf("record is %s, not an object", record.Kind())
	}
	if field := record.Get(in.Text("field")); !field.IsZero() {
		return field, nil
	}
	return value.Null(), nil
}

func assert(in organism.Inputs) (value.Value, error) {
	got, want := in.Get("value"), in.Get("expect")
	if !got.Equal(want) {
		return value.Value{}, fmt.Errorf("expected %s, got %s", want.Excerpt(), got.Excerpt())
	}
	return got, nil
}

func inc(in organism.Inputs) (value.Value, error) {
	v := in.Get("value")
	if v.Kind() != value.KindNumber {
		return value.Value{}, fmt.Errorf("value is %s, not a number", v.Kind())
	}
	if n, ok := v.Int(); ok && n < math.MaxInt64 {
		return value.Int(n + 1), nil
	}
	if n, ok := new(big.Int).SetString(v.String(), 10); ok {
		return value.Parse(n.Add(n, big.NewInt(1)).Append(nil, 10))
	}
	f, _ := v.Float()
	return value.Float(f + 1), nil
}

func push(in organism.Inputs) (value.Value, error) {
	list := in.Get("list")
	if list.Kind() != value.KindList {
		return value.Value{}, fmt.Errorf("list is %s, not a list", list.Kind())
	}
	return list.Append(in.Get("item")), nil
}

func label(in organism.Inputs) (value.Value, error) {
	if in.Text("value") == "a" {
		return value.Text("a"), nil
	}
	return value.Text("b"), nil
}
