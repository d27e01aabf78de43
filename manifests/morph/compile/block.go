package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// blocks adds a cell for each block, and returns the form of their list.
func (c *compiler) blocks(blocks morph.Blocks, in scope, embedded *parts) value.Value {
	if len(blocks) == 0 {
		return value.Value{}
	}
	return each(blocks, func(b morph.Block) value.Value { return embedded.add(c.block(b, in)) })
}

// A draft is a block whose form is being written.
type draft struct {
	*compiler
	id       string
	in       scope
	embedded parts
}

func (c *compiler) block(b morph.Block, in scope) edge {
	written := morph.Encode(b)
	label := cmp.Or(written.Get("label").TextOrEmpty(), written.Get("title").TextOrEmpty(), written.Get("key").TextOrEmpty(), written.Get("from").TextOrEmpty())
	d := &draft{compiler: c, id: c.name(b.Kind(), slug(label, 24)), in: in}
	form := staticForm(b)
	if form == nil {
		form = d.form(b)
	}
	form["kind"], form["id"] = text(b.Kind()), text(d.id)
	return c.fill(d.id, form.value(), in, d.embedded...)
}

// staticForm returns the form of a block that is only read, or else nil.
func staticForm(block morph.Block) object {
	switch b := block.(type) {
	case *morph.Heading:
		return object{"text": short(b.Text, 240), "size": text(b.Level), "caps": flag(b.Caps), "hint": text(b.Hint), "icon": text(b.Icon), "tone": text(b.Tone)}
	case *morph.Text:
		return object{"text": short(b.Text, 2000), "size": text(b.Size), "mono": flag(b.Mono), "tone": text(b.Tone)}
	case *morph.Markdown:
		return object{"text": short(b.Text, 8000)}
	case *morph.Code:
		return object{"text": short(b.Text, 8000), "label": text(b.Label), "language": text(b.Lang)}
	case *morph.Callout:
		return object{"title": short(b.Title, 240), "text": short(b.Text, 2000), "icon": text(b.Icon), "tone": text(b.Tone)}
	case *morph.Divider:
		return object{"label": text(b.Label)}
	case *morph.Stats:
		return object{"variant": text(b.Variant), "items": each(b.Items, func(s morph.Stat) value.Value {
			return object{"label": text(s.Label), "value": short(s.Value, 400), "hint": text(s.Hint), "icon": text(s.Icon), "tone": text(s.Tone)}.value()
		})}
	case *morph.Progress:
		of := object{}
		if b.Max != "100" {
			of["of"] = text(b.Max)
		}
		return object{"label": text(b.Label), "value": percentage(b.Value, of), "hint": text(b.Hint), "tone": text(b.Tone)}
	case *morph.Badges:
		return object{"items": each(b.Items, func(badge morph.Badge) value.Value {
			return provided(badge.Text, object{"label": short(badge.Text, 240), "icon": text(badge.Icon), "tone": text(badge.Tone)}.value())
		})}
	case *morph.KV:
		return object{"boxed": flag(b.Boxed), "align": text(b.Align), "mono": flag(b.Mono), "items": each(b.Items, func(p morph.Pair) value.Value {
			return object{
				"label": text(p.Label), "value": short(p.Value, 2000), "href": link(p.Href), "icon": text(p.Icon), "tone": text(p.Tone), "tag": text(p.Tag), "mono": flag(p.Mono),
			}.value()
		})}
	case *morph.Table:
		return object{"head": value.Texts(b.Columns), "table": each(b.Rows, value.Texts[string])}
	case *morph.Chart:
		return object{
			"variant": text(b.Variant), "label": text(b.Label), "max": as(hole.AsNumber, b.Max), "tone": text(b.Tone),
			"items": each(b.Points, func(p morph.Point) value.Value {
				return object{"label": text(p.Label), "number": as(hole.AsNumber, p.Value)}.value()
			}),
		}
	case *morph.Steps:
		return object{"items": each(b.Items, func(s morph.Step) value.Value {
			return object{"label": text(s.Label), "hint": text(s.Hint), "icon": text(s.Icon), "state": text(s.State)}.value()
		})}
	case *morph.Countdown:
		return object{"label": text(b.Label), "until": text(b.Until), "done": text(b.Done), "tone": text(b.Tone)}
	case *morph.Levels:
		return object{
			"label": text(b.Label), "live": text(b.Live), "bars": number(b.Bars),
			"values": each(b.Values, func(v string) value.Value { return percentage(v, object{"or": value.Int(0)}) }),
		}
	case *morph.Avatars:
		return object{"size": text(b.Size), "items": each(b.Items, func(a morph.Avatar) value.Value {
			return provided(a.Name, object{"label": text(a.Name), "image": image(a.Image), "hint": text(a.Hint), "href": link(a.Href)}.value())
		})}
	case *morph.Image:
		return object{"src": image(b.Src), "alt": text(b.Alt), "href": link(b.Href), "height": number(b.Height)}
	case *morph.Frame:
		return object{"src": literal(b.Src), "title": text(b.Title), "height": number(b.Height)}
	}
	return nil
}

