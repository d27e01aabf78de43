package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A scope says what the holes of a form may read. A cell is wired to only as
// much of it as its holes name, so the graph shows what depends on what.
type scope struct {
	// own are read first: the event, or the row. A cell is skipped without the first.
	own []edge
	// after lists cells of which one must commit.
	after []edge
	// sources are those whose items may be among own, and so must keep what is read of them.
	sources []*source

	early  bool    // the state is as the event found it
	before *source // if set, only the pulses before this one are seen, so that none feeds itself
	drawn  bool    // the result goes on screen
	perRow bool    // it is filled once for each item

	selection selection
}

// A selection says whether holes such as {{text}} read the selected card.
type selection int

const (
	noSelection selection = iota
	nearSelection
	inInspector // where the card's {{name}} also comes before the morph's
)

func (s scope) earlier() scope { s.early = true; return s }

// fill adds a cell that fills a form.
func (c *compiler) fill(id string, form value.Value, s scope, embedded ...edge) edge {
	layers := append(slices.Clone(s.own), c.context(form, s)...)
	if len(layers) == 0 {
		layers = []edge{constant(value.Object())}
	}
	with := ports{"template": constant(form), "data": layers[0], "context": many(layers[1:]), "parts": many(embedded)}
	return c.fn(id, "fill.v1", with, s.after...)
}

// filled is fill, but makes no cell of a form that has no holes.
func (c *compiler) filled(name string, form value.Value, s scope) edge {
	if parsed := hole.ParseForm(form); len(parsed.Holes()) == 0 {
		return constant(parsed.Fill(nil, value.Value{}))
	}
	return c.fill(c.name(name), form, s)
}

// context returns the edges that bring what a form reads of the morph.
func (c *compiler) context(form value.Value, s scope) (layers []edge) {
	add := func(e edge) {
		if !e.isZero() && !slices.ContainsFunc(layers, func(other edge) bool { return other.value().Equal(e.value()) }) {
			layers = append(layers, e)
		}
	}
	fixed, paths := object{}, pathsIn(form)
	for _, source := range s.sources {
		source.keep = append(source.keep, paths...)
	}
	for _, written := range paths {
		switch path := hole.ParsePath(written); {
		case path[0] == "state" && len(path) > 1:
			add(c.stateAt(s.early))
		case path[0] == "pulses" && len(path) > 2:
			add(c.pulseLayer(path, s))
		case path[0] == "lane" && len(path) > 1 && s.drawn:
			fixed[hole.Defer] = value.Text("lane")
		case path[0] == "lane" && len(path) > 1:
			add(c.event.pick(`{'lane': value.?lane.orValue({})}`))
		case written == hole.Now:
			add(c.clock().pick(`{'@now': value}`))
		case written == hole.Seed && (s.perRow || !s.drawn):
			add(c.seed())
		case written == "name" && s.selection != inInspector:
		case s.selection != noSelection && written != "value" && written != hole.Seed && written != "@model":
			add(c.selected(s.early))
		}
	}
	if s.drawn {
		for _, h := range hole.ParseForm(form).Holes() {
			add(c.drawnHole(h, s))
		}
	}
	if slices.Contains(paths, "name") {
		fixed["name"] = value.Text(c.file.Name)
	}
	if len(fixed) > 0 {
		layers = append(layers, constant(fixed.value()))
	}
	return layers
}

// drawnHole notes what a hole on screen needs, and returns the choice of its shuffle, if it has one.
func (c *compiler) drawnHole(h hole.Hole, s scope) edge {
	c.ages = c.ages || h.Uses("ago")
	if len(h.Path) > 1 && h.Path[0] == "lane" {
		c.laneHoles = append(c.laneHoles, h.Source)
	}
	subject, options := h.Shuffle()
	if len(options) == 0 || s.perRow {
		return edge{}
	}
	return c.once("shuffle "+h.Source, func() edge {
		id := c.name("shuffle", h.Path.String())
		s.own, s.after = nil, nil
		follows := c.fill(c.name(id, "value"), value.Text(subject), s)
		key := "shuffle/" + value.Text(h.Source).Digest().String()[len("blake3:"):][:16]
		return c.shuffle(id, key, follows, value.Texts(options)).pick(fmt.Sprintf(`{'@shuffled': {%s: value.choice}}`, quote(h.Source)))
	})
}

