// Package openai asks models through OpenAI's chat completions, a format that
// Ollama, llama.cpp, vLLM, OpenRouter and Gemini also serve.
package openai

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism"
)

// The names that servers have for the limit on output.
const (
	maxCompletionTokens = "max_completion_tokens"
	maxTokens           = "max_tokens"
)

// A format holds options, and makes of them the one service that a call needs. The SDK's
// Client would have all of its services compiled here, and NewClient would add a key, an
// organisation and headers from the environment.
type format struct {
	endpoint model.Endpoint
	options  []option.RequestOption
}

// New returns a client of an endpoint, whose BaseURL includes any "/v1".
func New(endpoint model.Endpoint) model.Client {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(), option.WithAPIKey(endpoint.APIKey),
		option.WithHTTPClient(chat.HTTP{}), option.WithMaxRetries(0),
	}
	if endpoint.BaseURL != "" {
		options = append(options, option.WithBaseURL(endpoint.BaseURL))
	}
	for name, value := range endpoint.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	return chat.NewClient(endpoint, &format{endpoint, options})
}

func (*format) Dialect() contract.Dialect {
	return contract.Dialect{AllRequired: true, Recursive: true, Most: contract.Size{Properties: 5000, Constants: 1000, Depth: 10}}
}

func (f *format) Check(organism.Params) error {
	if field := f.endpoint.MaxTokensField; field != "" && field != maxCompletionTokens && field != maxTokens {
		return chat.Rejectf("the limit on output is called %s or %s, not %q", maxCompletionTokens, maxTokens, field)
	}
	return nil
}

// Probe lists the models, since not every server can look up one.
func (f *format) Probe(ctx context.Context) error {
	var response *http.Response
	models := sdk.ModelService{Options: f.options}
	if _, err := models.List(ctx, option.WithResponseBodyInto(&response)); err != nil {
		return err
	}
	defer response.Body.Close()
	list, err := chat.ReadBody(response)
	if err != nil {
		return err
	}
	for listed := range list.Get("data").Items() {
		if plainName(listed.Get("id").TextOrEmpty()) == plainName(f.endpoint.Model) {
			return nil
		}
	}
	return chat.Rejectf("the server does not list the model %q", f.endpoint.Model)
}

// plainName drops what Gemini and Ollama add to a model's name in their lists.
func plainName(id string) string {
	return strings.TrimSuffix(strings.TrimPrefix(id, "models/"), ":latest")
}
