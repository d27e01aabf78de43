package morph

import (
	"cmp"
	"reflect"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// verb names the chief thing that a control does, or is "" if it does nothing.
func (e *Effects) verb() string {
	switch {
	case e.Run != nil:
		return "Run"
	case e.Call != nil:
		return "Send"
	case e.Href != "" || e.Open != "" || e.Desk != nil || e.Tab != "":
		return "Open"
	case e.Prompt != "":
		return "Ask"
	case e.Copy != "":
		return "Copy"
	case e.Attach != "":
		return "Attach"
	case e.Refresh:
		return "Refresh"
	case e.State != nil || e.Layout != nil:
		return "Apply"
	case e.Notify != "" || e.Sound != "":
		return "Notify"
	}
	return ""
}

func (e *Effects) needsOne(n document.Node) *fault {
	if e.verb() == "" {
		return faultAt(n, "it does nothing").withHint("give it a prompt, href, copy, open, state, call, run, desk or layout")
	}
	return nil
}

func (a *Action) finish(_ *reader, n document.Node) *fault {
	if a.Icon == "" {
		a.Label = cmp.Or(a.Label, a.verb())
	}
	return a.needsOne(n)
}

func (op *StateOp) finish(r *reader, n document.Node) *fault {
	if op.Append != nil {
		r.listKeys = append(r.listKeys, op.Append.Key)
	}
	if op.Remove != nil {
		r.listKeys = append(r.listKeys, op.Remove.Key)
	}
	if reflect.ValueOf(*op).IsZero() {
		return faultAt(n, "it changes nothing").withHint("give it set, inc, toggle, append or remove")
	}
	return nil
}

func (c *Call) readFrom(r *reader, n document.Node, how rules) *fault {
	confirm := n.Get("confirm").Value
	if question, ok := confirm.Text(); ok && question != "true" && question != "false" {
		n.Value = n.Value.With("confirm", value.Value{}).With("question", confirm)
	}
	return r.readPart(n, reflect.ValueOf(c).Elem(), how)
}

func (c *Call) finish(r *reader, n document.Node) *fault {
	return r.checkRequest(n, request{url: c.URL, headers: c.Headers, bodyKey: "body", body: c.Body})
}
