package a2ui

import (
	"cmp"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// blank is the text of a badge that is only an icon: a no-break space.
const blank = "\u00a0"

// leaf converts a component that becomes one block, or none.
func (im *importer) leaf(c component) morph.Block {
	text := func(key string) string { return im.template(c.Get(key), c.scope) }
	switch variant := c.Get("variant").TextOrEmpty(); c.kind {
	case "Text":
		return textBlock(text("text"), variant)
	case "Divider":
		return new(morph.Divider)
	case "Icon":
		if icon := im.icon(c); icon != "" {
			return &morph.Badges{Items: []morph.Badge{{Text: blank, Icon: icon}}}
		}
	case "Image":
		// The address is written out, so that the morph's reach names its host.
		src := im.fixed(c.Get("url"), c.scope)
		if variant == "avatar" {
			return &morph.Avatars{Items: []morph.Avatar{{Name: cmp.Or(text("description"), "Avatar"), Image: src}}}
		}
		return &morph.Image{Src: src, Alt: text("description"), Height: map[string]int{"icon": 24, "smallFeature": 100}[variant]}
	case "Video", "AudioPlayer":
		im.lose("%s: the player, in place of which there is a link", c)
		label := cmp.Or(text("description"), strings.TrimSuffix(c.kind, "Player"))
		return &morph.Button{Action: morph.Action{Label: label, Icon: "play", Effects: morph.Effects{Href: im.fixed(c.Get("url"), c.scope)}}}
	case "Button":
		button := im.button(c)
		button.Effects = im.action(c)
		return button
	case "Modal":
		return im.modal(c)
	case "TextField", "DateTimeInput":
		if variant == "obscured" {
			im.lose("%s: a morph has no password field, since its state is saved and the agent may read it", c)
			return nil
		}
		if c.kind == "DateTimeInput" || variant == "number" {
			im.lose("%s: its picker, in place of which there is a text field", c)
		}
		return &morph.Field{Label: text("label"), Key: im.inputKey(c, value.Text("")), Multiline: variant == "longText"}
	case "CheckBox":
		return &morph.Checkbox{Label: text("label"), Key: im.inputKey(c, value.Bool(false))}
	case "Slider":
		least, _ := c.Get("min").Float()
		most, _ := c.Get("max").Float()
		slider := &morph.Slider{Label: text("label"), Key: im.inputKey(c, value.Float(least)), Min: least, Max: most, Step: 1}
		if most-least <= 1 {
			slider.Step = (most - least) / 100
		}
		return slider
	default:
		im.lose("%s: it is not in the basic catalog", c)
	}
	return nil
}

func textBlock(text, variant string) morph.Block {
	level, isHeading := map[string]string{"h1": "l", "h2": "l", "h3": "m", "h4": "s", "h5": "s"}[variant]
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case isHeading:
		if title, isMarkdown := strings.CutPrefix(strings.TrimLeft(text, "#"), " "); isMarkdown {
			text = title
		}
		return &morph.Heading{Text: text, Level: level}
	case strings.Count(text, "*") > 1 || strings.ContainsAny(text, "`\n") || strings.Contains(text, "](") || strings.HasPrefix(text, "# "):
		return &morph.Markdown{Text: text}
	case variant == "caption":
		return &morph.Text{Text: text, Size: "s", Tone: "muted"}
	}
	return &morph.Text{Text: text}
}
