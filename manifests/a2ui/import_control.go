package a2ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (im *importer) choice(c component) morph.Blocks {
	label := im.template(c.Get("label"), c.scope)
	if hasAny(c.Value, "filterable", "displayStyle") {
		im.lose("%s: its filter and style", c)
	}
	if c.Get("variant").TextOrEmpty() != "multipleSelection" {
		menu := &morph.Select{Label: label, Key: im.inputKey(c, value.Text(""))}
		for option := range c.Get("options").Items() {
			menu.Options = append(menu.Options, morph.Option{Label: im.template(option.Get("label"), c.scope), Value: im.fixed(option.Get("value"), c.scope)})
		}
		return morph.Blocks{menu}
	}
	im.lose("%s: its list of choices, in place of which each option has a key of the state", c)
	path, chosen := []string{c.id}, c.Get("value")
	if pointer, ok := chosen.Get("path").Text(); ok {
		path = c.scope.resolve(pointer)
		im.used[pointerTo(path)], chosen = true, im.data.at(path).value()
	}
	list, picked := &morph.Checklist{Label: label}, slices.Collect(chosen.Items())
	for option := range c.Get("options").Items() {
		key := im.stateKey(append(slices.Clip(path), option.Get("value").TextOrEmpty()), value.Bool(slices.ContainsFunc(picked, option.Get("value").Equal)))
		list.Items = append(list.Items, morph.Checkbox{Label: im.template(option.Get("label"), c.scope), Key: key})
	}
	return morph.Blocks{list}
}

// button converts how a button looks.
func (im *importer) button(c component) *morph.Button {
	button := new(morph.Button)
	button.Tone = map[string]string{"primary": "primary", "borderless": "quiet"}[c.Get("variant").TextOrEmpty()]
	im.caption(button, im.blocks(c.Get("child"), c.scope, room{}))
	return button
}

// caption gives a button the words and icon of some blocks.
func (im *importer) caption(button *morph.Button, blocks morph.Blocks) {
	var words []string
	for _, block := range blocks {
		switch b := block.(type) {
		case *morph.Text:
			words = append(words, b.Text)
		case *morph.Heading:
			words = append(words, b.Text)
		case *morph.Markdown:
			words = append(words, b.Text)
		case *morph.Badges:
			words, button.Icon = append(words, b.Items[0].Text), b.Items[0].Icon
		default:
			im.lose("a button's %s: a button holds only text and an icon", b.Kind())
		}
	}
	button.Label = strings.TrimSpace(strings.Join(words, " "))
}

// action turns an event, which A2UI sends to its agent, into a prompt for ours.
func (im *importer) action(c component) morph.Effects {
	if call := c.Get("action").Get("functionCall"); call.Get("call").TextOrEmpty() == "openUrl" {
		return morph.Effects{Href: im.template(call.Get("args").Get("url"), c.scope)}
	}
	event := c.Get("action").Get("event")
	context := event.Get("context")
	switch {
	case event.IsZero():
		return morph.Effects{}
	case context.Len() == 1 && hasAny(context, "prompt"): // as Export writes it
		return morph.Effects{Prompt: im.template(context.Get("prompt"), c.scope)}
	}
	im.lose("%s: its event has no server to go to, so the button places a prompt that describes it", c)
	lines := []string{"Handle the event " + im.literal(event.Get("name").String()) + "."}
	for name, v := range context.Members() {
		lines = append(lines, im.literal(name)+": "+im.template(v, c.scope))
	}
	return morph.Effects{Prompt: strings.Join(lines, "\n")}
}

func (im *importer) modal(c component) morph.Block {
	button := new(morph.Button)
	if trigger, ok := im.find(c.Get("trigger"), c.scope); ok && trigger.kind == "Button" {
		button = im.button(trigger)
		im.lose("%s: its own action, since it opens the popup", trigger)
	} else {
		im.caption(button, im.blocks(c.Get("trigger"), c.scope, room{}))
	}
	content := im.blocks(c.Get("content"), c.scope, room{true, true})
	button.Open = fmt.Sprint("popup-", len(im.file.Popups)+1)
	im.file.Popups = append(im.file.Popups, morph.Popup{ID: button.Open, Title: button.Label, Blocks: content})
	return button
}
