// Package morphfn holds the built-in fns that morphs are compiled to.
package morphfn

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Fill is fill.v1. Its template is a [hole.Form], whose holes read data and
// then each of context. If nothing is left of the form, it returns null.
func Fill(in organism.Inputs) (value.Value, error) {
	return orNull(hole.ParseForm(in.Get("template")).Fill(scopeOf(in.Get("data"), in), in.Get("parts"))), nil
}

// maxFilled bounds the bytes of a list of filled items, so that a template
// that repeats a long field costs only its own last rows.
const maxFilled = 4 << 20

// FillEach is fill-each.v1, which is [Fill] with each of items as the data.
func FillEach(in organism.Inputs) (value.Value, error) {
	form, scope := hole.ParseForm(in.Get("template")), scopeOf(value.Null(), in)
	filled, size := make([]value.Value, 0, in.Get("items").Len()), 0
	for item := range in.Get("items").Items() {
		scope[0] = item
		v := orNull(form.Fill(scope, value.Value{}))
		if size += v.Size(); size > maxFilled {
			break
		}
		filled = append(filled, v)
	}
	return value.List(filled...), nil
}

func scopeOf(data value.Value, in organism.Inputs) hole.Scope {
	return slices.AppendSeq(hole.Scope{data}, in.Get("context").Items())
}

func orNull(v value.Value) value.Value {
	if v.IsZero() {
		return value.Null()
	}
	return v
}

func member(name string, v value.Value) value.Member { return value.Member{Name: name, Value: v} }

// sortBy sorts by the text of a field, whose name a minus sign may precede.
// Numbers come in their order and before other text, and what is empty comes last.
func sortBy(items []value.Value, order string, field func(item value.Value, name string) string) {
	if order == "" {
		return
	}
	direction := 1
	if order[0] == '-' {
		direction, order = -1, order[1:]
	}
	type keyed struct {
		item   value.Value
		rank   int
		number float64
		text   string
	}
	keys := make([]keyed, len(items))
	for i, item := range items {
		text := field(item, order)
		switch n, isNumber := hole.Number(text); {
		case isNumber:
			keys[i] = keyed{item: item, number: n}
		case text != "":
			keys[i] = keyed{item: item, rank: 1, text: fold(text)}
		default:
			keys[i] = keyed{item: item, rank: 2}
		}
	}
	slices.SortStableFunc(keys, func(a, b keyed) int {
		return cmp.Or(a.rank-b.rank, direction*cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text)))
	})
	for i := range keys {
		items[i] = keys[i].item
	}
}

func firstOf(items []value.Value, limit value.Value) []value.Value {
	if n, ok := limit.Int(); ok && n > 0 && n < int64(len(items)) {
		return items[:n]
	}
	return items
}
