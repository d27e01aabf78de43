// Package decision reads what a person, or a policy in their place, says at a gate.
package decision

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Read returns the answer that reply gives to a gate with the given output.
//
// A reply is the bare decision, or an envelope that adds a remark: an object
// with "choice" or "value", a text "note", and nothing else. The note may be
// left out, except at a json gate, where the envelope could then be the
// decision itself. Where the schema claims "note", there is no envelope.
func Read(output organism.Port, reply value.Value) scheduler.Answer {
	decision := reply.Get("choice")
	if decision.IsZero() {
		decision = reply.Get("value")
	}
	note, hasNote := reply.Get("note").Text()
	isEnvelope := reply.Len() == 1 && output.Type != organism.JSON ||
		reply.Len() == 2 && hasNote && output.Schema.Get("properties").Get("note").IsZero()
	if decision.IsZero() || !isEnvelope {
		return scheduler.Answer{Output: reply}
	}
	return scheduler.Answer{Output: decision, Note: note}
}
