package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
)

// Send streams only for a watcher, since not every model and server can.
func (f *format) Send(ctx context.Context, c *chat.Conversation) (response *http.Response, err error) {
	params := f.params(c)
	options := []option.RequestOption{option.WithResponseBodyInto(&response)}
	if c.Watched {
		params.StreamOptions.IncludeUsage = sdk.Bool(true)
		options = append(options, option.WithJSONSet("stream", true))
	}
	completions := sdk.ChatCompletionService{Options: f.options}
	_, err = completions.New(ctx, params, options...)
	return response, err
}

func (f *format) params(c *chat.Conversation) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:           f.endpoint.Model,
		Messages:        messages(c),
		ReasoningEffort: shared.ReasoningEffort(c.Params.ReasoningEffort),
	}
	if c.Params.Temperature != nil {
		params.Temperature = sdk.Float(*c.Params.Temperature)
	}
	switch {
	case c.MaxOutputTokens == 0:
	case f.endpoint.MaxTokensField == maxTokens:
		params.MaxTokens = sdk.Int(c.MaxOutputTokens)
	default:
		params.MaxCompletionTokens = sdk.Int(c.MaxOutputTokens)
	}
	if c.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: sdk.Bool(true), Schema: json.RawMessage(c.Schema)},
		}
	}
	if !c.LastTurn {
		for _, tool := range c.Tools {
			params.Tools = append(params.Tools, function(tool))
		}
	}
	return params
}

func function(tool chat.Tool) sdk.ChatCompletionToolUnionParam {
	definition := shared.FunctionDefinitionParam{Name: tool.Name}
	if tool.Description != "" {
		definition.Description = sdk.String(tool.Description)
	}
	definition.SetExtraFields(map[string]any{"parameters": json.RawMessage(tool.Schema)}) // the field is a map, which has no order
	return sdk.ChatCompletionFunctionTool(definition)
}

func messages(c *chat.Conversation) (all []sdk.ChatCompletionMessageParamUnion) {
	if c.System != "" {
		all = append(all, sdk.SystemMessage(c.System))
	}
	for _, m := range c.Messages {
		if m.Reply != nil {
			all = append(all, sdk.ChatCompletionMessageParamUnion{OfAssistant: assistantMessage(m)})
		}
		for _, result := range m.Results {
			all = append(all, sdk.ToolMessage(result.Text, result.ID))
		}
		if len(m.Parts) > 0 {
			all = append(all, userMessage(m.Parts))
		}
	}
	return all
}

func assistantMessage(m chat.Message) *sdk.ChatCompletionAssistantMessageParam {
	if !m.Raw.IsZero() {
		return new(param.Override[sdk.ChatCompletionAssistantMessageParam](m.Raw.Get("message")))
	}
	var message sdk.ChatCompletionAssistantMessageParam
	if m.Reply.Text != "" {
		message.Content.OfString = sdk.String(m.Reply.Text)
	}
	for _, call := range m.Reply.Calls {
		message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			},
		})
	}
	return &message
}

// userMessage is a plain string where it can be, which every server takes.
func userMessage(parts []chat.Part) sdk.ChatCompletionMessageParamUnion {
	var texts []string
	content := make([]sdk.ChatCompletionContentPartUnionParam, len(parts))
	for i, part := range parts {
		switch dataURL := "data:" + part.MediaType + ";base64," + part.Base64; part.MediaType {
		case "":
			content[i], texts = sdk.TextContentPart(part.Text), append(texts, part.Text)
		case chat.PDF:
			content[i] = sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{Filename: sdk.String(part.Name), FileData: sdk.String(dataURL)})
		default:
			content[i] = sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL})
		}
	}
	if len(texts) == len(parts) {
		return sdk.UserMessage(strings.Join(texts, "\n\n"))
	}
	return sdk.UserMessage(content)
}
