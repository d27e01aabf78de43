package morphfn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ArrangeRows is arrange-rows.v1. It joins lists of rows, marks the one whose id is
// selected and those whose keys are in marks, {pinned?, hidden?}, and returns a list or a board by this plan:
//
//	where      the facts that a row must have
//	sort       the fact that orders them
//	limit      the most rows
//	field      the fact that gives a row its column; without it, the result is a list
//	columns    each {id, label?}; without them, there is one for each value of the field
//	lanes      each {id, label?}, to which any other that a row names is added
//	laneField  the fact that gives a row its lane
//
// moves maps a row's key to {from, to}: while its field is from, it stands in the column to.
func ArrangeRows(in organism.Inputs) (value.Value, error) {
	plan, marks := in.Get("plan"), in.Get("marks")
	hidden, where := setOf(marks.Get("hidden")), plan.Get("where")
	var rows []value.Value
	for list := range in.Get("rows").Items() {
		for row := range list.Items() {
			if (len(hidden) == 0 || !hidden[row.Get("key").String()]) && hasFacts(row, where) {
				rows = append(rows, row)
			}
		}
	}
	sortBy(rows, plan.Get("sort").TextOrEmpty(), fact)
	rows = firstOf(pinnedFirst(rows, setOf(marks.Get("pinned"))), plan.Get("limit"))
	if selected := in.Get("selected"); !selected.IsZero() {
		for i, row := range rows {
			if row.Get("id").Equal(selected) {
				rows[i] = row.With("selected", value.Bool(true))
			}
		}
	}
	if plan.Get("field").IsZero() {
		return value.List(rows...), nil
	}
	return board(rows, plan, in.Get("moves")), nil
}

func setOf(list value.Value) map[string]bool {
	set := map[string]bool{}
	for item := range list.Items() {
		set[item.String()] = true
	}
	return set
}

// fact returns a named fact of a row, or else its own field of that name.
func fact(row value.Value, name string) string {
	return hole.Render(hole.Scope{row.Get("fields"), row}.Get(hole.Path{name}))
}

func hasFacts(row, facts value.Value) bool {
	for name, want := range facts.Members() {
		if fact(row, name) != hole.Render(want) {
			return false
		}
	}
	return true
}

func pinnedFirst(rows []value.Value, keys map[string]bool) []value.Value {
	if len(keys) == 0 {
		return rows
	}
	var pinned, others []value.Value
	for _, row := range rows {
		if keys[row.Get("key").String()] {
			pinned = append(pinned, row.With("pinned", value.Bool(true)))
		} else {
			others = append(others, row)
		}
	}
	return append(pinned, others...)
}

func board(rows []value.Value, plan, moves value.Value) value.Value {
	columns, lanes := newAxis(plan.Get("columns")), newAxis(plan.Get("lanes"))
	field, laneField := plan.Get("field").TextOrEmpty(), plan.Get("laneField").TextOrEmpty()
	cards, unplaced := map[int][]value.Value{}, map[string]int{}
	for _, row := range rows {
		name := fact(row, field)
		if moves.Len() > 0 {
			if move := moves.Get(row.Get("key").TextOrEmpty()); !move.IsZero() && move.Get("from").TextOrEmpty() == name {
				name = move.Get("to").TextOrEmpty()
			}
		}
		column, known := columns.index[fold(name)]
		switch {
		case known:
		case plan.Get("columns").IsZero():
			column = columns.add(name)
		default:
			unplaced[name]++
			continue
		}
		if len(lanes.entries) > 0 {
			lane, known := lanes.index[fold(fact(row, laneField))]
			if !known {
				lane = lanes.add(fact(row, laneField))
			}
			row = row.With("lane", lanes.entries[lane].Get("id"))
		}
		cards[column] = append(cards[column], row)
	}
	for i, column := range columns.entries {
		columns.entries[i] = column.With("rows", value.List(cards[i]...))
	}
	members := []value.Member{member("columns", value.List(columns.entries...))}
	if len(lanes.entries) > 0 {
		members = append(members, member("lanes", value.List(lanes.entries...)))
	}
	if len(unplaced) > 0 {
		var counts []value.Member
		for name, n := range unplaced {
			counts = append(counts, member(name, value.Int(n)))
		}
		members = append(members, member("unplaced", value.Object(counts...)))
	}
	return value.Object(members...)
}

// An axis is the columns or the lanes of a board. A row names one by its id or
// else by its label, in any case.
type axis struct {
	entries []value.Value
	index   map[string]int
}

func newAxis(list value.Value) *axis {
	a := &axis{entries: slices.Collect(list.Items()), index: map[string]int{}}
	for _, key := range []string{"label", "id"} {
		for i, entry := range slices.Backward(a.entries) {
			a.index[fold(cmp.Or(entry.Get(key).TextOrEmpty(), entry.Get("id").TextOrEmpty()))] = i
		}
	}
	return a
}

func (a *axis) add(name string) int {
	a.index[fold(name)] = len(a.entries)
	a.entries = append(a.entries, value.Object(member("id", value.Text(name)), member("label", value.Text(name))))
	return len(a.entries) - 1
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