// form returns that of a block which has controls, rows or blocks inside it.
func (d *draft) form(block morph.Block) object {
	switch b := block.(type) {
	case *morph.Button:
		control := d.control(cmp.Or(b.Label, b.Icon), b.Action, d.in)
		control["width"] = text(b.Width)
		return object{"controls": value.List(control.value())}
	case *morph.Buttons:
		return object{"controls": d.controls(b.Items, d.in), "align": text(b.Align)}
	case *morph.Links:
		return object{"controls": d.controls(b.Items, d.in)}
	case *morph.Field:
		return d.field(b)
	case *morph.Select:
		return d.dropdown(b)
	case *morph.Checkbox:
		return d.toggle(b)
	case *morph.Switch:
		return d.toggle((*morph.Checkbox)(b))
	case *morph.Checklist:
		return object{"label": text(b.Label), "blocks": each(b.Items, func(box morph.Checkbox) value.Value { return d.embedded.add(d.block(&box, d.in)) })}
	case *morph.Slider:
		return d.slider(b)
	case *morph.Notes:
		return d.notes(b)
	case *morph.Timer:
		return d.timer(b)
	case *morph.List:
		return d.list(b)
	case *morph.Gallery:
		return d.gallery(b)
	case *morph.Kanban:
		return d.kanban(b)
	case *morph.Tabs:
		return object{"sections": each(b.Tabs, func(t morph.Tab) value.Value {
			return d.section(t.Blocks, object{"label": text(t.Label), "icon": text(t.Icon)})
		})}
	case *morph.Accordion:
		return object{"sections": each(b.Items, func(s morph.Section) value.Value {
			return d.section(s.Blocks, object{"label": text(s.Title), "hint": text(s.Hint), "icon": text(s.Icon), "open": flag(s.Open)})
		})}
	case *morph.Grid:
		return object{"columns": number(int(b.Columns)), "min": number(b.Min), "gap": text(b.Gap), "sections": each(b.Items, func(a morph.Area) value.Value {
			return d.section(a.Blocks, object{"label": text(a.Label), "span": number(a.Span)})
		})}
	case *morph.View:
		return d.view(b)
	}
	d.err = errors.Join(d.err, fmt.Errorf("no cell is known for a block of the kind %q", block.Kind()))
	return object{}
}

func (d *draft) section(blocks morph.Blocks, form object) value.Value {
	form["blocks"] = d.blocks(blocks, d.in, &d.embedded)
	return form.value()
}

func (d *draft) list(b *morph.List) object {
	plan := object{"where": byKey(b.Where, value.Text[string]), "sort": literal(b.Sort), "limit": number(b.Limit)}
	sources := slices.Concat(d.written(d.id+" items", b.Items), d.from(b.From))
	rows := d.arrange(d.name(d.id, "rows"), sources, d.filled(d.id+" plan", plan.value(), d.in), ports{})
	return object{
		"label": text(b.Label), "rows": d.embedded.add(rows), "select": flag(b.Select), "virtual": flag(b.Virtual), "height": number(b.Height),
		"empty": emptyText(b.From, b.Empty),
	}
}

