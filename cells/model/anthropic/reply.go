package anthropic

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// stops lacks pause_turn, which only the provider's own tools cause.
var stops = map[string]chat.Stop{
	"end_turn": chat.Finished, "stop_sequence": chat.Finished, "tool_use": chat.Calling, "refusal": chat.Refused,
	"max_tokens": chat.OutOfTokens, "model_context_window_exceeded": chat.OutOfContext,
}

func (*format) Assemble(stream *http.Response, show func(string)) (value.Value, error) {
	var message, blocks chat.Draft
	var err error
	events, done := ssestream.NewDecoder(stream), false
	for !done && err == nil && events.Next() {
		if len(bytes.TrimSpace(events.Event().Data)) == 0 {
			continue
		}
		var event value.Value
		event, err = chat.Parse(events.Event().Data)
		switch index, delta := event.Get("index"), event.Get("delta"); event.Get("type").TextOrEmpty() {
		case "message_start":
			start := event.Get("message") // whose count of the output is only a beginning
			message.Add(start.With("usage", start.Get("usage").With("output_tokens", value.Value{})))
		case "content_block_start":
			blocks.Add(value.List(keepInput(event.Get("content_block")).With("index", index)))
		case "content_block_delta":
			blocks.Add(value.List(delta.With("index", index)))
			if text := delta.Get("text").TextOrEmpty(); text != "" {
				show(text)
			}
		case "message_delta":
			message.Add(delta.With("usage", event.Get("usage")))
		case "message_stop":
			done = true
		case "error":
			message.Add(event)
		}
	}
	if !done {
		err = cmp.Or(err, events.Err(), chat.ErrBrokeOff)
	}
	var content []value.Value
	for block := range blocks.Value().Items() {
		content = append(content, finish(block))
	}
	return message.Value().With("content", value.List(content...)), err
}

// keepInput quotes the input with which a call starts, since a draft would drop its nulls.
func keepInput(block value.Value) value.Value {
	if input := block.Get("input"); !input.IsZero() {
		return block.With("input", value.Text(input.String()))
	}
	return block
}

// finish turns the pieces of a call's input into its value. If they are no JSON,
// they stay as they came.
func finish(block value.Value) value.Value {
	block = block.With("index", value.Value{})
	input, err := value.Parse([]byte(cmp.Or(block.Get("partial_json").TextOrEmpty(), block.Get("input").TextOrEmpty())))
	if err == nil {
		block = block.With("partial_json", value.Value{})
	}
	return block.With("input", input)
}

func (*format) Record(body value.Value) (value.Value, scheduler.Usage) {
	raw := value.Object().With("content", body.Get("content")).With("stop_reason", body.Get("stop_reason"))
	if details := body.Get("stop_details"); details.Len() > 0 {
		raw = raw.With("stop_details", details)
	}
	usage := body.Get("usage")
	uncached, _ := usage.Get("input_tokens").Int()
	read, _ := usage.Get("cache_read_input_tokens").Int()
	written, _ := usage.Get("cache_creation_input_tokens").Int()
	out, _ := usage.Get("output_tokens").Int()
	return raw, scheduler.Usage{TokensIn: uncached + read + written, TokensOut: out, CacheRead: read, CacheWrite: written}
}

func (*format) Read(raw value.Value) chat.Reply {
	reason, details := raw.Get("stop_reason").TextOrEmpty(), raw.Get("stop_details")
	reply := chat.Reply{Stop: stops[reason], Reason: reason, Refusal: cmp.Or(details.Get("explanation").TextOrEmpty(), details.Get("category").TextOrEmpty())}
	var text strings.Builder
	for block := range raw.Get("content").Items() {
		switch block.Get("type").TextOrEmpty() {
		case "text":
			text.WriteString(block.Get("text").TextOrEmpty())
		case "tool_use":
			arguments := cmp.Or(block.Get("partial_json").TextOrEmpty(), block.Get("input").String())
			reply.Calls = append(reply.Calls, chat.Call{ID: block.Get("id").TextOrEmpty(), Name: block.Get("name").TextOrEmpty(), Arguments: arguments})
		}
	}
	reply.Text = text.String()
	return reply
}
