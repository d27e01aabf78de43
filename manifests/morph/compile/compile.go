package compile

import (
	"errors"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Compile compiles a morph whose vars are filled in.
func Compile(id string, f *morph.File) (*Program, error) {
	c := &compiler{graph: newGraph(), file: f, made: map[string]edge{}, program: &Program{
		ID: id, Slot: SlotOf(id), Views: map[string]View{}, trims: map[string]trim{}, lookupTrims: map[string]trim{},
		Calls: map[string]*organism.Organism{}, Lookups: map[string]*organism.Organism{}, Agents: map[string]*organism.Organism{},
	}}
	c.begin()
	c.declarePulses()
	c.triggers()
	c.intents()
	c.show()
	c.declarations()
	c.finishPulses()
	c.finishRows()
	c.finish()
	for i := range f.Lookups {
		c.lookup(&f.Lookups[i])
	}
	events, eventsErr := c.seal(f.Name)
	guards, guardsErr := Guards(f)
	if err := errors.Join(c.err, eventsErr, guardsErr); err != nil {
		return nil, err
	}
	c.program.Events, c.program.Guards = events, guards
	return c.program, nil
}

// SlotOf returns the name of the slot that keeps a morph's values.
func SlotOf(id string) string {
	if name := slug(id, 40); name != id {
		return "morph-" + name + "--" + value.Sum([]byte(id)).String()[len("blake3:"):][:8]
	}
	return "morph-" + id
}

// A compiler builds the organism that takes a morph's events.
type compiler struct {
	*graph
	file    *morph.File
	program *Program
	err     error
	made    map[string]edge

	// These are there from the start, though the cells of the last two are added at the end.
	event, press, stateBefore, state, row edge

	pulses  []*source
	onBoard []*source
	sources []*source // of rows: the pulses, and each list that the file writes out

	changes, effects, raised, fired, wakes many

	laneHoles []string
	ages      bool // something on screen says how long ago
	startsRun bool
}

// once returns the edge that build made the first time that its key was asked for.
func (c *compiler) once(key string, build func() edge) edge {
	if _, ok := c.made[key]; !ok {
		c.made[key] = build()
	}
	return c.made[key]
}

func (c *compiler) load(id, key string, empty value.Value) edge {
	return c.add(id, organism.KindSlot, "data", object{
		"name": value.Text(c.program.Slot), "mode": value.Text("read"), "default": empty, "with": ports{"key": constant(value.Text(key))}.value(),
	})
}

// save writes what the edge brings. That must be nothing unless the value has
// changed, since a host records only the events that wrote something.
func (c *compiler) save(id, key string, data edge, after ...edge) {
	c.add(id, organism.KindSlot, "data", object{
		"name": value.Text(c.program.Slot), "mode": value.Text("write"), "after": cellsOf(after),
		"with": ports{"key": constant(value.Text(key)), "data": data}.value(),
	})
}

// on returns the event if it is of a type.
func (c *compiler) on(t viewtree.EventType) edge { return c.event.where("type", string(t)) }

func (c *compiler) stateAt(early bool) edge {
	if early {
		return c.stateBefore
	}
	return c.state
}

func (c *compiler) begin() {
	c.event = c.input("event")
	c.state, c.row = edge{cell: c.name("state"), port: "value"}, edge{cell: c.name("row"), port: "out"}
	c.name(effectsCell)
	c.name(viewAsksCell)
	c.press = c.expr(c.name("press"), `{
		'@control': event.?control.orValue(''), '@verb': event.?verb.orValue(''), '@note': event.?note.orValue(''),
		'@model': event.?model.orValue(''), ?'value': event.?value}`, ports{"event": c.on(viewtree.Press)})
	c.made["state saved"] = c.load(c.name("state saved"), "state", value.Object())
	c.stateBefore = c.changeState(c.name("state before"), nil)
	c.changes = many{c.on(viewtree.Change).pick(`value.?value.orValue({})`)}
	c.effects = many{c.on(viewtree.Refresh).pick(`[{'refresh': true}]`)}
}

func (c *compiler) changeState(id string, changes many) edge {
	return c.fn(id, "change-state.v1", ports{"start": constant(object(c.file.State).value()), "saved": c.made["state saved"], "changes": changes})
}

const (
	// effectsCell gathers what the app is to do.
	effectsCell = "effects"
	// viewAsksCell yields what the code of a view asks for.
	viewAsksCell = "view-asks"
)

func (c *compiler) finish() {
	c.changeState(c.state.cell, c.changes)
	c.save(c.name("state save"), "state", c.state.when(`'@save' in value`).pick(`value['@save']`))
	if c.ages {
		c.wakes = append(c.wakes, c.clock().pick(`value.ms - value.ms % 60000 + 60000`))
	}
	c.output("effects", c.expr(effectsCell, `lists.flatten().filter(e, size(e) > 0)`, ports{"lists": c.effects}, c.state))
	for _, output := range []struct {
		name, source string
		from         many
	}{{"raised", `all`, c.raised}, {"fired", `all`, c.fired}, {"wakeAt", `all.sort()[0]`, c.wakes}} {
		if len(output.from) > 0 {
			c.output(output.name, c.expr(c.name(output.name), output.source, ports{"all": output.from}, c.state))
		}
	}
}

// The cells that declare what runs outside an event.
const (
	helperCell       = "helper"
	instructionsCell = "instructions"
)

// declarations puts those parts in the graph, so that its digest and its reach cover them.
func (c *compiler) declarations() {
	f := c.file
	if f.Helper != nil {
		c.declare(c.name(helperCell), value.Text(f.Helper.Run))
	}
	if len(f.Instructions)+len(f.Rules) > 0 {
		told := value.List(morph.Encode(f.Instructions), morph.Encode(f.Rules))
		c.declare(c.name(instructionsCell), value.Text(told.Digest().String()))
	}
}
