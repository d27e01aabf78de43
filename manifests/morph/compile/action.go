package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A site says which row a control's desk and run belong to.
type site int

const (
	alone  site = iota
	onRow       // the row that the event names
	onCard      // the card in the scope: the selected one, or the one that a view gave
)

func (s scope) site() site {
	if s.selection == inInspector {
		return onCard
	}
	return alone
}

// pressed returns the press, if it is of that control.
func (c *compiler) pressed(id string) edge { return c.press.where("@control", id) }

// action adds the branch of a control that stands in a drawn scope, and returns its id.
func (c *compiler) action(label string, e *morph.Effects, in scope) string {
	if *e == (morph.Effects{}) {
		return ""
	}
	id := c.name("on", label)
	c.branch(id, e, scope{own: []edge{c.pressed(id)}, selection: in.selection}, in.site())
	return id
}

// branch adds the cells that are skipped unless the scope's event comes. One
// changes the state, and the other yields the effects, which see that change.
func (c *compiler) branch(id string, e *morph.Effects, in scope, at site, more ...value.Value) {
	effects := value.List(append(c.effectForms(id, e, at), more...)...)
	if e.State != nil {
		changeID := id
		if effects.Len() > 0 {
			changeID = c.name(id, "state")
		}
		c.changes = append(c.changes, c.fill(changeID, changeForm(e.State), in.earlier()))
	}
	if effects.Len() > 0 {
		c.effects = append(c.effects, c.fill(id, effects, in))
	}
}

// control returns the form of a control, and adds its branch.
func (c *compiler) control(name string, a morph.Action, in scope) object {
	return controlForm(c.action(name, &a.Effects, in), a, in.site())
}

func (c *compiler) controls(actions []morph.Action, in scope) value.Value {
	if len(actions) == 0 {
		return value.Value{}
	}
	return each(actions, func(a morph.Action) value.Value { return c.control(cmp.Or(a.Label, a.Icon), a, in).value() })
}

func controlForm(id string, a morph.Action, at site) object {
	form := object{"id": text(id), "label": text(a.Label), "hint": text(a.Hint), "icon": text(a.Icon), "tone": text(a.Tone)}
	if a.Effects == (morph.Effects{Href: a.Href}) {
		form["href"] = link(a.Href)
	}
	if a.Run != nil {
		form["runs"], form["desk"] = flag(true), runDesk(&a.Effects, at)
	}
	return form
}

func changeForm(op *morph.StateOp) value.Value {
	form := object{}
	if len(op.Set) > 0 {
		set := object{}
		for key, v := range op.Set {
			if set[key] = templates(v); hasHoles(v.TextOrEmpty()) {
				set[key] = as(hole.AsScalar, v.TextOrEmpty())
			}
		}
		form["set"] = members(set)
	}
	if op.Inc != nil {
		form["inc"] = object{"key": literal(op.Inc.Key), "by": value.Float(op.Inc.By)}.value()
	}
	if op.Toggle != nil {
		form["toggle"] = literal(op.Toggle.Key)
	}
	if op.Append != nil {
		form["append"] = object{"key": literal(op.Append.Key), "value": text(op.Append.Value)}.value()
	}
	if op.Remove != nil {
		form["remove"] = object{"key": literal(op.Remove.Key), "value": text(op.Remove.Value), "index": text(op.Remove.Index)}.value()
	}
	return form.value()
}

// effect is the form of a viewtree.Effect with one field.
func effect(field string, form value.Value) value.Value {
	if form.IsZero() {
		return form
	}
	return object{field: form}.value()
}

func (c *compiler) effectForms(id string, e *morph.Effects, at site) []value.Value {
	stage, desk := stageForm(e.Prompt, object{"send": flag(e.Send)}), value.Value{}
	if e.Desk != nil && e.Run == nil {
		d := *e.Desk
		d.Prompt = cmp.Or(d.Prompt, e.Prompt)
		desk, stage = deskForm(&d, at), unless(d.ID, stage)
	}
	return []value.Value{
		noticeForm(e.Notice, ""), effect("sound", text(e.Sound)), effect("layout", layoutForm(e.Layout)),
		effect("open", optional(e.Open)), effect("focus", optional(e.Tab)), desk,
		effect("link", link(e.Href)), effect("copy", optional(e.Copy)), effect("attach", image(e.Attach)), stage,
		effect("call", c.call(id, e.Call)), c.runForm(e, at), effect("refresh", flag(e.Refresh)),
	}
}

func noticeForm(n morph.Notice, prompt string) value.Value {
	return provided(n.Notify, effect("notice", object{
		"text": short(n.Notify, 400), "detail": short(n.NotifyDetail, 400), "tone": text(n.NotifyTone), "system": flag(n.NotifySystem), "prompt": optional(prompt),
	}.value()))
}

// typedHole stands for what was typed after a morph's command, with a space before it.
const typedHole = "{{@typed}}"

// isCommand looks at the template and not at its result, so that no data can choose a command.
func isCommand(prompt string) value.Value {
	name, _, _ := strings.Cut(strings.TrimSuffix(prompt, typedHole), " ")
	return flag(strings.HasPrefix(name, "/") && !hasHoles(name))
}

func stageForm(prompt string, stage object) value.Value {
	if stage["text"] = text(prompt); stage["offer"].IsZero() {
		stage["command"] = isCommand(prompt)
	}
	return provided(prompt, effect("stage", stage.value()))
}

func layoutForm(l *morph.Layout) value.Value {
	if l == nil {
		return value.Value{}
	}
	panes := object{}
	for name, v := range morph.Encode(l).Members() {
		if v.Kind() == value.KindBool {
			panes[name] = v
		}
	}
	return object{"panes": panes.value(), "centre": text(l.Centre)}.value()
}

// intents adds a branch for each. A view chooses one and gives its data, and no more.
func (c *compiler) intents() {
	for _, name := range slices.Sorted(maps.Keys(c.file.Intents)) {
		intent := c.file.Intents[name]
		called := c.event.when(`value.type == 'intent' && value.?name.orValue('') == ` + quote(name))
		in := scope{own: []edge{
			called.pick(`{'@model': value.?model.orValue('')}`),
			called.when(called.test + ` && has(value.values)`).pick(`value.values`),
			called.when(called.test + ` && type(value.?values.orValue(0)) == type({}) && has(value.values.fields)`).pick(`value.values.fields`),
		}}
		c.branch(c.name("intent", name), &intent.Effects, in, onCard)
	}
}