// seed salts the shuffles of rows and actions, which have no one value to follow.
func (c *compiler) seed() edge {
	return c.once("seed", func() edge {
		seeds := value.Texts(strings.Split("abcdefghijklmnopqrstuvwxyz", ""))
		return c.shuffle(c.name("seed"), "seed", constant(value.Text("")), seeds).pick(`{'@seed': value.choice}`)
	})
}

// shuffle draws another option whenever the value that it follows has changed.
func (c *compiler) shuffle(id, key string, follows edge, options value.Value) edge {
	saved := c.load(c.name(id, "saved"), key, value.Object())
	open := c.expr(c.name(id, "options"), `
		has(saved.choice) && saved.follows == follows ? [] :
		cel.bind(others, options.filter(o, o != saved.?choice.orValue(null)), size(others) > 0 ? others : options)`,
		ports{"saved": saved, "follows": follows, "options": constant(options)})
	draw := c.tool(c.name(id, "draw"), ToolShuffle, "draw", ports{"options": open.when(`size(value) > 0`)})
	chosen := c.expr(id, `draw == null ? saved : {'follows': follows, 'choice': options[draw % size(options)]}`,
		ports{"saved": saved, "follows": follows, "options": open, "draw": maybe{draw}})
	c.save(c.name(id, "save"), key, chosen, draw)
	return chosen
}

func (c *compiler) clock() edge {
	return c.once("clock", func() edge { return c.tool(c.name("clock"), ToolClock, "now", nil) })
}

// pulseLayer returns what pulses.ID.* reads.
func (c *compiler) pulseLayer(path hole.Path, s scope) edge {
	i := slices.IndexFunc(c.pulses, func(p *source) bool { return p.pulse.ID == path[1] })
	if i < 0 || s.before != nil && i >= slices.Index(c.pulses, s.before) {
		return edge{}
	}
	p := c.pulses[i]
	if path[2] != "rows" {
		return c.once(p.id+" health", func() edge {
			form := object{"pulses": members(object{p.pulse.ID: health().value()})}
			return c.fn(c.name(p.id, "health"), "fill.v1", ports{"template": constant(form.value()), "data": p.feed})
		})
	}
	rows, which := c.rowsAt(p, s.early), "all"
	step := "true"
	if len(path) > 3 {
		if index, err := strconv.Atoi(path[3]); err == nil {
			which, step = strconv.Itoa(index), fmt.Sprintf("i == %d", index)
		}
	}
	return c.once(rows.cell+" "+which, func() edge {
		flat := merged(`[r.?fields.orValue({}), r]`)
		source := fmt.Sprintf(`rows.transformMapEntry(i, r, %s, {string(i): %s})`, step, flat)
		if which == "all" {
			source = fmt.Sprintf(`rows.map(r, %s)`, flat)
		}
		return c.expr(c.name(rows.cell, which), fmt.Sprintf(`{'pulses': {%s: {'rows': %s}}}`, quote(p.pulse.ID), source), ports{"rows": rows})
	})
}

// merged returns the CEL that joins a list of objects. The first that has a key gives its value.
func merged(objects string) string {
	return `cel.bind(layers, ` + objects + `,
		layers.map(l, l.map(k, k)).flatten().distinct().transformMapEntry(n, k, {k: layers.filter(l, k in l)[0][k]}))`
}

// dependsOnState reports whether an event can change what a form comes to.
func dependsOnState(form value.Value) bool {
	return slices.ContainsFunc(pathsIn(form), func(path string) bool {
		return strings.HasPrefix(path, "state.") || strings.HasPrefix(path, "pulses.") && strings.Contains(path, ".rows")
	})
}

// twice returns a cell as it is after the event's changes of state, or else
// before them. Where those cannot differ, one cell serves for both.
func (c *compiler) twice(name string, form value.Value, early bool, build func(id string, early bool) edge) edge {
	if !dependsOnState(form) {
		early = false
	} else if early {
		name += " before"
	}
	return c.once(name, func() edge { return build(c.name(name), early) })
}

// selected returns the selected card, as the state has it.
func (c *compiler) selected(early bool) edge {
	return c.twice("selected", value.Text("{{state.selected}}"), early, func(id string, early bool) edge {
		return c.expr(id, `state.transformMapEntry(k, v, k.startsWith('selected_'), {k.substring(9): v})`,
			ports{"state": c.stateAt(early).pick(`value['@state']`)})
	})
}
