package compile

import (
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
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

const refusal = "its address lacks a var, or the data would lead out of its path"
