package a2ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Export turns a morph's panel into a list of A2UI messages, with its starting state as the data model.
// Its vars are at their defaults, since the user's own values are not for sharing.
func Export(f *morph.File) (messages []byte, lost []string) {
	f, _ = f.WithVars(nil)
	ex := exporter{file: f, data: orElse(morph.Encode(f).Get("state"), value.Object())}
	for key := range morph.Encode(f).Members() {
		if !slices.Contains([]string{"schemaVersion", "name", "accent", "state", "surface", "popups", "enabled", "source", "signature"}, key) {
			ex.lose("%s: A2UI has no counterpart", key)
		}
	}
	s := cmp.Or(f.Surface, new(morph.Surface))
	root := slices.Concat(
		[]string{ex.text(cmp.Or(s.Title, f.Name), "h2"), ex.text(s.Subtitle, "caption"), ex.text(s.Body, "")},
		ex.blocks(slices.Concat(s.Rail, s.Blocks, s.Inspector)), []string{ex.rows(s.Items, ""), ex.buttons(s.Actions)})
	ex.components = slices.Insert(ex.components, 0, newComponent("root", "Column", props{"children": ids(root)}))
	for _, p := range f.Popups {
		if !slices.Contains(ex.exported, p.ID) {
			ex.lose("the popup %q, which no button of the panel opens", p.ID)
		}
	}

	message := func(kind string, body props) value.Value {
		body["surfaceId"] = value.Text(f.ID)
		return props{"version": value.Text(version), kind: body.value()}.value()
	}
	theme := props{"agentDisplayName": value.Text(f.Name), "primaryColor": optional(f.Accent)}
	text := jsontext.Value(value.List(
		message("createSurface", props{"catalogId": value.Text(basicCatalog), "theme": theme.value()}),
		message("updateComponents", props{"components": value.List(ex.components...)}),
		message("updateDataModel", props{"value": ex.data}),
	).String())
	_ = text.Indent(jsontext.WithIndent("  ")) // a value is always valid JSON
	return append(text, '\n'), ex.list
}

// exporter's methods add components, and return the id of the outermost: "" if there is nothing to show.
type exporter struct {
	losses
	file       *morph.File
	components []value.Value
	data       value.Value
	exported   []string // popups
}

func ids(list []string) value.Value {
	return value.Texts(slices.DeleteFunc(list, func(id string) bool { return id == "" }))
}

func newComponent(id, kind string, p props) value.Value {
	p["id"], p["component"] = value.Text(id), value.Text(kind)
	return p.value()
}

func (ex *exporter) add(kind string, p props) string {
	id := fmt.Sprint(strings.ToLower(kind), "-", len(ex.components)+1)
	ex.components = append(ex.components, newComponent(id, kind, p))
	return id
}

// group adds a Row, Column or List.
func (ex *exporter) group(kind string, children ...string) string {
	list := ids(children)
	if list.Len() < 2 && kind != "List" || list.Len() == 0 {
		return list.Index(0).TextOrEmpty()
	}
	return ex.add(kind, props{"children": list})
}

// page is a column that must exist even if it is empty.
func (ex *exporter) page(children ...string) value.Value {
	return value.Text(ex.add("Column", props{"children": ids(children)}))
}

func each[T any](items []T, convert func(T) string) (converted []string) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func (ex *exporter) text(template, variant string) string {
	if template == "" {
		return ""
	}
	return ex.add("Text", props{"text": ex.dynamic(template), "variant": optional(variant)})
}

// dynamic turns a template into a literal, a binding or a call of formatString.
func (ex *exporter) dynamic(template string) value.Value {
	var literal, format strings.Builder
	var paths []string
	write := func(text string) {
		literal.WriteString(text)
		format.WriteString(strings.ReplaceAll(text, "${", `\${`))
	}
	scope := hole.Scope{props{"name": value.Text(ex.file.Name), "state": ex.data}.value()}
	for _, h := range hole.Parse(template).Holes() {
		before := hole.Parse(template).Prefix()
		write(before)
		_, template, _ = strings.Cut(template[len(before):], "}}")
		path, isState := strings.CutPrefix(h.Path.String(), "state.")
		// A2UI cannot write a backslash before a binding: that is its escape.
		if isState && !strings.Contains(h.Source, "|") && !strings.HasSuffix(format.String(), `\`) {
			paths = append(paths, "/"+strings.ReplaceAll(path, ".", "/"))
			format.WriteString("${" + paths[len(paths)-1] + "}")
			continue
		}
		if h.Path.String() != "name" {
			ex.lose("the hole %q, which is filled in once from the starting state", "{{"+h.Source+"}}")
		}
		write(h.Fill(scope))
	}
	write(template)
	switch {
	case paths == nil:
		return value.Text(literal.String())
	case len(paths) == 1 && literal.Len() == 0:
		return object("path", value.Text(paths[0]))
	}
	return props{"call": value.Text("formatString"), "args": object("value", value.Text(format.String())), "returnType": value.Text("string")}.value()
}

// bind returns a binding to a key of the data model, which gets a value if it has none.
func (ex *exporter) bind(key string, empty value.Value) value.Value {
	if ex.data.Get(key).IsZero() {
		ex.data = ex.data.With(key, empty)
	}
	return object("path", value.Text("/"+key))
}
