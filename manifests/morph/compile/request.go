package compile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A call or a lookup is an organism of its own, in which the request's form is
// sealed. Whoever starts it gives only the data for the holes.

func headersForm(headers morph.Headers) value.Value {
	return byKey(headers, func(template string) value.Value { return as(hole.AsHeader, template) })
}

// bodyForm escapes the data in a text body as the text around it needs.
func bodyForm(body value.Value, headers morph.Headers) value.Value {
	template, isText := body.Text()
	if !isText {
		return templates(body)
	}
	contentType := ""
	for name, v := range headers {
		if strings.EqualFold(name, "content-type") {
			contentType = strings.ToLower(v)
		}
	}
	switch start := strings.TrimSpace(hole.Parse(template).Prefix()); {
	case template == "":
	case strings.Contains(contentType, "x-www-form-urlencoded"):
		return as(hole.AsQuery, template)
	case strings.HasPrefix(start, `{"`), strings.HasPrefix(start, `{ "`), strings.HasPrefix(start, `["`), strings.HasPrefix(start, `[{`),
		start != "" && strings.Contains(contentType, "json"), strings.HasPrefix(start, "{\n"):
		return as(hole.AsJSON, template)
	}
	return body
}

func (g *graph) fillFrom(id string, form value.Value, data edge, after ...edge) edge {
	return g.fn(g.name(id), "fill.v1", ports{"template": constant(form), "data": data}, after...)
}

// complaint catches a cell's failure, and returns the effect that tells the user of it.
func (g *graph) complaint(of edge, notice string) edge {
	form := noticeForm(morph.Notice{Notify: notice, NotifyDetail: "{{message}}", NotifyTone: "error"}, "")
	return g.fillFrom(of.cell+" failed", value.List(form), of.failure())
}

// confirmCell is the gate before a call.
const confirmCell = "confirm"

// call seals the organism of a call, and returns the form of the effect that starts it.
func (c *compiler) call(id string, call *morph.Call) value.Value {
	if call == nil {
		return value.Value{}
	}
	g := newGraph()
	data := g.input("data")
	form := object{
		"method": text(call.Method), "url": as(hole.AsURL, call.URL), "headers": headersForm(call.Headers), "body": bodyForm(call.Body, call.Headers),
	}.value()
	request := g.fillFrom("request", form, data)
	sound := request.when(`value.url != ''`)
	var approved []edge
	if call.Confirm {
		prompt, with := cmp.Or(call.Question, "Send this request?"), ports{"request": sound}
		if hasHoles(prompt) {
			prompt, with["question"] = "Send this request?", g.fillFrom("question", value.Text(prompt), data)
		}
		gate := g.add(g.name(confirmCell), organism.KindGate, "out", object{
			"prompt": value.Text(prompt), "with": with.value(), "output": value.MustParse(`{"kind":"choice","labels":["approve","reject"]}`),
		})
		approved = []edge{g.fn(g.name("approved"), "echo.v1", ports{"value": gate.where("", "approve")})}
	}
	sent := g.tool(g.name("send"), ToolCall, "status", spread(sound, form), approved...)
	done := value.List(noticeForm(morph.Notice{Notify: call.Done, NotifyTone: "success"}, ""), effect("refresh", flag(true)))
	g.output("effects", g.expr(g.name(effectsCell), `lists.flatten()`, ports{"lists": many{
		g.fillFrom("done", done, data, sent),
		g.complaint(sent, "The request failed"),
		request.when(`value.url == ''`).pick(`[{'notice': {'text': 'The request was not sent', 'detail': '` + refusal + `', 'tone': 'error'}}]`),
	}}))
	o, err := g.seal(c.file.Name + ": " + id)
	if err != nil {
		c.err = errors.Join(c.err, err)
		return value.Value{}
	}
	digest := o.Manifest.Digest.String()
	c.program.Calls[digest] = o
	paths := value.Texts(pathsIn(value.List(form, done, text(call.Question))))
	return object{"organism": value.Text(digest), "data": directive(paths, object{"as": value.Text(hole.AsPaths)})}.value()
}

const refusal = "its address lacks a var, or the data would lead out of its path"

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
