package runpage

import (
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A medium is where a page is shown.
type medium struct {
	isServed bool // so it may link to other pages, and post forms
	mostText int  // bytes of one value
}

var (
	served = medium{true, 1 << 20}
	inFile = medium{false, 256 << 10}
)

// mostRows bounds each list whose length a run decides.
const mostRows = 50

// upTo draws the first items of a list, and says how many more there are.
func upTo[T any](most int, items []T, draw func(T) g.Node) g.Group {
	rows := g.Map(items[:min(most, len(items))], draw)
	if len(items) > most {
		rows = append(rows, h.P(h.Class("muted small"), g.Text("and "), ui.Number(len(items)-most), g.Text(" more")))
	}
	return rows
}

func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func (m medium) value(v value.Value) g.Node {
	if v.Size() <= m.mostText {
		return ui.Value(v)
	}
	text, isText := v.Text()
	if !isText {
		text = v.String()
	}
	return g.Group{ui.Code(shortened(text, m.mostText)), h.P(h.Class("muted small"),
		g.Textf("This is the start of %s. ", humanize.IBytes(uint64(v.Size()))), h.Code(g.Text("morphogen show --json")), g.Text(" prints it whole."))}
}

// entry is a value under its name.
func (m medium) entry(name string, v value.Value) g.Node {
	if v.IsZero() {
		return nil
	}
	return h.Div(h.Class("entry"), h.Div(h.Class("entry-name"), ui.Text(shortened(name, 200))), m.value(v))
}

// entries shows an object's members, until they have taken a few times the room of one value.
func (m medium) entries(prefix string, object value.Value) g.Group {
	var members []value.Member
	fit, room := 0, 4*m.mostText
	for name, v := range object.Members() {
		members = append(members, value.Member{Name: prefix + name, Value: v})
		if room > 0 && fit < mostRows {
			fit, room = fit+1, room-min(v.Size(), m.mostText)
		}
	}
	return upTo(fit, members, func(member value.Member) g.Node { return m.entry(member.Name, member.Value) })
}

// section is left out if it would be empty.
func section(title string, content g.Group, attributes ...g.Node) g.Node {
	if len(content) == 0 {
		return nil
	}
	return h.Section(h.Class("section"), g.Group(attributes), h.H3(g.Text(title)), content)
}

func cellURL(path string) string {
	return "#cell=" + strings.ReplaceAll(url.QueryEscape(path), "%2F", "/")
}

func cellLink(path, text string) g.Node {
	return h.A(h.Class("mono"), h.Href(cellURL(path)), ui.Text(shortened(text, 300)))
}

func failureText(f *organism.Failure) g.Node {
	return g.Group{h.Strong(h.Class("mono"), ui.Text(shortened(string(f.Code), 100))), g.Text("\n"), ui.Text(shortened(f.Message, 4<<10))}
}

// mark is a status as its icon alone, for where there is no room for the word.
func mark[S ~string](status S) g.Node {
	tone, icon := ui.Look(status)
	return h.Span(h.Class("mark "+tone.Class()), h.Data("status", string(status)), h.Role("img"), h.Aria("label", string(status)), h.Title(string(status)), ui.Icon(icon))
}
