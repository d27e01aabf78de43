package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A composer lays a request out as a conversation. What changes least comes
// first, and each turn only adds to the one before, so that a provider can cache it.
type composer struct {
	Conversation
	request *scheduler.Request
	names   toolNames
	read    func(raw value.Value) Reply
}

func compose(ctx context.Context, r *scheduler.Request, wanted contract.Contract, names toolNames, read func(value.Value) Reply) (*Conversation, error) {
	c := composer{request: r, names: names, read: read}
	c.System, c.Schema = r.Body.Get("system").TextOrEmpty(), wanted.Schema
	c.Params, c.Watched = r.Cell.Model.Params, r.Stream != nil
	for _, callee := range r.Cell.Model.Callees {
		c.Tools = append(c.Tools, Tool{names[callee.Name], callee.Description(), organism.OrderedSchema(callee.Schema())})
	}
	c.LastTurn = len(c.Tools) > 0 && r.Body.Get("tools").IsZero()

	view := r.Body.Get("context")
	c.Messages = []Message{{}}
	c.say(r.Body.Get("prompt").TextOrEmpty())
	c.say(wanted.Instruction)
	c.show(view)
	if err := c.attach(ctx, r.Files); err != nil {
		return nil, err
	}
	if err := c.recall(ctx, view); err != nil {
		return nil, err
	}
	if c.LastTurn {
		c.say("No more tools can be called. Give your final answer now.")
	}
	c.giveFeedback()
	return &c.Conversation, nil
}

// add continues the user's last message.
func (c *composer) add(part Part) {
	last := &c.Messages[len(c.Messages)-1]
	last.Parts = append(last.Parts, part)
}

func (c *composer) say(text string) {
	if strings.TrimSpace(text) != "" { // providers refuse a blank part
		c.add(Part{Text: text})
	}
}

// show gives data as canonical JSON. That is a single line, so nothing in it
// can pass for a heading or an instruction of ours.
func (c *composer) show(view value.Value) {
	if note := view.Get("note").TextOrEmpty(); note != "" {
		c.say("Note:\n" + note)
	}
	for _, section := range []struct{ key, heading string }{
		{"graph", "How the earlier cells are connected"}, {"cells", "Earlier cells"}, {"inputs", "Inputs"},
	} {
		data := view.Get(section.key)
		if data.Len() > 0 || section.key == "inputs" && len(c.Messages[0].Parts) == 0 {
			c.say(section.heading + " (JSON data):\n" + data.String())
		}
	}
}

// recall adds the turns in which the model called tools.
func (c *composer) recall(ctx context.Context, view value.Value) error {
	dropped, _ := view.Get("droppedTurns").Int()
	if dropped > 0 {
		c.say(fmt.Sprintf("[droppedTurns: %d. That many of your first turns, and their tool results, are no longer shown.]", dropped))
	}
	log := slices.Collect(view.Get("toolLog").Items())
	for turn, start := int(dropped), 0; start < len(log); turn++ {
		// An entry without a turn is an answer of the form {tool, inputs}, alone in its own.
		end := start + 1
		for native := log[start].Get("turn"); !native.IsZero() && end < len(log) && log[end].Get("turn").Equal(native); {
			end++
		}
		c.recallTurn(turn, log[start:end])
		for ; start < end; start++ {
			if err := c.attach(ctx, c.request.LoggedFiles[start]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *composer) recallTurn(turn int, entries []value.Value) {
	raw := c.request.Replies[turn]
	reply := c.read(raw)
	if len(reply.Calls) != len(entries) { // another executor answered that turn
		raw, reply = value.Value{}, Reply{}
		for i, entry := range entries {
			id := fmt.Sprintf("call_%d_%d", turn, i) // that executor's ids may not suit this provider
			reply.Calls = append(reply.Calls, Call{id, c.names[entry.Get("fn").TextOrEmpty()], entry.Get("inputs").String()})
		}
	}
	results := make([]Result, len(entries))
	for i, entry := range entries {
		results[i] = Result{ID: reply.Calls[i].ID, Text: entry.Get("output").String()}
		if failure := entry.Get("error"); !failure.IsZero() {
			results[i].Text, results[i].Failed = value.Object().With("error", failure).String(), true
		}
	}
	c.Messages = append(c.Messages, Message{Reply: &reply, Raw: raw}, Message{Results: results})
}

// giveFeedback shows only the text of the rejected reply: a call in it would
// have to be followed by a result, and has none.
func (c *composer) giveFeedback() {
	feedback, ok := c.request.Body.Get("feedback").Text()
	if !ok {
		return
	}
	if text := c.read(c.request.Replies[c.request.Turn]).Text; strings.TrimSpace(text) != "" {
		c.Messages = append(c.Messages, Message{Reply: &Reply{Text: text}}, Message{})
	}
	c.say("Your last attempt was not accepted. Try again. What was wrong: " + feedback)
}
