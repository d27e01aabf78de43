package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Reply is what the server answers, in either format.
type Reply struct {
	Text     string
	Calls    []ToolCall
	Thinking string // comes with a signature, in the form that the format has for it
	Refusal  string
	Stop     Stop   // if empty, the one that goes with the rest
	Usage    *Usage // 10 tokens in and 5 out if nil

	Delay    time.Duration
	Plain    bool // answer a request for a stream without one
	BreakOff bool // end a stream before its stop reason

	// A Status or a Body is sent as it is, in place of all but the Delay.
	Status int
	Header http.Header
	Body   string
}

// ToolCall is a call that the model makes. Name is as in [Call.Tools].
type ToolCall struct{ Name, Arguments string }

// Usage is what a reply reports. In includes Cached.
type Usage struct{ In, Out, Cached int }

// Stop is a stop reason. Any but [Truncated] is sent as it is.
type Stop string

// Truncated is each format's reason for a reply that reached the limit on tokens.
const Truncated Stop = "truncated"

// Signature is that of any [Reply.Thinking].
const Signature = "c2lnbmVk"

// Failure returns an error with a message, in a body that suits either format.
func Failure(status int, message string) Reply {
	return Reply{Status: status, Body: object(`{"type": "error", "error": {"type": "api_error", "message": %s}}`, value.Text(message)).String()}
}

// stopReasons are one format's words for why a reply ended.
type stopReasons struct{ finished, calling, refused, truncated Stop }

func (r Reply) stopReason(in stopReasons) value.Value {
	switch {
	case r.Stop == Truncated:
		return value.Text(in.truncated)
	case r.Stop != "":
		return value.Text(r.Stop)
	case r.Refusal != "":
		return value.Text(in.refused)
	case len(r.Calls) > 0:
		return value.Text(in.calling)
	}
	return value.Text(in.finished)
}

func (r Reply) usage() *Usage { return cmp.Or(r.Usage, &Usage{In: 10, Out: 5}) }

// callID is unique in a conversation, and the same on every run.
func callID(call Call, i int) value.Value {
	return value.Text(fmt.Sprintf("id_%d", len(call.Results)+i))
}

// pieces cuts text as a stream would.
func pieces(text string) (all []value.Value) {
	for piece := range slices.Chunk([]rune(text), 8) {
		all = append(all, value.Text(string(piece)))
	}
	return all
}

// object fills values into a template of JSON.
func object(template string, args ...any) value.Value {
	return value.MustParse(fmt.Sprintf(template, args...))
}
