package openai

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

var stops = map[string]chat.Stop{
	"stop": chat.Finished, "tool_calls": chat.Calling, "length": chat.OutOfTokens, "content_filter": chat.Refused,
}

func (*format) Assemble(stream *http.Response, show func(string)) (body value.Value, err error) {
	var draft chat.Draft
	events, done := ssestream.NewDecoder(stream), false
	for err == nil && events.Next() {
		if done = bytes.HasPrefix(events.Event().Data, []byte("[DONE]")); done {
			break
		}
		var chunk value.Value
		chunk, err = chat.Parse(events.Event().Data)
		choice := chunk.Get("choices").Index(0)
		draft.Add(value.Object().With("choice", choice).With("error", chunk.Get("error")).
			With("model", chunk.Get("model")).With("usage", chunk.Get("usage")))
		if text := messageText(choice.Get("delta")); text != "" {
			show(text)
		}
	}
	body = draft.Value()
	choice := body.Get("choice")
	if !done && choice.Get("finish_reason").TextOrEmpty() == "" {
		err = cmp.Or(err, events.Err(), chat.ErrBrokeOff)
	}
	return body.With("choices", value.List(choice.With("message", choice.Get("delta")))), err
}

func (*format) Record(body value.Value) (value.Value, scheduler.Usage) {
	choice, usage := body.Get("choices").Index(0), body.Get("usage")
	raw := value.Object().With("finish_reason", choice.Get("finish_reason")).With("message", tidy(choice.Get("message")))

	in, _ := usage.Get("prompt_tokens").Int()
	out, _ := usage.Get("completion_tokens").Int()
	total, _ := usage.Get("total_tokens").Int() // Gemini counts its reasoning only here
	read, _ := usage.Get("prompt_tokens_details").Get("cached_tokens").Int()
	written, _ := usage.Get("prompt_tokens_details").Get("cache_write_tokens").Int()
	return raw, scheduler.Usage{TokensIn: in, TokensOut: max(out, total-in), CacheRead: read, CacheWrite: written}
}

// tidy makes a message the same whether or not it was streamed, and fit to be
// sent back: it loses its empty members, and each call has an id.
func tidy(message value.Value) value.Value {
	if message.Kind() != value.KindObject {
		return value.Value{}
	}
	var calls []value.Value
	for call := range message.Get("tool_calls").Items() {
		id := cmp.Or(call.Get("id").TextOrEmpty(), fmt.Sprint("call_", len(calls)))
		calls = append(calls, call.With("id", value.Text(id)).With("index", value.Value{}).With("type", value.Text("function")))
	}
	message = message.With("role", value.Text("assistant")).With("tool_calls", value.List(calls...))
	for name, member := range message.Members() {
		if text := member.String(); text == "null" || text == `""` || text == "[]" {
			message = message.With(name, value.Value{})
		}
	}
	return message
}

func (*format) Read(raw value.Value) chat.Reply {
	message, reason := raw.Get("message"), raw.Get("finish_reason").TextOrEmpty()
	reply := chat.Reply{Text: messageText(message), Stop: stops[reason], Reason: reason, Refusal: message.Get("refusal").TextOrEmpty()}
	if reply.Refusal != "" {
		reply.Stop = chat.Refused
	}
	for call := range message.Get("tool_calls").Items() {
		function := call.Get("function")
		arguments, quoted := function.Get("arguments").Text()
		if !quoted { // some servers give the object itself
			arguments = function.Get("arguments").String()
		}
		reply.Calls = append(reply.Calls, chat.Call{ID: call.Get("id").TextOrEmpty(), Name: function.Get("name").TextOrEmpty(), Arguments: arguments})
	}
	return reply
}

// messageText takes content that is a string or, from some servers, a list of parts.
func messageText(message value.Value) string {
	var text strings.Builder
	text.WriteString(message.Get("content").TextOrEmpty())
	for part := range message.Get("content").Items() {
		text.WriteString(part.Get("text").TextOrEmpty())
	}
	return text.String()
}
