package expr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
)

// An element is an item or a member in a literal.
type element struct {
	key, content node
	optional     bool // marked with ?, and so left out if it has no value
}

// eval returns nil for an element that is left out.
func (el *element) eval(e *evaluation) (datum, error) {
	d, err := el.content.eval(e)
	if err != nil || !el.optional {
		return d, err
	}
	o, ok := d.(optional)
	if !ok {
		return nil, e.fail(notOptional(kindOf(d)))
	}
	return o.datum, nil
}

func (p *planner) list(e ast.Expr) node {
	literal := e.AsList()
	elements := make([]element, literal.Size())
	for i, item := range literal.Elements() {
		elements[i] = element{content: p.plan(item), optional: literal.IsOptional(int32(i))}
	}
	return p.literal(e, elements, func(e *evaluation) (datum, error) {
		e.spend(2 * priceItem)
		items := makeItems(&e.meter, len(elements))
		for i := range elements {
			if item, err := elements[i].eval(e); err != nil {
				return nil, err
			} else if item != nil {
				items = append(items, item)
			}
		}
		return &list{items: items}, nil
	})
}

func (p *planner) object(e ast.Expr) node {
	var elements []element
	for _, member := range e.AsMap().Entries() {
		m := member.AsMapEntry()
		elements = append(elements, element{p.plan(m.Key()), p.plan(m.Value()), m.IsOptional()})
	}
	return p.literal(e, elements, func(e *evaluation) (datum, error) {
		e.spend(2 * priceItem)
		e.spendEach(len(elements), priceStep)
		d := &draft{entries: make([]entry, 0, len(elements))}
		for i := range elements {
			key, err := elements[i].key.eval(e)
			if err != nil {
				return nil, err
			}
			member, err := elements[i].eval(e)
			if err != nil {
				return nil, err
			}
			if member == nil {
				continue
			}
			if _, err := insert(&e.meter, d, key, member); err != nil {
				return nil, e.fail(err)
			}
		}
		return d.finish(&e.meter)
	})
}

// literal builds a table of constants once, so that a loop can consult it freely.
func (p *planner) literal(e ast.Expr, elements []element, build func(*evaluation) (datum, error)) node {
	varies := func(el element) bool {
		return el.content.constant == nil || el.key.eval != nil && el.key.constant == nil
	}
	if len(elements) == 0 {
		p.operations++ // the checker must infer its type
	}
	if slices.ContainsFunc(elements, varies) {
		return node{eval: build}
	}
	return p.precompute(e, build)
}
