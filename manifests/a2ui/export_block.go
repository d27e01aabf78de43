package a2ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (ex *exporter) blocks(blocks morph.Blocks) []string { return each(blocks, ex.block) }

func (ex *exporter) block(block morph.Block) string {
	if id, ok := ex.input(block); ok {
		return id
	}
	if id, ok := ex.container(block); ok {
		return id
	}
	pair := func(label, text string) string { return ex.group("Row", ex.text(label, "caption"), ex.text(text, "")) }
	asText := func() { ex.lose("a %s block's drawing, in place of which there is text", block.Kind()) }
	switch b := block.(type) {
	case *morph.Heading:
		return ex.group("Row", ex.text(b.Text, map[string]string{"l": "h2", "m": "h3", "s": "h5"}[b.Level]), ex.text(b.Hint, "caption"))
	case *morph.Text:
		return ex.text(b.Text, map[string]string{"s": "caption"}[b.Size])
	case *morph.Markdown:
		return ex.text(b.Text, "")
	case *morph.Code:
		return ex.group("Column", ex.text(b.Label, "caption"), ex.text("````"+b.Lang+"\n"+b.Text+"\n````", ""))
	case *morph.Callout:
		return ex.add("Card", props{"child": ex.page(ex.text(b.Title, "h4"), ex.text(b.Text, ""))})
	case *morph.Divider:
		return ex.group("Column", ex.add("Divider", props{}), ex.text(b.Label, "caption"))
	case *morph.Stats:
		return ex.group("Row", each(b.Items, func(s morph.Stat) string {
			return ex.group("Column", ex.text(s.Label, "caption"), ex.text(s.Value, "h3"), ex.text(s.Hint, "caption"))
		})...)
	case *morph.Badges:
		return ex.group("Row", each(b.Items, func(b morph.Badge) string { return ex.text(b.Text, "caption") })...)
	case *morph.KV:
		return ex.group("Column", each(b.Items, func(p morph.Pair) string { return pair(p.Label, p.Value) })...)
	case *morph.Table:
		return ex.group("Column", each(slices.Concat([][]string{b.Columns}, b.Rows), func(row []string) string {
			return ex.group("Row", each(row, func(text string) string {
				return ex.add("Text", props{"text": ex.dynamic(text), "weight": value.Int(1)})
			})...)
		})...)
	case *morph.Progress:
		asText()
		return pair(b.Label, cmp.Or(b.Hint, b.Value+" / "+b.Max))
	case *morph.Chart:
		asText()
		return ex.group("Column", ex.text(b.Label, "h5"), ex.group("Column", each(b.Points, func(p morph.Point) string { return pair(p.Label, p.Value) })...))
	case *morph.Steps:
		asText()
		return ex.group("Column", each(b.Items, func(s morph.Step) string { return pair(s.State, s.Label) })...)
	case *morph.Countdown:
		asText()
		return pair(b.Label, b.Until)
	case *morph.Image:
		return ex.image(b.Src, b.Alt, "")
	case *morph.Avatars:
		return ex.group("Row", each(b.Items, func(a morph.Avatar) string {
			return ex.group("Column", ex.image(a.Image, a.Name, "avatar"), ex.text(a.Name, "caption"))
		})...)
	case *morph.Gallery:
		ex.loseRowsOf(b.From)
		return ex.group("Row", each(b.Items, func(p morph.Picture) string { return ex.image(p.Src, p.Label, "smallFeature") })...)
	case *morph.Button:
		return ex.button(b.Action)
	case *morph.Buttons:
		return ex.buttons(b.Items)
	case *morph.Links:
		return ex.buttons(b.Items)
	case *morph.Frame:
		if strings.HasPrefix(b.Src, "https://") {
			ex.lose("a frame, in place of which there is a link")
			return ex.button(morph.Action{Label: cmp.Or(b.Title, b.Src), Effects: morph.Effects{Href: b.Src}})
		}
	}
	ex.lose("a %s block: A2UI has no counterpart", block.Kind())
	return ""
}

