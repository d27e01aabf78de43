package anthropic

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
)

// Send always streams, since a long reply needs that to keep its connection.
func (f *format) Send(ctx context.Context, c *chat.Conversation) (response *http.Response, err error) {
	messages := sdk.MessageService{Options: f.options}
	err = messages.NewStreaming(ctx, f.params(c), option.WithResponseBodyInto(&response)).Err()
	return response, err
}

func (f *format) params(c *chat.Conversation) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: f.model, MaxTokens: c.MaxOutputTokens}
	params.OutputConfig.Effort = sdk.OutputConfigEffort(c.Params.ReasoningEffort)
	if c.System != "" {
		params.System = []sdk.TextBlockParam{{Text: c.System}}
	}
	if c.Schema != nil { // its field is a map, which has no order
		params.OutputConfig.Format.SetExtraFields(map[string]any{"schema": json.RawMessage(c.Schema)})
	}
	for _, tool := range c.Tools {
		params.Tools = append(params.Tools, definition(tool))
	}
	if c.LastTurn { // the calls so far are valid only beside their tools
		params.ToolChoice.OfNone = new(sdk.NewToolChoiceNoneParam())
	}
	for _, m := range c.Messages {
		params.Messages = append(params.Messages, message(m))
	}
	markForCache(params.Messages, len(c.Tools) > 0 && !c.LastTurn)
	return params
}

// markForCache marks only what may be sent again, since a write to the cache
// costs extra: the prompt, which all the items of an each share, and a
// conversation that may go on, where this turn ends and where the last one did.
func markForCache(messages []sdk.MessageParam, goesOn bool) {
	mark := func(block sdk.ContentBlockParamUnion) { *block.GetCacheControl() = sdk.NewCacheControlEphemeralParam() }
	mark(messages[0].OfUser.Content[0])
	for _, i := range []int{len(messages) - 3, len(messages) - 1} {
		if goesOn && i >= 0 {
			blocks := messages[i].OfUser.Content
			mark(blocks[len(blocks)-1])
		}
	}
}

func definition(tool chat.Tool) sdk.ToolUnionParam {
	definition := sdk.ToolParam{Name: tool.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](json.RawMessage(tool.Schema))}
	if tool.Description != "" {
		definition.Description = sdk.String(tool.Description)
	}
	return sdk.ToolUnionParam{OfTool: &definition}
}

func message(m chat.Message) sdk.MessageParam {
	var blocks []sdk.ContentBlockParamUnion
	switch {
	case m.Reply == nil:
		for _, result := range m.Results {
			blocks = append(blocks, sdk.NewToolResultBlock(result.ID, result.Text, result.Failed))
		}
		for _, part := range m.Parts {
			blocks = append(blocks, block(part))
		}
		return sdk.NewUserMessage(blocks...)
	case !m.Raw.IsZero():
		for given := range m.Raw.Get("content").Items() {
			if given.Get("text").String() != `""` { // the API gives empty text, but does not take it
				blocks = append(blocks, param.Override[sdk.ContentBlockParamUnion](given))
			}
		}
	case len(m.Reply.Calls) > 0:
		for _, call := range m.Reply.Calls {
			blocks = append(blocks, sdk.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name))
		}
	default:
		blocks = append(blocks, sdk.NewTextBlock(m.Reply.Text))
	}
	return sdk.NewAssistantMessage(blocks...)
}

func block(part chat.Part) sdk.ContentBlockParamUnion {
	switch part.MediaType {
	case "":
		return sdk.NewTextBlock(part.Text)
	case chat.PDF:
		return sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: part.Base64})
	}
	return sdk.NewImageBlockBase64(part.MediaType, part.Base64)
}
