package modeltest

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

type openAI struct{}

var openAIStops = stopReasons{finished: "stop", calling: "tool_calls", refused: "stop", truncated: "length"}

func (f openAI) body(call Call, reply Reply) value.Value {
	message := object(`{"role": "assistant", "content": %s, "refusal": %s, "annotations": []}`, textOrNull(reply.Text), textOrNull(reply.Refusal))
	for i, tool := range reply.Calls {
		message = message.With("tool_calls", message.Get("tool_calls").Append(f.toolCall(call, reply, i, tool.Arguments)))
	}
	if reply.Thinking != "" {
		message = message.With("reasoning_content", value.Text(reply.Thinking))
	}
	choice := object(`{"index": 0, "message": %s, "finish_reason": %s}`, message, reply.stopReason(openAIStops))
	return f.envelope(call, "chat.completion", choice).With("usage", f.usage(reply))
}

func (f openAI) events(call Call, reply Reply) (events []event) {
	send := func(delta, reason value.Value) {
		choice := object(`{"index": 0, "delta": %s, "finish_reason": %s}`, delta, reason)
		events = append(events, event{data: f.envelope(call, "chat.completion.chunk", choice).String()})
	}
	sendText := func(key, text string) {
		for _, piece := range pieces(text) {
			send(value.Object().With(key, piece), value.Null())
		}
	}
	send(object(`{"role": "assistant", "content": "", "refusal": null}`), value.Null())
	sendText("reasoning_content", reply.Thinking)
	sendText("content", reply.Text)
	sendText("refusal", reply.Refusal)
	for i, tool := range reply.Calls {
		send(object(`{"tool_calls": [%s]}`, f.toolCall(call, reply, i, "").With("index", value.Int(i))), value.Null())
		for _, piece := range pieces(tool.Arguments) {
			send(object(`{"tool_calls": [{"index": %d, "function": {"arguments": %s}}]}`, i, piece), value.Null())
		}
	}
	if reply.BreakOff {
		return events
	}
	send(value.Object(), reply.stopReason(openAIStops))
	if strings.Contains(call.Body, `"include_usage":true`) {
		events = append(events, event{data: f.envelope(call, "chat.completion.chunk").With("usage", f.usage(reply)).String()})
	}
	return append(events, event{data: "[DONE]"})
}

func (openAI) envelope(call Call, kind string, choices ...value.Value) value.Value {
	return object(`{"id": "chatcmpl-%d", "object": %q, "created": %d, "model": %s, "choices": %s}`,
		call.Index, kind, call.At.Unix(), value.Text(call.Model), value.List(choices...))
}

// toolCall signs a call as Gemini does.
func (openAI) toolCall(call Call, reply Reply, i int, arguments string) value.Value {
	written := object(`{"id": %s, "type": "function", "function": {"name": %s, "arguments": %s}}`,
		callID(call, i), value.Text(reply.Calls[i].Name), value.Text(arguments))
	if reply.Thinking != "" {
		return written.With("extra_content", object(`{"google": {"thought_signature": %q}}`, Signature))
	}
	return written
}

func (openAI) usage(reply Reply) value.Value {
	u := reply.usage()
	return object(`{"prompt_tokens": %d, "completion_tokens": %d, "total_tokens": %d, "prompt_tokens_details": {"cached_tokens": %d}}`,
		u.In, u.Out, u.In+u.Out, u.Cached)
}

func textOrNull(text string) value.Value {
	if text == "" {
		return value.Null()
	}
	return value.Text(text)
}