// emptyText is what a block with no rows says. That there are none is known only once its pulse is ok.
func emptyText(pulse, template string) value.Value {
	if pulse == "" {
		return text(template)
	}
	return firstOf("{{pulses."+pulse+".status | map:ok=:loading=Loading…:error=The feed failed:blocked=The feed is blocked:*=The feed is waiting}}", template)
}

func (d *draft) gallery(b *morph.Gallery) object {
	own := each(b.Items, func(p morph.Picture) value.Value {
		control := d.control(cmp.Or(p.Label, d.id), morph.Action{Effects: p.Effects}, d.in)
		return object{"image": image(p.Src), "label": text(p.Label), "href": control["href"], "control": control["id"]}.value()
	})
	pictures := d.expr(d.name(d.id, "pictures"), fmt.Sprintf(`
		cel.bind(all, (own + rows.map(r, {
			?'image': r.?image, ?'label': r.?text, ?'hint': r.?detail, ?'href': r.?href, ?'control': r.?click, 'row': r.key})).filter(p, has(p.image)),
		all.slice(0, math.least(size(all), %d)))`, cmp.Or(b.Limit, 448)),
		ports{"own": d.fill(d.name(d.id, "own"), own, d.in), "rows": d.arrange(d.name(d.id, "rows"), d.from(b.From), constant(value.Object()), ports{})})
	return object{"items": d.embedded.add(pictures), "empty": emptyText(b.From, "")}
}

// view keeps the code out of the graph, which every receipt holds, and seals its digest in.
func (d *draft) view(b *morph.View) object {
	d.program.Views[d.id] = View{Module: b.Module, CSS: b.CSS, Libs: b.Libs}
	d.once("ask", func() edge {
		const desk = "{{desk.id}}"
		row := object{}
		for _, field := range []string{"id", "text", "detail", "group"} {
			row[field] = optional("{{desk.row." + field + "}}")
		}
		notice := object{"text": short("{{notice.text}}", 400), "detail": short("{{notice.detail}}", 400), "tone": optional("{{notice.tone}}")}
		stage := object{
			"text": value.Text("{{stage.text}}"), "send": as(hole.AsFlag, "{{stage.send}}"), "offer": as(hole.AsFlag, "{{stage.offer}}"),
			"command": unless("{{stage.offer}}", as(hole.AsFlag, "{{@command}}")),
		}
		opened := object{
			"id": short(desk, 240), "title": firstOf("{{desk.title}}", "{{desk.row.text}}"), "prompt": optional("{{desk.prompt}}"),
			"row": provided("{{desk.row.id}}{{desk.row.text}}", row.value()),
		}
		form := value.List(
			provided("{{notice.text}}", effect("notice", notice.value())), provided("{{stage.text}}", effect("stage", stage.value())),
			effect("link", link("{{link}}")), effect("open", optional("{{open}}")), provided(desk, effect("desk", opened.value())))
		asked := d.event.when(`value.type == 'ask' && has(value.effect)`)
		// /mode is left out, since auto would let the code's prompts edit files with no gate.
		command := `cel.bind(text, value.effect.?stage.?text.orValue(''), {'@command': text.startsWith('/') && !text.matches(r'(?i)^/\W*mode\b')})`
		own := []edge{asked.pick(`value.effect`), asked.pick(command)}
		d.effects = append(d.effects, d.fill(viewAsksCell, form, scope{own: own}))
		return edge{}
	})
	code := value.List(value.Text(b.Module), value.Text(b.CSS), value.Texts(b.Libs))
	return object{"title": text(b.Title), "height": number(b.Height), "digest": value.Text(code.Digest().String())}
}
