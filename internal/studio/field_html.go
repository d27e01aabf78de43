package studio

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (f field) id() string { return "field" + f.name }

func (f field) html() g.Node {
	caption := g.Group{
		ui.Text(f.label),
		g.If(!f.required && f.start.IsZero(), h.Span(h.Class("muted"), g.Text(" optional"))),
		g.If(f.widget == jsonWidget, ui.Tag("JSON")),
	}
	hint := g.If(f.hint != "", h.P(h.Class("muted small"), ui.Text(f.hint)))
	switch f.widget {
	case objectWidget:
		return h.FieldSet(h.ID("set"+f.name), h.Class("fields"), h.Legend(caption), hint, g.Map(f.parts, field.html))
	case listWidget:
		last := len(f.parts) - 1
		return h.FieldSet(h.ID("set"+f.name), h.Class("fields items"), h.Legend(caption), hint, g.Map(f.parts[:last], field.html),
			h.Details(h.Summary(g.Text("Add one"), h.Span(h.Class("muted"), g.Text(" · to remove one, blank it"))), f.parts[last].html()))
	}
	return h.Div(h.ID("box"+f.name), h.Class("field"), h.Label(h.For(f.id()), caption), f.control(), hint)
}

func (f field) control() g.Node {
	common := g.Group{h.ID(f.id()), h.Name(f.name), g.If(f.required, h.Aria("required", "true"))}
	if !f.fallback.IsZero() && f.widget != choiceWidget {
		common = append(common, h.Placeholder(view.Inert(plainly(f.fallback))))
	}
	switch f.widget {
	case fileWidget:
		return h.Input(common, h.Type("file"))
	case dateWidget:
		return h.Input(common, h.Type("date"), h.Value(f.shown()))
	case numberWidget: // the type number would round, and drop what it cannot read
		return h.Input(common, h.Type("text"), g.Attr("inputmode", "decimal"), h.AutoComplete("off"), h.Value(f.shown()))
	case choiceWidget:
		blank := "Choose…"
		if !f.fallback.IsZero() {
			blank = "Default: " + plainly(f.fallback)
		}
		return h.Select(common, h.Option(h.Value(""), ui.Text(blank)), g.Map(f.options, func(option value.Value) g.Node {
			return h.Option(h.Value(option.String()), g.If(option.Equal(f.start), h.Selected()), ui.Text(plainly(option)))
		}))
	}
	rows := min(strings.Count(f.shown(), "\n")+1, 20)
	if f.widget == jsonWidget {
		common = append(common, h.Class("mono"), g.Attr("spellcheck", "false"))
	} else if rows > 1 || len(f.shown()) > 32 {
		common = append(common, h.Class("long"))
	}
	return h.Textarea(common, h.Rows(strconv.Itoa(rows)), g.Text("\n"+f.shown())) // a parser drops the first line break
}

func plainly(v value.Value) string { return cmp.Or(v.TextOrEmpty(), v.String()) }

func wantsJSON(r *http.Request) bool { return r.FormValue("json") != "" }

// jsonSwitch links to the page's other way of editing, if it has one, and has the
// form say which it uses.
func jsonSwitch(r *http.Request, fields ...field) g.Node {
	other, query := *r.URL, r.URL.Query()
	label := "Edit as JSON"
	if wantsJSON(r) {
		label = "Edit as a form"
		query.Del("json")
	} else if query.Set("json", "1"); !slices.ContainsFunc(fields, func(f field) bool { return len(f.parts) > 0 }) {
		return nil
	}
	other.RawQuery = query.Encode()
	return g.Group{g.If(wantsJSON(r), ui.Hidden("json", "1")), h.A(h.Class("small"), h.Href(other.RequestURI()), ui.Swap(), g.Text(label))}
}
