package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A source is where rows come from: a pulse, or a list in the file.
type source struct {
	id     string
	prefix string      // of the keys of its rows
	form   value.Value // of a pulse's row, or of the list

	pulse *morph.Pulse
	feed  edge
	keep  []string // what actions read of its items

	shown    bool // some part shows its rows
	inKanban bool
}

// written returns the source of rows that the file writes out, if there are any.
func (c *compiler) written(name string, rows []morph.Row) []*source {
	if len(rows) == 0 {
		return nil
	}
	s := &source{id: c.name(name)}
	s.prefix = s.id + "/"
	seen := map[string]int{}
	s.form = each(rows, func(row morph.Row) value.Value {
		if row.ID == "" && row.Desk != nil {
			row.ID = row.Desk.ID
		}
		row.ID = cmp.Or(row.ID, row.Text)
		key := hole.Shorten(row.ID, 120)
		if seen[key]++; seen[key] > 1 {
			key = strconv.Itoa(seen[key]) + "/" + key
		}
		return c.rowForm(s, &row, literal(s.prefix+key))
	})
	c.sources = append(c.sources, s)
	return []*source{s}
}

// from returns the pulse of that id, if it names one.
func (c *compiler) from(id string) []*source {
	return slices.DeleteFunc(slices.Clone(c.pulses), func(p *source) bool { return p.pulse.ID != id })
}

// boardSources returns those of the surface's own board.
func (c *compiler) boardSources() []*source {
	if c.onBoard == nil {
		c.onBoard = []*source{}
		if c.file.Surface != nil {
			c.onBoard = append(c.onBoard, c.written("items", c.file.Surface.Items)...)
		}
		for _, p := range c.pulses {
			if p.pulse.Paint {
				c.onBoard = append(c.onBoard, p)
			}
		}
	}
	return c.onBoard
}

// rowForm returns the form of a row, and adds the branches of its controls.
func (c *compiler) rowForm(s *source, row *morph.Row, key value.Value) value.Value {
	form := object{
		"key": key, "id": short(cmp.Or(row.ID, "{{@key}}"), 400), "text": short(row.Text, 2000), "detail": short(row.Detail, 2000),
		"badge": short(row.Badge, 400), "tag": short(row.Tag, 400), "group": short(row.Group, 400), "lane": short(row.Lane, 400),
		"tone": short(row.Tone, 400), "icon": short(row.Icon, 400), "image": image(row.Image), "href": link(row.Href), "tab": optional(row.Tab),
		"progress": percentage(row.Progress, object{}), "mono": flag(row.Mono), "promoted": as(hole.AsFlag, row.Promoted),
		"fields": byKey(row.Fields, func(template string) value.Value {
			return directive(value.Text(template), object{"bytes": value.Int(morph.MaxFactSize), "or": value.Text("")})
		}),
	}
	desk := ""
	if row.Desk != nil {
		desk = row.Desk.ID
		form["desk"] = short(desk, 240)
	}
	if does := desk + row.Tab + row.Prompt + row.Attach; does != "" {
		form["click"] = provided(does, text(c.click(s, row)))
	}
	if len(row.Actions) > 0 {
		controls := each(row.Actions, func(a morph.Action) value.Value { return controlForm(c.rowAction(s, a), a, onRow).value() })
		form["actions"] = withCard(controls, form, row)
	}
	return form.value()
}

// withCard lets a form inside a row read the card, as its actions will when they are pressed.
func withCard(inner value.Value, card object, row *morph.Row) value.Value {
	read := object{}
	for _, path := range pathsIn(inner) {
		own := card[path]
		if template, isFact := row.Fields[path]; isFact {
			own = value.Text(template)
		} else if path == "key" || path == "click" {
			continue
		}
		if !own.IsZero() && bare(own).TextOrEmpty() != "{{"+path+"}}" { // which the item would give anyway
			read[path] = own
		}
	}
	if len(read) == 0 {
		return inner
	}
	return directive(inner, object{"with": members(read)})
}

// rowScope is that of a control that is pressed on a row of one of the sources. The
// item comes last for {{owner.id}}, where the card has a fact called owner.
func (c *compiler) rowScope(event edge, sources ...*source) scope {
	return scope{own: []edge{event, c.row.pick(`value.card`), c.row.pick(`value.item`)}, after: []edge{c.row}, sources: sources}
}

// rowAction returns the branch of a row's action, which equal actions of one source share.
func (c *compiler) rowAction(s *source, a morph.Action) string {
	return c.once(s.id+morph.Encode(a).String(), func() edge {
		id := c.name("on", s.id, cmp.Or(a.Label, a.Icon))
		c.branch(id, &a.Effects, c.rowScope(c.pressed(id), s), onRow)
		return edge{cell: id}
	}).cell
}

