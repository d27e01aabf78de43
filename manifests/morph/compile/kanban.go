package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A card lands in its new column when its source says so: after a write-back or
// a call, and the fetch that follows. A move that no source hears of is kept in
// a slot, and holds until the row's own field changes.

func (d *draft) kanban(b *morph.Kanban) object {
	sources := slices.Concat(d.written(d.id+" items", b.Items), d.from(b.From))
	if len(sources) == 0 {
		sources = d.boardSources()
	}
	move := cmp.Or(b.OnMove, new(morph.Move))
	var files, local []*source
	for _, s := range sources {
		switch s.inKanban = true; {
		case move.Write != nil && s.pulse != nil && s.pulse.Scheme() == "files":
			files = append(files, s)
		case move.Call == nil || s.pulse == nil:
			local = append(local, s)
		}
	}
	column := func(c morph.Column) value.Value {
		return object{"id": literal(c.ID), "label": text(c.Label), "hint": text(c.Hint), "icon": text(c.Icon), "tone": text(c.Tone)}.value()
	}
	plan := object{"columns": each(b.Columns, column), "field": literal(b.Field), "lanes": each(b.Lanes, column), "laneField": literal(b.LaneField)}
	id, moves := d.name("on", d.id, "move"), ports{}
	if len(sources) > 0 {
		key, saved := "moves/"+d.id, constant(value.Object())
		if len(local) > 0 {
			saved = d.load(d.name(d.id, "moves saved"), key, value.Object())
		}
		moved := d.moved(id, b, sources, saved)
		if len(local) > 0 {
			moves["moves"] = d.keepMove(key, b.Field, saved, moved.when(isFrom(local)))
			d.dropOvertaken(key, b.Field, saved, local)
		}
		d.afterMove(move, moved, sources, files)
	}
	board := d.arrange(d.name(d.id, "board"), sources, d.filled(d.id+" plan", plan.value(), d.in), moves)
	return object{"control": text(id), "label": text(b.Label), "board": d.embedded.add(board)}
}

// isFrom tests whether a move's card is from one of the sources.
func isFrom(sources []*source) string {
	var tests []string
	for _, s := range sources {
		tests = append(tests, fmt.Sprintf(`value['@key'].startsWith(%s)`, quote(s.prefix)))
	}
	return strings.Join(tests, " || ")
}

// moved returns the move, unless it names no column or leaves its card where it is.
func (d *draft) moved(id string, b *morph.Kanban, sources []*source, saved edge) edge {
	event := d.event.when(`value.type == 'move' && value.?control.orValue('') == ` + quote(id))
	columns := each(b.Columns, func(c morph.Column) value.Value { return object{"id": text(c.ID), "label": text(c.Label)}.value() })
	was := d.fn(d.name(id, "from"), "arrange-rows.v1", ports{
		"rows": many{d.row.pick(`[value.card['@row']]`)}, "moves": saved,
		"plan": event.pick(object{"columns": columns, "field": text(b.Field)}.value().String()),
	}, d.row)
	move := d.expr(d.name(id, "to"), `{
		'@key': event.row, '@model': event.?model.orValue(''), 'column': event.?column.orValue(''), 'value': event.?column.orValue(''),
		'@moves': was.columns.exists(c, c.id == event.?column.orValue('') && size(c.rows) == 0)}`, ports{"event": event, "was": was})
	return d.fn(id, "echo.v1", ports{"value": move.when(`value['@moves'] && (` + isFrom(sources) + `)`)})
}

// keepMove returns the moves that are kept, with this one among them.
func (d *draft) keepMove(key, field string, saved, moved edge) edge {
	next := d.expr(d.name(d.id, "moves next"), fmt.Sprintf(`
		cel.bind(from, %s,
		(saved.transformList(k, m, k != row.key, {k: m}) + (from == move.column ? [] : [{row.key: {'from': from, 'to': move.column}}]))
		.transformMapEntry(i, entry, entry))`, fieldOfRow(field)),
		ports{"saved": saved, "move": moved, "row": d.row.pick(`value.card['@row']`)})
	d.save(d.name(d.id, "moves save"), key, next)
	return d.fn(d.name(d.id, "moves"), "coalesce.v1", ports{"a": next, "b": saved})
}

// fieldOfRow is the CEL for the column that a row's source gives it.
func fieldOfRow(field string) string {
	return fmt.Sprintf(`string(row.?fields[?%s].orValue(row[?%[1]s].orValue('')))`, quote(field))
}

// dropOvertaken forgets the moves of rows whose field has changed, or they would
// hold again if it changed back.
func (d *draft) dropOvertaken(key, field string, saved edge, sources []*source) {
	var rows many
	for _, s := range sources {
		rows = append(rows, d.rowsAt(s, false))
	}
	overtaken := d.expr(d.name(d.id, "moves overtaken"),
		`rows.map(list, list.filter(row, row.key in saved && saved[row.key].from != `+fieldOfRow(field)+`).map(row, row.key)).flatten()`,
		ports{"event": d.event.when(`value.type != 'move'`), "saved": saved.when(`size(value) > 0`), "rows": rows})
	left := d.expr(d.name(d.id, "moves left"), `saved.transformMapEntry(k, m, !(k in overtaken), {k: m})`,
		ports{"saved": saved, "overtaken": overtaken.when(`size(value) > 0`)})
	d.save(d.name(d.id, "moves drop"), key, left)
}

// afterMove adds the write-back, and the effects, which follow only if that did not fail.
func (d *draft) afterMove(move *morph.Move, moved edge, sources, files []*source) {
	in := d.rowScope(moved, sources...)
	in.after = []edge{moved}
	for _, s := range files {
		form := object{
			"within": as(hole.AsGlob, s.pulse.URL), "path": value.Text("{{" + move.Write.PathField + "}}"),
			"field": literal(move.Write.Field), "value": value.Text("{{column}}"),
		}.value()
		request := d.fill(d.name(moved.cell, "change"), form, d.rowScope(moved.when(isFrom([]*source{s})), s).earlier())
		with := spread(request, form)
		with["within"] = request.pick(`regex.replace(value.within, '^[^/]*//', '')`)
		written := d.tool(d.name(moved.cell, "write"), ToolWriteBack, "changed", with)
		d.effects = append(d.effects,
			d.complaint(written, "The card was not moved"),
			d.fn(d.name(written.cell, "done"), "echo.v1", ports{"value": constant(value.List(effect("refresh", flag(true))))}, written))
		in.after = append(in.after, written)
	}
	effects := move.Effects
	if effects.Run != nil {
		run, at := morph.Effects{Run: effects.Run, Desk: effects.Desk}, in
		effects.Run, effects.Desk = nil, nil
		if len(move.RunOn) > 0 {
			at.own = append([]edge{moved.when(`value.column in ` + value.Texts(move.RunOn).String())}, in.own[1:]...)
		}
		d.branch(d.name(moved.cell, "run"), &run, at, onRow)
	}
	d.branch(d.name(moved.cell, "effects"), &effects, in, onRow)
}
