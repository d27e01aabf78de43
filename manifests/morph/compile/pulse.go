package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A pulse is these cells:
//
//	request ─▶ fetch ─▶ take ─▶ save
//	            saved ──┴─▶ pulse-ID ─▶ rows
//
// What is saved is the items, with only the paths that some template names.
// They are mapped anew at each event, so that its receipt explains every row.

func (c *compiler) declarePulses() {
	for i := range c.file.Pulses {
		pulse := &c.file.Pulses[i]
		p := &source{id: c.name("pulse", pulse.ID), prefix: pulse.ID + ":", pulse: pulse}
		p.feed = edge{cell: p.id, port: "value"}
		c.pulses = append(c.pulses, p)
	}
	c.sources = slices.Clone(c.pulses)
	for _, p := range c.pulses {
		p.form = c.rowForm(p, &p.pulse.Map, value.Text(p.prefix+"{{@key}}"))
	}
}

// finishPulses comes last, when all that is read of their items is known.
func (c *compiler) finishPulses() {
	var requests many
	for _, p := range c.pulses {
		form := sourceForm(p.pulse)
		request := func(early bool) edge {
			return c.twice(p.id+" request", form, early, func(id string, early bool) edge {
				return c.fill(id, form, scope{early: early, before: p})
			})
		}
		requests = append(requests, request(false))
		c.take(p, c.fetch(p, request(true), form))
	}
	if len(requests) > 0 {
		c.output("sources", c.expr(c.name("sources"), `requests`, ports{"requests": requests}))
	}
}

func sourceForm(p *morph.Pulse) value.Value {
	form := object{
		"pulse": literal(p.ID), "url": as(hole.AsURL, p.URL), "headers": headersForm(p.Headers),
		"every": value.Int(p.Every), "limit": value.Int(p.Limit),
	}
	switch p.Scheme() {
	case "files":
		form["url"] = as(hole.AsGlob, p.URL)
	case "ws", "wss":
		form["mode"], form["subscribe"] = text(p.Mode), bodyForm(p.Subscribe, nil)
	}
	return form.value()
}

// spread wires each member of a filled form to the port of its name.
func spread(from edge, form value.Value) ports {
	with := ports{}
	for name := range form.Members() {
		with[name] = from.pick("value." + name)
	}
	return with
}

// fetch returns the reading, in an event that brings one.
func (c *compiler) fetch(p *source, request edge, form value.Value) edge {
	with := spread(request, form)
	with["pulse"] = c.event.when(`value.type == 'fetched' && value.?name.orValue('') == ` + quote(p.pulse.ID)).pick(`value.name`)
	status := c.tool(c.name(p.id, "fetch"), ToolFetch, "status", with)
	return c.expr(c.name(p.id, "reading"), `{'status': status, 'body': body, ?'error': optional.ofNonZeroValue(problem)}`,
		ports{"status": status, "body": maybe{edge{cell: status.cell, port: "body"}}, "problem": maybe{edge{cell: status.cell, port: "error"}}})
}

func (c *compiler) take(p *source, reading edge) {
	m, key := &p.pulse.Map, "pulse/"+p.pulse.ID
	keys := []string{m.ID, "{{id}}", m.Fields["path"], m.Text}
	if m.Desk != nil {
		keys = slices.Insert(keys, 2, m.Desk.ID)
	}
	keys = slices.DeleteFunc(keys, func(template string) bool { return !hasHoles(template) })
	context := c.context(value.Texts(append(keys, m.Text)), scope{early: true, before: p, perRow: true})
	context = slices.DeleteFunc(context, func(e edge) bool { return e.cell == "" }) // the morph's name makes no row of an item
	keep := slices.DeleteFunc(slices.Concat(p.keep, pathsIn(p.form)), c.isOwn)
	slices.Sort(keep)
	keep = slices.Compact(keep)
	shape := object{
		"root": text(p.pulse.Root), "sort": text(p.pulse.Sort), "limit": value.Int(p.pulse.Limit),
		"text": text(m.Text), "keys": value.Texts(keys), "keep": value.Texts(keep),
	}
	read := slices.Concat(keep, pathsIn(value.Texts(keys)))
	if p.pulse.Sort != "" {
		read = append(read, strings.TrimPrefix(p.pulse.Sort, "-"))
	}
	c.program.trims[p.pulse.ID] = newTrim(p.pulse.Root, value.Texts(read))

	saved := c.load(c.name(p.id, "saved"), key, value.MustParse(`{"items":[],"status":"loading"}`))
	taken := c.fn(c.name(p.id, "take"), "take-feed.v1", ports{"saved": saved, "reading": reading, "shape": constant(shape.value()), "context": many(context)})
	c.save(c.name(p.id, "save"), key, taken.when(`value.changed`).pick(`value.feed`))
	c.fn(p.id, "coalesce.v1", ports{"a": taken.pick(`value.feed`), "b": saved})

	signal := func(name, values string) string {
		return fmt.Sprintf(`{'type': 'signal', 'name': '%s', 'subjects': [%s], 'values': {'pulse': %[2]s, %s}}`, name, quote(p.pulse.ID), values)
	}
	c.raised = append(c.raised,
		taken.when(`value.added + value.removed > 0`).pick(signal("pulse.changed", `'added': value.added, 'removed': value.removed, 'count': size(value.feed.items)`)),
		taken.when(`value.failed`).pick(signal("pulse.error", `'error': value.feed.?error.orValue('')`)))
}

// isOwn reports whether a path is known to be the morph's, so that nothing of an item is kept for it.
func (c *compiler) isOwn(written string) bool {
	path := hole.ParsePath(written)
	if len(path) > 1 && path[0] == "state" {
		_, declared := c.file.State[path[1]]
		return declared
	}
	return len(path) > 0 && slices.Contains(ownRoots, path[0]) || strings.HasPrefix(written, "pulses.")
}

// ownRoots are the keys that the graph adds to a scope. An item may have others with an @, such as @id.
var ownRoots = []string{
	hole.State, hole.Now, hole.Shuffled, hole.Seed, hole.Defer,
	"@command", "@control", "@key", "@model", "@moves", "@note", "@row", "@save", "@typed", "@verb",
}

// health is a form over a saved feed.
func health() object {
	return object{"status": value.Text("{{status}}"), "error": optional("{{error}}"), "count": as(hole.AsNumber, "{{items.length}}")}
}

func (c *compiler) pulseView(p *source) edge {
	var embedded parts
	form := health()
	form["id"], form["every"], form["live"] = literal(p.pulse.ID), number(p.pulse.Every), flag(strings.HasPrefix(p.pulse.Scheme(), "ws"))
	if !p.shown || len(c.program.Views) > 0 {
		form["rows"] = embedded.add(c.rowsAt(p, false))
	}
	return c.fn(c.name(p.id, "view"), "fill.v1", ports{"template": constant(form.value()), "data": p.feed, "parts": many(embedded)})
}