// click returns the branch of a click on the row itself.
func (c *compiler) click(s *source, row *morph.Row) string {
	desk := morph.Desk{}
	if row.Desk != nil {
		desk = *row.Desk
		desk.ID, desk.Prompt = "{{@row.desk}}", cmp.Or(desk.Prompt, row.Prompt)
	}
	tab := ""
	if row.Tab != "" {
		tab = "{{@row.tab}}"
	}
	stage := stageForm(row.Prompt, object{"send": as(hole.AsFlag, row.Send)})
	form := value.List(deskForm(&desk, onRow), unless(desk.ID, effect("focus", optional(tab))), effect("attach", image(row.Attach)), unless(desk.ID+tab, stage))
	return c.once(s.id+form.String(), func() edge {
		id := c.name("on", s.id, "row")
		in := c.rowScope(c.pressed(id), s)
		if s.pulse != nil { // these are templates of the map, so they read the item
			in.own = []edge{in.own[0], c.row.pick(`value.item`), c.row.pick(`{'@row': value.card['@row']}`)}
		}
		c.effects = append(c.effects, c.fill(id, form, in))
		return edge{cell: id}
	}).cell
}

// rowsAt returns a source's rows.
func (c *compiler) rowsAt(s *source, early bool) edge {
	return c.twice(s.id+" rows", s.form, early, func(id string, early bool) edge {
		in := scope{early: early, drawn: true, perRow: true}
		if s.pulse == nil {
			return c.fill(id, s.form, in)
		}
		in.before = s
		return c.fn(id, "fill-each.v1", ports{"template": constant(s.form), "items": s.feed.pick(`value.items`), "context": many(c.context(s.form, in))})
	})
}

// arrange adds a cell that filters, sorts and groups the rows of some sources.
func (c *compiler) arrange(id string, sources []*source, plan edge, more ports) edge {
	var rows many
	for _, s := range sources {
		rows, s.shown = append(rows, c.rowsAt(s, false)), true
	}
	more["rows"], more["plan"] = rows, plan
	more["marks"] = c.event.pick(`{?'pinned': value.?pinned, ?'hidden': value.?hidden}`)
	more["selected"] = c.state.when(`has(value['@state'].selected)`).pick(`value['@state'].selected`)
	return c.fn(id, "arrange-rows.v1", more)
}

// board returns the rows of the surface that no kanban in it has taken, by group.
func (c *compiler) board() edge {
	sources := slices.DeleteFunc(slices.Clone(c.boardSources()), func(s *source) bool { return s.inKanban })
	if len(sources) == 0 {
		return edge{}
	}
	return c.arrange(c.name("board"), sources, constant(value.MustParse(`{"field":"group"}`)), ports{})
}

// finishRows adds the cells that find the row which an event names. Only its key
// is taken from the event: what the row holds is read from the morph's own rows.
func (c *compiler) finishRows() {
	var found many
	for _, s := range c.sources {
		with := ports{
			"key":  c.event.when(fmt.Sprintf(`value.?row.orValue('').startsWith(%s)`, quote(s.prefix))).pick(`value.row`),
			"rows": c.rowsAt(s, true),
		}
		item := `{}`
		if s.pulse != nil {
			with["feed"], item = s.feed, `feed.items[i]`
		}
		match := c.expr(c.name(s.id, "match"), `rows.transformList(i, r, r.key == key, {'row': r, 'item': `+item+`})`, with)
		found = append(found, match.when(`size(value) > 0`).pick(`value[0]`))
	}
	selection := ports{"event": c.on(viewtree.Select), "row": maybe{}}
	if len(found) > 0 {
		c.expr(c.row.cell, `cel.bind(row, found[0].row, cel.bind(item, found[0].item,
			cel.bind(shown, row.transformMapEntry(k, v, !(k in ['key', 'click', 'actions']), {k: v}),
			{'item': item, 'shown': shown, 'card': `+merged(`[
				{'@row': row}, row.?fields.orValue({}), shown, item, {'title': row.?text.orValue(''), 'column': row.?group.orValue('')}]`)+`})))`,
			ports{"found": found})
		c.effects = append(c.effects, c.expr(c.name("row gone"), `row == null ? [{'notice': {'text': 'That row is no longer there.', 'tone': 'warn'}}] : []`,
			ports{"event": c.event.when(`has(value.row) && value.type in ['press', 'move', 'select']`), "row": maybe{c.row.pick(`true`)}}))
		selection["row"] = maybe{c.row}
	}
	if len(found) > 0 || len(c.program.Views) > 0 {
		c.changes = append(c.changes, c.expr(c.name("on select"),
			`row != null ? {'select': row.shown} : has(event.row) ? {} : {'select': event.?values.orValue({})}`, selection))
	}
}
