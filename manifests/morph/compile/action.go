package compile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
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

// row returns the form of the site's viewtree.Row, and the template of its text.
func (at site) row() (form value.Value, title string) {
	switch at {
	case onRow:
		return as(hole.AsValue, "{{@row}}"), "{{@row.text}}"
	case onCard:
		row := object{"id": optional("{{id}}"), "text": optional("{{text}}"), "detail": optional("{{detail}}"), "group": optional("{{group}}"), "href": link("{{href}}")}
		return provided("{{id}}{{text}}", row.value()), "{{text}}"
	}
	return value.Value{}, ""
}

func deskFields(d *morph.Desk, at site) object {
	row, title := at.row()
	fields := object{"id": short(d.ID, 240), "title": firstOf(d.Label, title), "prompt": optional(d.Prompt), "mode": text(d.Mode), "model": optional(d.Model), "row": row}
	if len(d.Skills) > 0 {
		fields["skills"] = each(d.Skills, optional)
	}
	return fields
}

func deskForm(d *morph.Desk, at site) value.Value {
	return provided(d.ID, effect("desk", deskFields(d, at).value()))
}

// runDesk is the form of the id of the desk at which a run works.
func runDesk(e *morph.Effects, at site) value.Value {
	ids := []string{e.Run.Desk}
	if e.Desk != nil {
		ids = append(ids, e.Desk.ID)
	}
	if at != alone {
		ids = append(ids, "{{desk}}", "{{id}}")
	}
	return firstOf(ids...)
}

func (c *compiler) runForm(e *morph.Effects, at site) value.Value {
	run := e.Run
	if run == nil {
		return value.Value{}
	}
	d := morph.Desk{}
	if e.Desk != nil {
		d = *e.Desk
	}
	d.Label, d.Mode, d.Prompt = cmp.Or(run.Label, d.Label), cmp.Or(run.Mode, d.Mode), run.Prompt
	d.Skills = slices.Concat(run.Skills, d.Skills)
	desk := deskFields(&d, at)
	desk["id"], desk["model"] = runDesk(e, at), firstOf("{{@model}}", run.Model, d.Model)
	form := object{
		"desk": desk.value(), "organism": text(c.agent(chat.ShapeOf(chat.Mode(d.Mode), run.Loop, run.MaxIterations, len(run.Team) > 0))),
		"command": isCommand(run.Prompt), "background": flag(run.Background), "stage": flag(run.Stage), "loop": flag(run.Loop),
	}
	if run.Loop {
		form["maxIterations"] = number(run.MaxIterations)
	}
	if len(run.Team) > 0 {
		form["team"] = each(run.Team, func(w morph.Worker) value.Value {
			return object{"task": text(w.Task), "agent": optional(w.Agent)}.value()
		})
	}
	c.startsRun = true
	return provided(run.Prompt, effect("run", form.value()))
}

// agents holds the organisms of runs, which all morphs share.
var agents struct {
	sync.Mutex
	byShape map[agentShape]*organism.Organism
}

type agentShape struct {
	kind   chat.Kind
	mode   chat.Mode
	rounds int
	team   bool
}

// agent seals the organism of a run with the morph, and returns its digest.
func (c *compiler) agent(shape chat.Shape) string {
	agents.Lock()
	defer agents.Unlock()
	key := agentShape{shape.Kind, shape.Mode, shape.Rounds, shape.Team}
	o := agents.byShape[key]
	if o == nil {
		var err error
		if o, err = shape.Load(); err != nil {
			c.err = errors.Join(c.err, err)
			return ""
		}
		if agents.byShape == nil {
			agents.byShape = map[agentShape]*organism.Organism{}
		}
		agents.byShape[key] = o
	}
	digest := o.Manifest.Digest.String()
	c.program.Agents[digest] = o
	return digest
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
