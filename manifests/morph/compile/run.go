package compile

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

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
