package compile

import (
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// maxLookupResult is the most characters that reach a model.
const maxLookupResult = 12000

func (c *compiler) lookup(l *morph.Lookup) {
	g := newGraph()
	data := g.input("data")
	form := object{"method": value.Text("GET"), "url": as(hole.AsURL, l.URL), "headers": headersForm(l.Headers)}.value()
	request := g.fillFrom("request", form, data)
	body := g.tool(g.name("fetch"), ToolLookup, "body", spread(request.when(`value.url != ''`), form))

	reading, shape := body.pick(`{'status': 'ok', 'body': value}`), object{"root": text(l.Root)}
	context := many{data.pick(`{?'@state': value[?'@state']}`)}
	take := func() edge {
		c.program.lookupTrims[l.Name] = newTrim(l.Root, shape["keep"])
		taken := g.fn(g.name("take"), "take-feed.v1", ports{
			"saved": constant(value.Object()), "reading": reading, "shape": constant(shape.value()), "context": context,
		})
		body = taken.when(`has(value.feed.error)`).pick(`{'error': value.feed.error}`)
		return taken.when(`has(value.feed.items)`).pick(`value.feed.items`)
	}
	var results many
	switch {
	case l.Map != nil:
		row := lookupRow(l.Map)
		if slices.Contains(pathsIn(row), hole.Now) {
			context = append(context, g.tool(g.name("clock"), ToolClock, "now", nil).pick(`{'@now': value}`))
		}
		shape["text"], shape["keep"], shape["limit"] = text(l.Map.Text), value.Texts(pathsIn(row)), value.Int(120)
		results = many{g.fn(g.name("rows"), "fill-each.v1", ports{"template": constant(row), "items": take(), "context": context})}
	case len(l.Pick) > 0:
		shape["keep"] = value.Texts(l.Pick)
		results = many{take()}
	case l.Root != "":
		shape["keep"] = value.Texts([]string{""})
		results = many{take()}
	}
	results = append(results, body, request.when(`value.url == ''`).pick(`{'error': 'the request was not sent: `+refusal+`'}`))
	printed := g.fn(g.name("print"), "print-json.v1", ports{"value": g.expr(g.name("answer"), `results[0]`, ports{"results": results})})
	g.output("result", g.fillFrom("result", short("{{text}}", maxLookupResult), printed.pick(`{'text': value}`)))

	o, err := g.seal(c.file.Name + ": " + l.Name)
	c.program.Lookups[l.Name], c.err = o, errors.Join(c.err, err)
}

// lookupRow is the form of what a model is told of one item: what the map names, and no more.
func lookupRow(row *morph.Row) value.Value {
	form := object{}
	for name, template := range row.Fields {
		form[name] = directive(text(template), object{"bytes": value.Int(morph.MaxFactSize)})
	}
	for name, v := range morph.Encode(row).Members() {
		if template, ok := v.Text(); ok && !slices.Contains([]string{"send", "promoted"}, name) {
			form[name] = optional(template)
		}
	}
	return members(form)
}
