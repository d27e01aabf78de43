package outside

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

const mendPiKey = "set that provider's key, or run pi and use /login"

// A piSession speaks pi's RPC mode: a JSON object on each line, both ways.
type piSession struct {
	Pi
	dir      string
	child    *command.Child
	commands *json.Encoder
	lines    *bufio.Scanner

	started bool        // the extension has been heard from
	asked   string      // the id of its request to go on, until that is answered
	calls   []chat.Call // of the last message, with any of answerTool
}

type piCommand struct {
	Type    string `json:"type"`
	ID      string `json:"id,omitzero"`
	Message string `json:"message,omitzero"`
	Value   string `json:"value,omitzero"`
}

type piEvent struct {
	Type, ID, Method, Command, Error string
	Success, WillRetry               bool
	Message                          json.RawMessage
	Messages                         []struct{ ErrorMessage string }
}

type piMessage struct {
	Role, Provider, Model, StopReason, ErrorMessage string

	Content []struct {
		Type, Text, ID, Name string
		Arguments            json.RawMessage
	}
	Usage struct {
		Input, Output, CacheRead, CacheWrite int64
		Cost                                 struct{ Total float64 }
	}
}

func (s *piSession) begin(_ context.Context, b *brief) (move, error) {
	s.send(piCommand{Type: "prompt", Message: b.Prompt()})
	return s.await(b, value.List())
}

func (s *piSession) resume(_ context.Context, b *brief, results []chat.Result) (move, error) {
	var told []value.Value
	for _, call := range s.calls {
		result := chat.Result{Text: "This was not taken. Call it by itself, once you have seen the other results.", Failed: true}
		if call.Name != answerTool {
			result, results = results[0], results[1:]
		}
		told = append(told, value.Object().With("text", value.Text(result.Text)).With("failed", value.Bool(result.Failed)))
	}
	return s.await(b, value.List(told...))
}

func (s *piSession) managesContext() bool { return false } // our extension forbids pi to compact

func (s *piSession) close() {
	s.child.Close()
	_ = os.RemoveAll(s.dir) // at worst, a temporary folder stays
}

func (s *piSession) send(c piCommand) {
	_ = s.commands.Encode(c) // it fails only if pi has gone, and reading will tell why
}

// await lets pi make one request to its model, and more if pi tries that again.
func (s *piSession) await(b *brief, results value.Value) (m move, err error) {
	m.usage = &scheduler.Usage{Unknown: true}
	var failure *organism.Failure // of the last request, unless pi tries again
	for {
		if s.asked != "" && !results.IsZero() {
			s.send(piCommand{Type: "extension_ui_response", ID: s.asked, Value: results.String()})
			s.asked, results = "", value.Value{}
		}
		event, err := s.read()
		if err != nil && !s.started {
			m.usage = nil
		}
		switch {
		case err != nil:
			return m, err
		case event.Type == "extension_ui_request" && event.Method == "input":
			s.started, s.asked = true, event.ID
		case event.Type == "extension_error":
			return m, organism.Failf(organism.EffectFailed, "our extension failed in this version of pi: %s", event.Error)
		case event.Command == "prompt" && !event.Success: // it has no model, or no key
			cause, _, _ := strings.Cut(event.Error, "\n")
			return move{}, chat.Rejectf("pi cannot ask a model: %s; %s", strings.TrimSuffix(cause, "."), mendPiKey)

		case event.Type == "message_end":
			var message piMessage
			if json.Unmarshal(event.Message, &message) != nil || message.Role != "assistant" {
				continue
			}
			message.addUsage(m.usage)
			if message.StopReason != "error" {
				err := s.take(b, message, &m)
				return m, err
			}
			failure = modelFailure("pi", message.ErrorMessage, mendPiKey, s.Secrets)

		// pi 0.73 has neither willRetry nor agent_settled, so it never says that it will
		// not try again. It has made up its mind by the time that it answers another command.
		case event.Type == "agent_end":
			if failure == nil { // it gave up before it asked, as when it cannot fetch its key
				cause := "it gave no cause"
				for _, message := range event.Messages {
					cause = cmp.Or(message.ErrorMessage, cause)
				}
				failure = modelFailure("pi", cause, mendPiKey, s.Secrets)
			}
			if !event.WillRetry {
				s.send(piCommand{Type: "get_state"})
			}
		case event.Type == "auto_retry_start":
			failure, results = nil, value.List()
		case (event.Command == "get_state" || event.Type == "agent_settled") && failure != nil:
			return m, failure
		}
		if failure != nil && failure.Code == organism.ProviderRejected { // no further try of pi's would mend it
			if m.usage.Unknown {
				m.usage = nil
			}
			return m, failure
		}
	}
}

func (s *piSession) read() (event piEvent, err error) {
	for s.lines.Scan() {
		// An update repeats the whole message so far, and there is one for each token.
		if line := s.lines.Bytes(); !bytes.HasPrefix(line, []byte(`{"type":"message_update"`)) && json.Unmarshal(line, &event) == nil {
			return event, nil
		}
	}
	if !s.started {
		return event, cannotStart("pi ended before it began %s; see that it runs by itself, with this model", s.child.LastWords())
	}
	return event, organism.Failf(organism.EffectFailed, "pi ended in the middle of its work %s", s.child.LastWords())
}

// take makes a move of the model's message, less its reasoning.
func (s *piSession) take(b *brief, message piMessage, m *move) (err error) {
	s.calls = nil
	for _, part := range message.Content {
		switch part.Type {
		case "text":
			m.text += part.Text
		case "toolCall":
			s.calls = append(s.calls, chat.Call{ID: part.ID, Name: part.Name, Arguments: string(part.Arguments)})
		}
	}
	b.say(m.text)
	switch message.StopReason {
	case "toolUse":
	case "stop":
		// pi says so too of a stream that broke off, and completes the JSON of a call
		// in it. The only sign is that the usage, which comes last, is missing.
		if message.Usage.Output == 0 {
			return organism.Failf(organism.ProviderError,
				"the reply that pi got came with no usage, so it may have broken off; if this server never reports usage, ask it without --agent")
		}
	case "length":
		return organism.Failf(organism.ReplyTruncated, "the reply was cut off at the limit on tokens that pi has for %s", message.Model)
	default:
		return organism.Failf(organism.ReplyStopUnknown, "the reply stopped for the unknown reason %q", message.StopReason)
	}
	m.calls = slices.DeleteFunc(slices.Clone(s.calls), func(c chat.Call) bool { return c.Name == answerTool })
	if len(m.calls) == 0 && len(s.calls) > 0 {
		m.answer, err = answerIn(s.calls[len(s.calls)-1].Arguments)
	}
	return err
}

func (m piMessage) addUsage(sum *scheduler.Usage) {
	u := m.Usage
	sum.Model = m.Provider + "/" + m.Model
	sum.TokensIn += u.Input + u.CacheRead + u.CacheWrite // pi counts the three apart
	sum.TokensOut += u.Output
	sum.CacheRead += u.CacheRead
	sum.CacheWrite += u.CacheWrite
	sum.Cost += organism.Dollars(max(u.Cost.Total, 0))
	sum.Unknown = sum.Tokens() == 0
}
