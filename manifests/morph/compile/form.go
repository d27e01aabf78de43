package compile

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file writes the forms that fill.v1 takes; see [hole.Form]. Plain text in
// one is a template, and each function here is absent for an empty template.

func hasHoles(template string) bool { return strings.Contains(template, "{{") }

func directive(inner value.Value, options object) value.Value {
	if inner.IsZero() {
		return inner
	}
	options["$"] = inner
	return options.value()
}

func as(mode hole.Mode, template string) value.Value {
	return directive(text(template), object{"as": value.Text(mode)})
}

// literal is text that is no template.
func literal(s string) value.Value {
	if hasHoles(s) {
		return as(hole.AsLiteral, s)
	}
	return text(s)
}

// optional is left out if it comes out empty.
func optional(template string) value.Value {
	if !hasHoles(template) {
		return text(template)
	}
	return directive(text(template), object{})
}

// short is also cut to so many characters.
func short(template string, most int) value.Value {
	if !hasHoles(template) {
		return text(template)
	}
	return directive(text(template), object{"max": value.Int(most)})
}

func link(template string) value.Value {
	if !hasHoles(template) {
		return text(template)
	}
	return as(hole.AsLink, template)
}

func image(template string) value.Value { return as(hole.AsImage, template) }

// percentage is a number from 0 to 100.
func percentage(template string, more object) value.Value {
	more["as"], more["min"], more["max"] = value.Text(hole.AsNumber), value.Int(0), value.Int(100)
	return directive(text(template), more)
}

// provided leaves a form out if the template comes out empty.
func provided(template string, form value.Value) value.Value {
	switch {
	case template == "":
		return value.Value{}
	case hole.Parse(template).Prefix() != "":
		return form
	}
	return directive(form, object{"if": text(template)})
}

// unless leaves a form out unless the template comes out empty.
func unless(template string, form value.Value) value.Value {
	if template == "" {
		return form
	}
	return directive(form, object{"unless": text(template)})
}

// firstOf is the first of the templates that does not come out empty.
func firstOf(templates ...string) value.Value {
	templates = slices.DeleteFunc(templates, func(t string) bool { return t == "" })
	switch {
	case len(templates) == 0:
		return value.Value{}
	case len(templates) == 1 || hole.Parse(templates[0]).Prefix() != "":
		return optional(templates[0])
	}
	return directive(text(templates[0]), object{"or": firstOf(templates[1:]...)})
}

// members is an object whose keys the author chose.
func members(o object) value.Value {
	if _, clashes := o["$"]; clashes {
		return directive(o.value(), object{"as": value.Text(hole.AsMembers)})
	}
	return o.value()
}

// templates is an author's JSON, in which every text is a template.
func templates(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindList:
		return each(slices.Collect(v.Items()), templates)
	case value.KindObject:
		o := object{}
		for name, member := range v.Members() {
			o[name] = templates(member)
		}
		return members(o)
	}
	return v
}

// byKey is an object of what f makes of each template, or absent if there are none.
func byKey(templates map[string]string, f func(string) value.Value) value.Value {
	if len(templates) == 0 {
		return value.Value{}
	}
	o := object{}
	for key, template := range templates {
		o[key] = f(template)
	}
	return members(o)
}

// parts gathers the cells whose outputs a form embeds.
type parts many

// add returns the form that stands for what the edge brings.
func (p *parts) add(e edge) value.Value {
	if e.isZero() {
		return value.Value{}
	}
	*p = append(*p, e)
	return directive(value.Int(len(*p)-1), object{"as": value.Text(hole.AsPart)})
}

// pathsIn lists, in order, the paths that filling a form reads.
func pathsIn(form value.Value) (paths []string) {
	for _, h := range hole.ParseForm(form).Holes() {
		for _, path := range h.Paths() {
			if len(path) > 0 && !h.IsCredential() {
				paths = append(paths, path.String())
			}
		}
		if h.Uses("shuffle") {
			paths = append(paths, hole.Seed)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
