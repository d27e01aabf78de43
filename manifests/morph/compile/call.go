package compile

import (
	"cmp"
	"errors"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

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
