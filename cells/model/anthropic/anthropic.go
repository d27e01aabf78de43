// Package anthropic asks models through Anthropic's messages.
package anthropic

import (
	"cmp"
	"context"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A format holds options, and makes of them the one service that a call needs. The SDK's
// Client would have all of its services compiled here, and NewClient would look for credentials.
type format struct {
	model   string
	options []option.RequestOption
}

// New returns a client of an endpoint, whose BaseURL leaves out the "/v1".
func New(endpoint model.Endpoint) model.Client {
	endpoint.MaxOutputTokens = cmp.Or(endpoint.MaxOutputTokens, scheduler.DefaultMaxOutputTokens)
	options := []option.RequestOption{
		option.WithEnvironmentProduction(), option.WithoutOpenTelemetry(),
		option.WithHTTPClient(chat.HTTP{}), option.WithMaxRetries(0),
	}
	if endpoint.APIKey != "" {
		options = append(options, option.WithAPIKey(endpoint.APIKey))
	}
	if endpoint.BaseURL != "" {
		options = append(options, option.WithBaseURL(endpoint.BaseURL))
	}
	for name, value := range endpoint.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	return chat.NewClient(endpoint, &format{endpoint.Model, options})
}

func (*format) Dialect() contract.Dialect {
	return contract.Dialect{Most: contract.Size{Optional: 24, Unions: 16}}
}

func (*format) Check(params organism.Params) error {
	switch effort := params.ReasoningEffort; {
	case params.Temperature != nil:
		return chat.Rejectf("the Anthropic format has no temperature; remove params.temperature")
	case effort == "none" || effort == "minimal":
		return chat.Rejectf("the Anthropic format has no reasoning effort %q; its lowest params.reasoningEffort is low", effort)
	}
	return nil
}

func (f *format) Probe(ctx context.Context) error {
	var unread []byte
	models := sdk.ModelService{Options: f.options}
	_, err := models.Get(ctx, f.model, sdk.ModelGetParams{}, option.WithResponseBodyInto(&unread))
	return err
}
