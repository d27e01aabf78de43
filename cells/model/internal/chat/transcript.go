package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Transcript is a conversation for a program that talks to the model itself,
// and so can only be given text.
type Transcript struct {
	*Conversation
	names toolNames
}

// Transcribe lays a request out. The raw form of such a program's reply is its text.
func Transcribe(ctx context.Context, r *scheduler.Request, wanted contract.Contract) (Transcript, error) {
	names := nameTools(r.Cell.Model.Callees)
	conversation, err := compose(ctx, r, wanted, names, func(raw value.Value) Reply { return Reply{Text: raw.TextOrEmpty()} })
	if err != nil {
		return Transcript{}, err
	}
	for _, message := range conversation.Messages {
		for _, part := range message.Parts {
			if part.MediaType != "" {
				return Transcript{}, Rejectf("%s is %s, and an outside agent is given only text", part.Name, part.MediaType)
			}
		}
	}
	return Transcript{conversation, names}, nil
}

// Resolve returns calls as the scheduler takes them.
func (t Transcript) Resolve(calls []Call) (value.Value, error) { return t.names.resolve(calls) }

// Prompt tells the whole conversation so far to a program that has just started.
func (t Transcript) Prompt() string {
	var paragraphs []string
	for i, message := range t.Messages {
		if i == 1 {
			paragraphs = append(paragraphs, "You have begun this work already. Go on from where the record below ends.")
		}
		if message.Reply != nil && message.Reply.Text != "" {
			paragraphs = append(paragraphs, "You answered:\n"+message.Reply.Text)
		}
		for j, result := range message.Results {
			call := t.Messages[i-1].Reply.Calls[j]
			paragraphs = append(paragraphs, fmt.Sprintf("You called %s with %s\nIt gave (JSON data): %s", call.Name, call.Arguments, result.Text))
		}
		for _, part := range message.Parts {
			paragraphs = append(paragraphs, part.Text)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// LastResults returns the results of the latest turn, with whatever is said
// after them as the end of the last one.
func (t Transcript) LastResults() []Result {
	last := t.Messages[len(t.Messages)-1]
	results := slices.Clone(last.Results)
	for i := 0; len(results) > 0 && i < len(last.Parts); i++ {
		results[len(results)-1].Text += "\n\n" + last.Parts[i].Text
	}
	return results
}
