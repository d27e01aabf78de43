package compile

import (
	"cmp"
	"fmt"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file holds the blocks that keep something: in the state, or in a timer.

func stateHole(key string) string { return "{{state." + key + "}}" }

// store adds a cell that sets a key when the edge brings a press.
func (d *draft) store(id string, press edge, key string, form value.Value) {
	change := object{"set": members(object{key: form})}
	d.changes = append(d.changes, d.fill(id, change.value(), scope{own: []edge{press}, selection: d.in.selection, early: true}))
}

func (d *draft) field(b *morph.Field) object {
	id := d.name("on", d.id)
	form := object{
		"control": text(id), "label": text(b.Label), "placeholder": text(b.Placeholder), "button": text(b.Button), "multiline": flag(b.Multiline),
	}
	if b.Key != "" {
		form["input"], form["stores"] = text(stateHole(b.Key)), flag(true)
		d.store(d.name(id, "store"), d.pressed(id), b.Key, value.Text("{{value}}"))
	}
	test := fmt.Sprintf(`value['@control'] == %s && value['@verb'] != '%s'`, quote(id), viewtree.Store)
	if b.Key == "" { // an empty search can mean something, and an empty prompt cannot
		test += ` && value.?value.orValue('') != ''`
	}
	d.branch(id, &b.Effects, scope{own: []edge{d.press.when(test)}, selection: d.in.selection}, d.in.site())
	return form
}

func (d *draft) dropdown(b *morph.Select) object {
	var values []value.Value
	form := object{"label": text(b.Label), "placeholder": text(b.Placeholder), "controls": each(b.Options, func(o morph.Option) value.Value {
		id := d.name("on", d.id, o.Label)
		chosen := d.pressed(id).pick(fmt.Sprintf(`{'@model': value['@model'], 'value': %s}`, quote(o.Value)))
		if hasHoles(o.Value) {
			chosen = d.fill(d.name(id, "value"), object{"@model": text("{{@model}}"), "value": text(o.Value)}.value(), scope{own: []edge{d.pressed(id)}, early: true})
		}
		if b.Key != "" {
			d.store(d.name(id, "store"), chosen, b.Key, value.Text("{{value}}"))
			values = append(values, object{"label": text(o.Label), "value": value.Text(o.Value)}.value())
		}
		d.branch(id, &o.Effects, scope{own: []edge{chosen}, selection: d.in.selection}, d.in.site())
		control := controlForm(id, morph.Action{Label: o.Label, Effects: o.Effects}, d.in.site())
		delete(control, "href")
		return control.value()
	})}
	if b.Key != "" {
		options := object{"options": value.List(values...), "stored": text(stateHole(b.Key))}
		form["input"] = d.embedded.add(d.expr(d.name(d.id, "chosen"), `it.options.filter(o, o.value == it.stored).map(o, o.label).first().orValue('')`,
			ports{"it": d.filled(d.id+" options", options.value(), d.in)}))
	}
	return form
}

func (d *draft) toggle(b *morph.Checkbox) object {
	id := d.name("on", d.id)
	d.changes = append(d.changes, d.expr(id,
		fmt.Sprintf(`type(press.?value.orValue(0)) == type(true) ? {'set': {%s: press.value}} : {'toggle': %[1]s}`, quote(b.Key)), ports{"press": d.pressed(id)}))
	return object{"control": text(id), "label": text(b.Label), "hint": text(b.Hint), "on": as(hole.AsFlag, stateHole(b.Key))}
}

func (d *draft) slider(b *morph.Slider) object {
	id := d.name("on", d.id)
	within := func(template string, otherwise value.Value) value.Value {
		return directive(text(template), object{"as": value.Text(hole.AsNumber), "min": value.Float(b.Min), "max": value.Float(b.Max), "or": otherwise})
	}
	d.store(id, d.pressed(id), b.Key, within("{{value}}", value.Value{}))
	return object{
		"control": text(id), "label": text(b.Label), "hint": text(b.Hint), "unit": text(b.Unit),
		"min": number(b.Min), "max": number(b.Max), "step": number(b.Step), "value": within(stateHole(b.Key), value.Float(b.Min)),
	}
}

// The state keeps a note as its text, or as {text, done} once it is ticked. A
// note's id has both its place and its text, so a second click on one that has
// just been deleted touches no other.
const (
	readNotes = `(type(kept) == type([]) ? kept : kept == '' ? [] : [kept]).transformList(i, n,
		cel.bind(text, type(n) == type({}) ? n.text : string(n),
		{'id': string(i) + ':' + text, 'text': text, 'done': type(n) == type({}) && n.?done.orValue(false) == true}))`
	editNotes = `cel.bind(given, press.?value.orValue(null), cel.bind(text, type(given) == type('') ? given.trim() : '',
		cel.bind(verb, press['@verb'] == '' ? 'add' : press['@verb'], cel.bind(id, press['@note'], cel.bind(others, notes.filter(n, n.id != id),
		{'set': {key: (
			verb == 'add' && text != '' ? notes + [{'text': text, 'done': false}] :
			verb == 'delete' ? others :
			verb == 'reorder' && type(given) == type(0) ? cel.bind(to, math.least(math.greatest(int(given), 0), size(others)),
				others.slice(0, to) + notes.filter(n, n.id == id) + others.slice(to, size(others))) :
			notes.map(n, n.id != id ? n : {'text': verb == 'rename' && text != '' ? text : n.text, 'done': n.done != (verb == 'check')})
		).map(n, n.done ? {'text': n.text, 'done': true} : n.text)}})))))`
)

func (d *draft) notes(b *morph.Notes) object {
	id := d.name("on", d.id)
	notesAt := func(early bool) edge {
		return d.twice(d.id+" list", text(stateHole(b.Key)), early, func(id string, early bool) edge {
			return d.expr(id, readNotes, ports{"kept": d.stateAt(early).pick(fmt.Sprintf(`value['@state'][?%s].orValue([])`, quote(b.Key)))})
		})
	}
	d.changes = append(d.changes, d.expr(id, editNotes, ports{"press": d.pressed(id), "notes": notesAt(true), "key": constant(value.Text(b.Key))}))
	return object{
		"control": text(id), "label": text(b.Label), "placeholder": text(b.Placeholder), "empty": text(b.Empty), "notes": d.embedded.add(notesAt(false)),
	}
}

// A timer is saved as {} at its full length, {endsAt} while it runs, or {leftMs}.
const runTimer = `cel.bind(full, seconds * 1000, cel.bind(runs, has(saved.endsAt),
	cel.bind(left, math.least(runs ? math.greatest(saved.endsAt - now, 0) : saved.?leftMs.orValue(full), full),
	cel.bind(asked, verb != '' ? verb : runs && left > 0 ? 'pause' : 'start',
	cel.bind(next,
		asked == 'reset' ? {} :
		asked == 'start' && !(runs && left > 0) ? {'endsAt': now + (left > 0 ? left : full)} :
		runs && (asked == 'pause' || left == 0) ? {'leftMs': left} : saved,
	{'next': next, 'changed': next != saved, 'done': runs && left == 0,
	 'timer': {'seconds': seconds, ?'endsAt': next.?endsAt, 'leftMs': has(next.endsAt) ? 0 : math.least(next.?leftMs.orValue(full), full)}})))))`

// timer makes one timer for each key, however many blocks show it.
func (d *draft) timer(b *morph.Timer) object {
	timer := d.once("timer "+b.Key, func() edge {
		id, key := d.name("on timer", b.Key), "timer/"+b.Key
		timer := d.expr(id, runTimer, ports{
			"saved": d.load(d.name(id, "saved"), key, value.Object()), "now": d.clock().pick(`value.ms`),
			"seconds": constant(value.Int(b.Seconds)), "verb": maybe{d.pressed(id).pick(`value['@verb']`)},
		})
		d.save(d.name(id, "save"), key, timer.when(`value.changed`).pick(`value.next`))
		d.wakes = append(d.wakes, timer.when(`has(value.next.endsAt)`).pick(`value.next.endsAt`))
		d.raised = append(d.raised, timer.when(`value.done`).pick(fmt.Sprintf(
			`{'type': 'signal', 'name': 'timer.done', 'subjects': [%s, %s], 'values': {'timer': %[1]s, 'label': %[2]s}}`, quote(b.Key), quote(cmp.Or(b.Label, b.Key)))))
		return timer
	})
	return object{"control": text(timer.cell), "label": text(b.Label), "done": text(b.Done), "tone": text(b.Tone), "timer": d.embedded.add(timer.pick(`value.timer`))}
}
