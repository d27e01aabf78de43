package ui

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Tone is the colour of a thing. It never says anything alone.
type Tone string

// The tones.
const (
	Plain  Tone = "plain"
	Accent Tone = "accent"
	OK     Tone = "ok"
	Bad    Tone = "bad"
	Warn   Tone = "warn"
	Info   Tone = "info"
)

// Class sets the variables --tone and --tone-soft on an element.
func (t Tone) Class() string { return "tone-" + string(t) }

// Link is a titled address.
type Link struct{ Title, URL string }

// Heading is the top of a page. Only its title is needed.
type Heading struct {
	Crumbs                   []Link
	Title                    string
	Badge, Subtitle, Actions g.Node
}

// Header draws the top of a page.
func Header(top Heading) g.Node {
	return h.Header(h.Class("heading"),
		h.Div(h.Class("grow"),
			g.If(len(top.Crumbs) > 0, h.Nav(h.Class("crumbs"), h.Aria("label", "Breadcrumbs"), g.Map(top.Crumbs, func(l Link) g.Node {
				return g.Group{h.A(h.Href(l.URL), Text(l.Title)), Icon("chevron-right")}
			}))),
			h.Div(h.Class("row"), h.H1(Text(top.Title)), top.Badge),
			g.If(top.Subtitle != nil, h.Div(h.Class("subtitle"), top.Subtitle)),
		),
		g.If(top.Actions != nil, h.Div(h.Class("row"), top.Actions)),
	)
}

// Card is a panel, with a title unless that is empty. Attributes among the
// children go to its body.
func Card(title string, children ...g.Node) g.Node {
	return h.Section(h.Class("card"), g.If(title != "", h.H2(Text(title))), h.Div(h.Class("card-body"), g.Group(children)))
}

// Look returns the tone and icon for the outcome of a run, or the status of a cell.
func Look[S ~string](status S) (_ Tone, icon string) {
	switch status {
	case "complete", "committed", "answered":
		return OK, "circle-check"
	case "failed":
		return Bad, "circle-x"
	case "stuck", "killed", "refused":
		return Bad, "circle-alert"
	case "waiting":
		return Warn, "circle-pause"
	case "running":
		return Info, "loader"
	case "skipped":
		return Plain, "circle-minus"
	case "cancelled":
		return Plain, "ban"
	case "retried":
		return Bad, "rotate-ccw"
	case "queued":
		return Plain, "clock"
	case "redone":
		return Plain, "rotate-ccw"
	}
	return Plain, "circle"
}

// Status shows an outcome or a status by word, shape and colour.
func Status[S ~string](status S) g.Node {
	tone, icon := Look(status)
	return h.Span(h.Class("status "+tone.Class()), h.Data("status", string(status)), Icon(icon), Text(string(status)))
}

// Badge is like [Status], for any other state.
func Badge(tone Tone, icon, text string) g.Node {
	return h.Span(h.Class("status "+tone.Class()), Icon(icon), Text(text))
}

// Tag is a quiet label, such as a kind or a type.
func Tag(text string) g.Node { return h.Span(h.Class("tag"), Text(text)) }

// Facts lays out a few of [Fact] side by side.
func Facts(facts ...g.Node) g.Node { return h.Dl(h.Class("facts"), g.Group(facts)) }

// Fact is a labelled figure.
func Fact(label string, content ...g.Node) g.Node {
	return h.Div(h.Dt(Text(label)), h.Dd(content...))
}

// Empty fills the place of something that is not there, and says what to do.
func Empty(icon, title string, advice ...g.Node) g.Node {
	return h.Div(h.Class("empty"), h.Div(h.Class("emblem"), Icon(icon)), h.H2(Text(title)), g.Group(advice))
}

// Icon names the icon of a message in this tone.
func (t Tone) Icon() string {
	switch t {
	case OK:
		return "circle-check"
	case Bad:
		return "circle-alert"
	case Warn:
		return "triangle-alert"
	}
	return "info"
}

// Notice is a message that stands out.
func Notice(tone Tone, content ...g.Node) g.Node {
	return h.Div(h.Class("notice "+tone.Class()), Icon(tone.Icon()), h.Div(h.Class("grow"), g.Group(content)))
}

// Form posts to an action of the server. A refusal is shown in the form, which
// keeps what was typed.
func Form(action string, children ...g.Node) g.Node {
	return h.Form(h.Method("post"), h.Action(action), h.EncType("multipart/form-data"), g.Group(children),
		h.Div(h.Class("refusal notice tone-bad"), h.Role("alert"), g.Attr("hidden"), h.Data("keep", ""), Icon("circle-alert"), h.Div(h.Class("grow"))))
}

// Hidden is a fixed field of a form.
func Hidden(name, text string) g.Node { return h.Input(h.Type("hidden"), h.Name(name), h.Value(text)) }

// Button submits its form. The tone [Accent] marks the main one. The icon may be "".
func Button(tone Tone, icon, label string, attributes ...g.Node) g.Node {
	return h.Button(h.Class("button "+tone.Class()), g.Group(attributes), g.If(icon != "", Icon(icon)), Text(label))
}

// LinkButton is a link that looks like a [Button].
func LinkButton(tone Tone, icon, label, url string, attributes ...g.Node) g.Node {
	return h.A(h.Class("button "+tone.Class()), h.Href(url), g.Group(attributes), g.If(icon != "", Icon(icon)), Text(label))
}

// Swap makes a link, or a form that gets, load its page in place. Such a form
// submits as it is filled in.
func Swap() g.Node { return h.Data("swap", "") }

// Key lets a key press a link or a button, or go to a field.
func Key(key string) g.Node {
	return g.Group{h.Data("key", key), h.Aria("keyshortcuts", key)}
}
