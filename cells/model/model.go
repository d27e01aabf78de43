// Package model says what a client of a model's provider is. The packages
// openai and anthropic below it each make one, so that a program links only the
// SDK that it uses.
package model

import (
	"context"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Endpoint is one model on one server. It is all that a client knows: nothing
// is taken from the providers' environment variables or credential files.
type Endpoint struct {
	Name    string // of the executor, which every answer carries
	Model   string
	BaseURL string // the provider's own if empty
	APIKey  string // none is sent if empty
	Headers map[string]string

	// MaxTokensField is what a server of the OpenAI format calls the limit on
	// output: "max_completion_tokens", the default, or "max_tokens".
	MaxTokensField string
	// NoSchema states contracts in the prompt, for a server that has no
	// structured output.
	NoSchema bool
	// MaxOutputTokens limits a request that has no limit of its own. The
	// Anthropic format needs one, and defaults to [scheduler.DefaultMaxOutputTokens].
	MaxOutputTokens int64
}

// A Client asks one [Endpoint]. It is safe for concurrent use. Its errors are of
// type [*organism.Failure], unless the context has ended.
type Client interface {
	// Execute is a [scheduler.Executor]. The answer holds the raw reply and its
	// usage whenever one came, also beside an error.
	Execute(context.Context, *scheduler.Request) (scheduler.Answer, error)
	// Check says, without a call, why a cell could not be sent: its schema cannot
	// be reduced, or it has a param that the format lacks.
	Check(*organism.Model) error
	// Probe says, without spending tokens, whether the server can be reached,
	// takes the key and has the model.
	Probe(context.Context) error
}