func (ex *exporter) container(block morph.Block) (id string, ok bool) {
	switch b := block.(type) {
	case *morph.Tabs:
		var tabs []value.Value
		for _, tab := range b.Tabs {
			tabs = append(tabs, props{"title": ex.dynamic(tab.Label), "child": ex.page(ex.blocks(tab.Blocks)...)}.value())
		}
		return ex.add("Tabs", props{"tabs": value.List(tabs...)}), true
	case *morph.Accordion:
		ex.lose("an accordion's folding")
		return ex.group("Column", each(b.Items, func(s morph.Section) string { return ex.section(s.Title, s.Blocks) })...), true
	case *morph.Grid:
		var lines []string
		for areas := range slices.Chunk(b.Items, cmp.Or(int(b.Columns), 3)) {
			lines = append(lines, ex.group("Row", each(areas, func(a morph.Area) string { return ex.section(a.Label, a.Blocks) })...))
		}
		return ex.group("Column", lines...), true
	case *morph.List:
		if len(b.Where) > 0 || b.Sort != "" || b.Limit > 0 {
			ex.lose("a list's where, sort and limit")
		}
		return ex.group("Column", ex.text(b.Label, "h5"), ex.rows(b.Items, b.From)), true
	case *morph.Kanban:
		return ex.kanban(b), true
	}
	return "", false
}

// kanban places cards as a board does: by a column's id or else its label, in any case.
func (ex *exporter) kanban(b *morph.Kanban) string {
	ex.lose("a kanban's dragging and lanes")
	cards := make(map[string][]morph.Row)
	for _, card := range b.Items {
		name := strings.TrimSpace(cmp.Or(card.Fields[b.Field], morph.Encode(card).Get(b.Field).TextOrEmpty()))
		i := slices.IndexFunc(b.Columns, func(c morph.Column) bool { return strings.EqualFold(c.ID, name) })
		if i < 0 {
			i = slices.IndexFunc(b.Columns, func(c morph.Column) bool { return strings.EqualFold(c.Label, name) })
		}
		if i < 0 {
			ex.lose("the card %q, which is in no column", card.Text)
			continue
		}
		cards[b.Columns[i].ID] = append(cards[b.Columns[i].ID], card)
	}
	return ex.group("Row", each(b.Columns, func(c morph.Column) string {
		return ex.group("Column", ex.text(c.Label, "h5"), ex.rows(cards[c.ID], b.From))
	})...)
}

func (ex *exporter) section(title string, blocks morph.Blocks) string {
	return ex.group("Column", append([]string{ex.text(title, "h5")}, ex.blocks(blocks)...)...)
}

func (ex *exporter) input(block morph.Block) (id string, ok bool) {
	checkbox := func(b morph.Checkbox) string {
		return ex.add("CheckBox", props{"label": ex.dynamic(b.Label), "value": ex.bind(b.Key, value.Bool(false))})
	}
	// An input with no key of its own still needs a place in the data model.
	ownKey := fmt.Sprint("input_", len(ex.components))
	switch b := block.(type) {
	case *morph.Checkbox:
		return checkbox(*b), true
	case *morph.Switch:
		return checkbox(morph.Checkbox(*b)), true
	case *morph.Checklist:
		return ex.group("Column", append([]string{ex.text(b.Label, "h5")}, each(b.Items, checkbox)...)...), true
	case *morph.Slider:
		return ex.add("Slider", props{"label": ex.dynamic(b.Label), "value": ex.bind(b.Key, value.Float(b.Min)), "min": value.Float(b.Min), "max": value.Float(b.Max)}), true
	case *morph.Field:
		key := cmp.Or(b.Key, ownKey)
		field := props{"label": ex.dynamic(cmp.Or(b.Label, b.Placeholder)), "value": ex.bind(key, value.Text(""))}
		if b.Multiline {
			field["variant"] = value.Text("longText")
		}
		if id = ex.add("TextField", field); morph.Encode(b.Effects).Len() == 0 {
			return id, true
		}
		send := morph.Action{Label: cmp.Or(b.Button, "Send"), Effects: b.Effects}
		send.Prompt = strings.ReplaceAll(send.Prompt, "{{value}}", "{{state."+key+"}}")
		return ex.group("Column", id, ex.button(send)), true
	case *morph.Select:
		var options []value.Value
		for _, o := range b.Options {
			if morph.Encode(o.Effects).Len() > 0 {
				ex.lose("what choosing an option of a dropdown does")
			}
			options = append(options, props{"label": ex.dynamic(o.Label), "value": value.Text(o.Value)}.value())
		}
		// A picker's value is a list, so it cannot share the key with text that shows the choice.
		chosen := ex.bind(cmp.Or(b.Key, ownKey)+"_choice", value.List(ex.data.Get(b.Key)))
		return ex.add("ChoicePicker", props{"label": ex.dynamic(b.Label), "options": value.List(options...), "value": chosen}), true
	case *morph.Notes:
		ex.lose("the editing of notes")
		notes := each(slices.Collect(ex.data.Get(b.Key).Items()), func(note value.Value) string { return ex.add("Text", props{"text": note}) })
		return ex.group("Column", ex.text(b.Label, "h5"), ex.group("List", notes...)), true
	}
	return "", false
}

