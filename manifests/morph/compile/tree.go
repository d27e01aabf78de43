package compile

import (
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// show adds the cells that make the view tree, and the one that hands it to the host.
func (c *compiler) show() {
	f, drawn := c.file, scope{drawn: true, selection: nearSelection}
	var embedded parts
	part := func(name string, form value.Value) value.Value {
		if form.Len() == 0 {
			return value.Value{}
		}
		return embedded.add(c.fill(c.name(name), form, drawn))
	}
	tree := object{
		"id": literal(c.program.ID), "name": literal(f.Name), "description": literal(f.Description), "icon": literal(f.Icon), "accent": text(f.Accent),
		"surface":    embedded.add(c.surface(f.Surface, drawn)),
		"extensions": each(f.Extensions, func(x morph.Extension) value.Value { return embedded.add(c.extension(x, drawn)) }),
		"popups":     each(f.Popups, func(p morph.Popup) value.Value { return embedded.add(c.popup(p, drawn)) }),
		"status":     part("status", c.status(f.Status, drawn)),
		"toolbar":    part("toolbar", c.controls(f.Toolbar, drawn)),
		"palette":    part("palette", c.controls(f.Palette, drawn)),
		"welcome":    part("welcome", c.controls(f.Welcome, drawn)),
		"commands":   part("commands", each(f.Commands, c.command)),
		"reflexes":   part("reflexes", each(f.Reflexes, c.reflex)),
		"pigment":    part("pigment", c.pigment(f.Pigment)),
		"intents":    each(slices.Sorted(maps.Keys(f.Intents)), literal),
		"state":      as(hole.AsValue, "{{"+hole.State+"}}"),
	}
	tree["pulses"] = each(c.pulses, func(p *source) value.Value { return embedded.add(c.pulseView(p)) })
	slices.Sort(c.laneHoles)
	tree["laneHoles"] = each(slices.Compact(c.laneHoles), literal)
	maps.DeleteFunc(tree, func(_ string, v value.Value) bool { return v.Equal(value.List()) })
	c.tool(c.name("show"), ToolShow, "", ports{"tree": c.fill(c.name("tree"), tree.value(), scope{own: []edge{c.state}}, embedded...)})
}

func (c *compiler) surface(s *morph.Surface, drawn scope) edge {
	if s == nil {
		return edge{}
	}
	id, inspector := c.name("surface"), drawn
	inspector.selection = inInspector
	c.boardSources()
	var embedded parts
	framed := s.Chrome != "bare"
	form := object{
		"title": short(s.Title, 120), "subtitle": short(s.Subtitle, 120), "body": short(s.Body, 400), "icon": text(s.Icon), "backdrop": image(s.Backdrop),
		"place": text(s.Place), "slot": text(s.Slot), "chrome": text(s.Chrome), "header": flag(s.Header && framed), "footer": flag(s.Footer && framed),
		"layout": text(s.Layout), "virtual": flag(s.Virtual),
		"blocks":    c.blocks(s.Blocks, drawn, &embedded),
		"rail":      c.blocks(s.Rail, drawn, &embedded),
		"inspector": c.blocks(s.Inspector, inspector, &embedded),
		"actions":   c.controls(s.Actions, drawn),
	}
	if s.Board != "none" {
		form["board"] = embedded.add(c.board())
	}
	form["startsRuns"] = flag(c.startsRun)
	return c.fill(id, form.value(), drawn, embedded...)
}

func (c *compiler) extension(x morph.Extension, drawn scope) edge {
	var embedded parts
	form := object{"id": literal(x.ID), "target": text(x.Target), "title": text(x.Title), "icon": text(x.Icon), "blocks": c.blocks(x.Blocks, drawn, &embedded)}
	return c.fill(c.name("extension", x.ID), form.value(), drawn, embedded...)
}

func (c *compiler) popup(p morph.Popup, drawn scope) edge {
	var embedded parts
	form := object{
		"id": literal(p.ID), "shape": text(p.Shape), "title": short(p.Title, 120), "body": short(p.Body, 400), "icon": text(p.Icon),
		"blocks": c.blocks(p.Blocks, drawn, &embedded), "actions": c.controls(p.Actions, drawn),
	}
	return c.fill(c.name("popup", p.ID), form.value(), drawn, embedded...)
}

func (c *compiler) status(s *morph.Status, drawn scope) value.Value {
	if s == nil {
		return value.Value{}
	}
	chip := c.control("status", morph.Action{Icon: s.Icon, Tone: s.Tone, Effects: s.Effects}, drawn)
	chip["label"] = short(s.Text, 400)
	return chip.value()
}

func (c *compiler) command(command morph.Command) value.Value {
	id := c.name("on command", command.Name)
	typed := c.pressed(id).pick(`{'@typed': type(value.?value.orValue(0)) == type('') && value.value.trim() != '' ? ' ' + value.value.trim() : ''}`)
	c.branch(id, &morph.Effects{Prompt: command.Prompt + typedHole, Send: true}, scope{own: []edge{typed}}, alone)
	return object{"control": text(id), "name": literal(command.Name), "desc": text(command.Desc)}.value()
}

func (c *compiler) reflex(x morph.Reflex) value.Value {
	id := c.action(x.Keys, &x.Effects, scope{})
	return object{"control": text(id), "keys": text(x.Keys), "label": text(x.Label)}.value()
}

func (c *compiler) pigment(p *morph.Pigment) value.Value {
	if p == nil {
		return value.Value{}
	}
	form := object{"accent": firstOf(p.Accent, c.file.Accent), "tintApp": value.Bool(p.TintApp), "theme": optional(p.Theme), "backdrop": image(p.Backdrop)}
	if d := p.Decorate; d != nil {
		form["decorate"] = object{
			"titlebar": optional(d.Titlebar), "pane": optional(d.Pane), "composer": optional(d.Composer), "statusbar": optional(d.Statusbar),
		}.value()
	}
	return form.value()
}
