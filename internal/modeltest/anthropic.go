package modeltest

import "github.com/morphogen-go/morphogen/organism/value"

type anthropic struct{}

var anthropicStops = stopReasons{finished: "end_turn", calling: "tool_use", refused: "refusal", truncated: "max_tokens"}

// A block is one of a message's content: whole, and as a stream starts and continues it.
type block struct {
	whole, start value.Value
	deltas       []value.Value
}

func (f anthropic) body(call Call, reply Reply) value.Value {
	message := f.start(call, reply)
	for name, member := range f.stop(reply).Members() {
		message = message.With(name, member)
	}
	for _, b := range f.blocks(call, reply) {
		message = message.With("content", message.Get("content").Append(b.whole))
	}
	return message.With("usage", message.Get("usage").With("output_tokens", value.Int(reply.usage().Out)))
}

func (f anthropic) events(call Call, reply Reply) (events []event) {
	send := func(name, template string, args ...any) {
		events = append(events, event{name, object(template, args...).With("type", value.Text(name)).String()})
	}
	send("message_start", `{"message": %s}`, f.start(call, reply))
	send("ping", `{}`)
	for i, b := range f.blocks(call, reply) {
		send("content_block_start", `{"index": %d, "content_block": %s}`, i, b.start)
		for _, delta := range b.deltas {
			send("content_block_delta", `{"index": %d, "delta": %s}`, i, delta)
		}
		send("content_block_stop", `{"index": %d}`, i)
	}
	if !reply.BreakOff {
		send("message_delta", `{"delta": %s, "usage": {"output_tokens": %d}}`, f.stop(reply), reply.usage().Out)
		send("message_stop", `{}`)
	}
	return events
}

func (anthropic) start(call Call, reply Reply) value.Value {
	u := reply.usage()
	return object(`{"id": "msg_%d", "type": "message", "role": "assistant", "model": %s, "content": [], "stop_reason": null,
		"usage": {"input_tokens": %d, "cache_read_input_tokens": %d, "cache_creation_input_tokens": 0, "output_tokens": %d}}`,
		call.Index, value.Text(call.Model), u.In-u.Cached, u.Cached, min(u.Out, 1))
}

func (anthropic) stop(reply Reply) value.Value {
	details := value.Null()
	if reply.Refusal != "" {
		details = object(`{"type": "refusal", "explanation": %s}`, value.Text(reply.Refusal))
	}
	return object(`{"stop_reason": %s, "stop_sequence": null, "stop_details": %s}`, reply.stopReason(anthropicStops), details)
}

func (anthropic) blocks(call Call, reply Reply) (blocks []block) {
	deltas := func(kind, key, text string) (all []value.Value) {
		for _, piece := range pieces(text) {
			all = append(all, object(`{"type": %q, %q: %s}`, kind, key, piece))
		}
		return all
	}
	if reply.Thinking != "" {
		const thinking = `{"type": "thinking", "thinking": %s, "signature": %q}`
		blocks = append(blocks, block{
			object(thinking, value.Text(reply.Thinking), Signature), object(thinking, `""`, ""),
			append(deltas("thinking_delta", "thinking", reply.Thinking), deltas("signature_delta", "signature", Signature)...),
		})
	}
	if reply.Text != "" {
		start := object(`{"type": "text", "text": ""}`)
		blocks = append(blocks, block{start.With("text", value.Text(reply.Text)), start, deltas("text_delta", "text", reply.Text)})
	}
	for i, tool := range reply.Calls {
		start := object(`{"type": "tool_use", "id": %s, "name": %s, "input": {}}`, callID(call, i), value.Text(tool.Name))
		input, _ := value.Parse([]byte(tool.Arguments)) // only a stream can carry half of one
		blocks = append(blocks, block{start.With("input", input), start, deltas("input_json_delta", "partial_json", tool.Arguments)})
	}
	return blocks
}