func (ex *exporter) image(src, description, variant string) string {
	if src == "" {
		return ""
	}
	return ex.add("Image", props{"url": ex.dynamic(src), "description": ex.dynamic(description), "variant": optional(variant)})
}

func (ex *exporter) loseRowsOf(pulse string) {
	if pulse != "" {
		ex.lose("the rows of the pulse %q", pulse)
	}
}

func (ex *exporter) rows(rows []morph.Row, pulse string) string {
	ex.loseRowsOf(pulse)
	return ex.group("List", each(rows, func(r morph.Row) string {
		actions := slices.Clone(r.Actions)
		if r.Href != "" {
			actions = append(actions, morph.Action{Label: "Open", Effects: morph.Effects{Href: r.Href}})
		}
		if r.Prompt != "" {
			actions = append(actions, morph.Action{Label: "Ask", Effects: morph.Effects{Prompt: r.Prompt}})
		}
		return ex.group("Row", ex.group("Column", ex.text(r.Text, ""), ex.text(r.Detail, "caption")), ex.text(r.Badge, "caption"), ex.buttons(actions))
	})...)
}

func (ex *exporter) buttons(actions []morph.Action) string {
	return ex.group("Row", each(actions, ex.button)...)
}

func (ex *exporter) button(a morph.Action) string {
	if a.Icon != "" || a.Tone != "" && a.Tone != "primary" && a.Tone != "quiet" {
		ex.lose("icons and tones")
	}
	label := cmp.Or(a.Label, a.Icon)
	event := props{"name": value.Text(cmp.Or(identifier(strings.ToLower(label), 64), "press"))}
	action, rest := value.Value{}, a.Effects
	popup := slices.IndexFunc(ex.file.Popups, func(p morph.Popup) bool { return p.ID == a.Open && !slices.Contains(ex.exported, p.ID) })
	switch {
	case popup >= 0:
		rest.Open = ""
	case a.Href != "":
		rest.Href = ""
		action = object("functionCall", props{"call": value.Text("openUrl"), "args": object("url", ex.dynamic(a.Href))}.value())
	case a.Prompt != "":
		rest.Prompt = ""
		event["context"] = object("prompt", ex.dynamic(a.Prompt))
	}
	for key := range morph.Encode(rest).Members() {
		ex.lose("the button %q: its %s", label, key)
	}
	id := ex.add("Button", props{
		"child": value.Text(ex.text(label, "")), "action": orElse(action, object("event", event.value())),
		"variant": optional(map[string]string{"primary": "primary", "quiet": "borderless"}[a.Tone]),
	})
	if popup < 0 {
		return id
	}
	p := ex.file.Popups[popup]
	ex.exported = append(ex.exported, p.ID)
	content := slices.Concat([]string{ex.text(p.Title, "h3"), ex.text(p.Body, "")}, ex.blocks(p.Blocks), []string{ex.buttons(p.Actions)})
	return ex.add("Modal", props{"trigger": value.Text(id), "content": ex.page(content...)})
}
