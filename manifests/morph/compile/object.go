package compile

import "github.com/morphogen-go/morphogen/organism/value"

// An object is a JSON object in the making. Absent members are left out.
type object map[string]value.Value

func (o object) value() value.Value {
	members := make([]value.Member, 0, len(o))
	for name, v := range o {
		members = append(members, value.Member{Name: name, Value: v})
	}
	return value.Object(members...)
}

// each returns the list of what f makes of each item.
func each[T any](items []T, f func(T) value.Value) value.Value {
	list := make([]value.Value, len(items))
	for i, item := range items {
		list[i] = f(item)
	}
	return value.List(list...)
}

// text, flag and number are absent for a zero value.

func text(s string) value.Value {
	if s == "" {
		return value.Value{}
	}
	return value.Text(s)
}

func flag(on bool) value.Value {
	if !on {
		return value.Value{}
	}
	return value.Bool(true)
}

func number[N int | float64](n N) value.Value {
	if n == 0 {
		return value.Value{}
	}
	return value.Float(float64(n))
}
