// Package chat is the part of a model's client that no wire format changes:
// what a model is shown, how long to wait, and what counts as an answer.
package chat

import (
	"context"
	"net/http"

	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Format is one provider's wire format. Its SDK writes and sends requests,
// through [HTTP]. Replies are read as values instead, because the SDKs' types
// mend broken Unicode, and lose the fields that other servers need back.
type Format interface {
	Dialect() contract.Dialect
	// Check says which of a cell's params, or of the endpoint's settings, the format lacks.
	Check(organism.Params) error
	Probe(context.Context) error

	Send(context.Context, *Conversation) (*http.Response, error)
	// Assemble reads a stream into the body that a plain reply would have had.
	// Beside an error, it returns as much as came.
	Assemble(stream *http.Response, show func(text string)) (body value.Value, err error)
	// Record returns what a receipt keeps of a body.
	Record(body value.Value) (raw value.Value, usage scheduler.Usage)
	// Read finds nothing in a raw reply of another format.
	Read(raw value.Value) Reply
}

// A Conversation is all that one call sends.
type Conversation struct {
	System   string
	Messages []Message // the user's and the model's by turns, first and last the user's
	Tools    []Tool
	LastTurn bool   // the tools may not be called any more
	Schema   []byte // of the answer, if the provider is to enforce one

	Params          organism.Params
	MaxOutputTokens int64 // 0 leaves it to the server
	Watched         bool  // someone wants the text as it comes
}

// A Message is the model's if it has a Reply, and else the user's.
type Message struct {
	Reply *Reply
	Raw   value.Value // the Reply as the format recorded it, to be sent in its place

	Results []Result // of the calls in the message before
	Parts   []Part
}

// A Part is some text, or else an image or a PDF.
type Part struct {
	Text                    string
	Name, MediaType, Base64 string
}

// PDF is the media type of the only [Part] that is neither text nor an image.
const PDF = "application/pdf"

// A Tool is a callee as a provider is told of it.
type Tool struct {
	Name, Description string
	Schema            []byte
}

// A Call is one that a model made. Its Arguments may be no JSON at all.
type Call struct{ ID, Name, Arguments string }

// A Result is what came of a [Call].
type Result struct {
	ID, Text string
	Failed   bool
}
