package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A caller is a scripted model. It makes the native calls that it is given for
// each turn, ends when there are none, and keeps the requests.
type caller struct {
	calls    func(turn int) string
	requests []*scheduler.Request
}

func callsOnce(calls string) *caller {
	return &caller{calls: func(turn int) string { return map[int]string{0: calls}[turn] }}
}

func (c *caller) answer(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	c.requests = append(c.requests, r)
	answer := scheduler.Answer{Output: value.Text("done"), Raw: value.Text(r.String())}
	if calls := c.calls(r.Turn); calls != "" {
		answer.Calls = value.MustParse(calls)
	}
	return answer, nil
}

func logOf(r *scheduler.Request) value.Value { return r.Body.Get("context").Get("toolLog") }

func effectsOf(r *receipt.Receipt) string {
	var ids []string
	for _, e := range r.Effects {
		ids = append(ids, e.String())
	}
	return strings.Join(ids, " ")
}

func TestTheCallsOfATurnAreMadeInOrder(t *testing.T) {
	model, tools := callsOnce(`[
		{"id": "a", "tool": "send", "inputs": {"x": 1}},
		{"id": "b", "tool": "inc.v1", "inputs": {"value": 1}},
		{"id": "c", "tool": "look", "inputs": {"x": 3}}]`), seconds(nil)
	r, took := timedRun(t, `cells: [{id: ask, kind: agent, prompt: p, output: text, tools: [look, send, inc.v1]}]`, scheduler.Host{
		Model: model.answer,
		Tools: map[string]scheduler.Executor{"send": tools.answer, "look": answering(scheduler.Answer{}, errors.New("not there"))},
	})
	if got := effectsOf(r); got != "ask ask#call1 ask#call3 ask#turn1" || took != time.Second || r.Outcome != receipt.Complete {
		t.Fatalf("%v, after %s, in %v", r.Failure, got, took)
	}
	want := value.MustParse(`[
		{"id": "a", "turn": 0, "fn": "send", "inputs": {"x": 1}, "output": {"y": "ask"}},
		{"id": "b", "turn": 0, "fn": "inc.v1", "inputs": {"value": 1}, "output": {"value": 2}},
		{"id": "c", "turn": 0, "fn": "look", "inputs": {"x": 3}, "error": {"code": "TOOL_FAILED", "message": "not there"}}]`)
	if last := model.requests[1]; !logOf(last).Equal(want) || len(last.Replies) != 1 || last.Replies[0].TextOrEmpty() != "ask" {
		t.Errorf("the model is shown %s, and its replies %v", logOf(last), last.Replies)
	}
}

func TestOneBadCallStopsAllOfItsTurn(t *testing.T) {
	const good = `{"id": "a", "tool": "send", "inputs": {"x": 1}}`
	for calls, want := range map[string]string{
		good + `, {"id": "b", "tool": "look", "inputs": {"x": 1}}`: "ask ask#attempt1: EFFECT_UNPARSEABLE",
		good + `, {"id": "b", "tool": "send", "inputs": "x=1"}`:    "ask ask#attempt1: EFFECT_UNPARSEABLE",
		good + `, {"id": "b", "tool": "send", "inputs": {}}`:       "ask: EFFECT_FAILED",
		good + strings.Repeat(","+good, 128):                       "ask ask#attempt1: EFFECT_UNPARSEABLE",
	} {
		r, _ := timedRun(t, `cells: [{id: ask, kind: agent, prompt: p, output: text, tools: [send], retry: {attempts: 2}}]`,
			scheduler.Host{Model: callsOnce("[" + calls + "]").answer})
		if got := fmt.Sprint(effectsOf(r), ": ", r.Failure.Code); got != want {
			t.Errorf("%.120s: got %s, want %s", calls, got, want)
		}
	}
}

func TestALongLoopFitsItsViewAndSeldomChangesItsBeginning(t *testing.T) {
	const turns, view = 200, 16 << 10
	model := &caller{calls: func(turn int) string {
		if turn == turns-1 {
			return ""
		}
		return fmt.Sprintf(`[{"id": "a", "tool": "look", "inputs": {"x": %d}}, {"id": "b", "tool": "look", "inputs": {"x": 1}}]`, turn)
	}}
	// Every twentieth result is larger than the view, and all of them grow when they are escaped.
	look := func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		n, _ := r.Data.Get("x").Int()
		if n%20 == 0 {
			n = view
		}
		return scheduler.Answer{Output: value.Object().With("y", value.Text(strings.Repeat(`"é\`, int(n))))}, nil
	}
	r, _ := timedRun(t, fmt.Sprintf(`
budgets: {maxAgentCalls: %d, maxWork: 1e8}
cells: [{id: ask, kind: agent, prompt: p, output: text, tools: [look], budget: {maxTurns: %[1]d, maxContextBytes: %d}}]`, turns, view),
		scheduler.Host{Model: model.answer, Tools: map[string]scheduler.Executor{"look": look}})
	if r.Outcome != receipt.Complete || len(model.requests) != turns {
		t.Fatalf("%v, after %d turns", r.Failure, len(model.requests))
	}
	drops := 0
	for turn, request := range model.requests[1:] {
		before, now := model.requests[turn].Body.Get("context"), request.Body.Get("context")
		dropped, _ := now.Get("droppedTurns").Int()
		kept := request.Turn - int(dropped)
		switch {
		case now.Size() > view:
			t.Fatalf("turn %d has a view of %d bytes", request.Turn, now.Size())
		case logOf(request).Len() != 2*kept || len(request.Replies) != kept || slices.Min(slices.Collect(maps.Keys(request.Replies))) != int(dropped):
			t.Fatalf("turn %d keeps %d turns, but %d calls and the replies %v", request.Turn, kept, logOf(request).Len(), request.Replies)
		case request.Body.Get("tools").IsZero() != (request.Turn == turns-1):
			t.Fatalf("turn %d offers the tools %q", request.Turn, request.Body.Get("tools"))
		case !now.Get("droppedTurns").Equal(before.Get("droppedTurns")):
			drops++
		case !strings.HasPrefix(logOf(request).String(), strings.TrimSuffix(before.Get("toolLog").String(), "]")):
			t.Fatalf("turn %d changes what came before it", request.Turn)
		}
	}
	if drops == 0 || drops > turns/4 {
		t.Errorf("the log lost its beginning %d times in %d turns", drops, turns)
	}
}

func TestLargeInputsDoNotCrowdOutAResult(t *testing.T) {
	result := value.Object().With("y", value.Text(strings.Repeat("r", 150)))
	model := callsOnce(`[{"id": "a", "tool": "send", "inputs": {"x": "` + strings.Repeat("i", 5000) + `"}}]`)
	timedRun(t, `cells: [{id: ask, kind: agent, prompt: p, output: text, tools: [send], budget: {maxContextBytes: 1000}}]`,
		scheduler.Host{Model: model.answer, Tools: map[string]scheduler.Executor{"send": answering(scheduler.Answer{Output: result}, nil)}})
	entry := slices.Collect(logOf(model.requests[1]).Items())[0]
	if !entry.Get("output").Equal(result) || !strings.HasPrefix(entry.Get("inputs").Get("start").TextOrEmpty(), `{"x":"iii`) {
		t.Errorf("the model is shown %s", entry)
	}
}

func TestWhatIsRetriedAndWhatTheModelIsTold(t *testing.T) {
	for code, want := range map[organism.Code][]string{
		organism.ReplyRefused:      {""},
		organism.ProviderRejected:  {""},
		organism.ProviderError:     {"", "the last attempt got no answer: PROVIDER_ERROR"},
		organism.ReplyStopUnknown:  {"", "the last attempt got no answer: REPLY_STOP_UNKNOWN"},
		organism.ReplyTruncated:    {"", "the answer was cut off at the limit on its length; give a shorter one"},
		organism.EffectUnparseable: {"", "the provider's words"},
	} {
		var feedback []string
		failure := organism.Failf(code, "the provider's words")
		r, _ := timedRun(t, `cells: [{id: ask, kind: agent, prompt: p, output: text, retry: {attempts: 2}}]`, scheduler.Host{
			Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
				feedback = append(feedback, r.Body.Get("feedback").TextOrEmpty())
				return scheduler.Answer{Output: value.Text("half an ans"), Raw: value.Text("raw")}, failure
			},
		})
		if e := r.Effects[0]; !slices.Equal(feedback, want) || r.Failure.Failure != *failure || !e.Output.IsZero() || e.Raw.IsZero() {
			t.Errorf("%s: the feedback was %q in %s", code, feedback, r.Bytes())
		}
	}
}

func TestAModelGetsTheFilesThatItCanSee(t *testing.T) {
	store := new(scheduler.Memory)
	keep := func(name, mediaType string) organism.FileRef {
		file, err := scheduler.KeepFile(t.Context(), store, `C:\scans\`+name, mediaType, make([]byte, 800))
		if err != nil || file.Name != name {
			t.Fatal(file, err)
		}
		return file
	}
	image, document, hidden, fetched := keep("a.png", "image/png"), keep("b.pdf", "application/pdf"), keep("c.png", "image/png"), keep("d.txt", "text/plain")
	o, err := morphogen.Parse([]byte(fmt.Sprintf(`
cells:
  - id: ask
    kind: agent
    prompt: p
    output: text
    tools: [inc.v1, fetch]
    inputs: {shown: {type: file, many: true}, hidden: file}
    with: {shown: [{value: %s}, {value: %s}], hidden: {value: %s}}
    view: {inputs: [shown]}`, image.Value(), document.Value(), hidden.Value())),
		organism.Tool{Name: "fetch", Outputs: []organism.Port{{Name: "file", Type: organism.File}}})
	if err != nil {
		t.Fatal(err)
	}
	model := callsOnce(`[{"id": "a", "tool": "inc.v1", "inputs": {"value": 1}}, {"id": "b", "tool": "fetch", "inputs": {}}]`)
	mustRun(t, o, value.Value{}, scheduler.Host{Store: store, Model: model.answer, Tools: map[string]scheduler.Executor{
		"fetch": answering(scheduler.Answer{Output: value.Object().With("file", fetched.Value())}, nil),
	}})
	last := model.requests[1]
	if diff := cmp.Diff([]organism.FileRef{image, document}, last.Files) + cmp.Diff(map[int][]organism.FileRef{1: {fetched}}, last.LoggedFiles); diff != "" {
		t.Error(diff)
	}
	if data, err := last.Blobs.Blob(t.Context(), image.Digest); len(data) != 800 {
		t.Errorf("the executor reads %d bytes: %v", len(data), err)
	}
	bare := *last
	bare.Files, bare.LoggedFiles = nil, nil
	if got, want := last.LeastUsage().TokensIn-bare.LeastUsage().TokensIn, int64(5000+10_100+800); got != want {
		t.Errorf("the files count for %d tokens, want %d", got, want)
	}
}

func TestAToolIsRetriedAfterAPauseWithTheSameKey(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		patience   time.Duration
		want       string
	}{
		{"the tool's own attempts", "", time.Hour, "failed, after calls at [0s 250ms 750ms], in 750ms"},
		{"the cell's replace them", "retry: {attempts: 5}", time.Hour, "complete, after calls at [0s 250ms 750ms 1.75s], in 1.75s"},
		{"an interruption ends the pause", "", 300 * time.Millisecond, "waiting, after calls at [0s 250ms], in 300ms"},
	} {
		o := parse(t, `cells: [{id: t, kind: tool, tool: put, with: {x: {value: 1}}, `+c.keys+`}]`)
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.patience)
			defer cancel()
			var calls []time.Duration
			start, keys := time.Now(), map[string]bool{}
			r, err := scheduler.Run(ctx, o, value.Value{}, scheduler.Host{Tools: map[string]scheduler.Executor{
				"put": func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
					if calls, keys[r.IdempotencyKey] = append(calls, time.Since(start)), true; len(calls) < 4 {
						return scheduler.Answer{}, errors.New("busy")
					}
					return scheduler.Answer{Output: value.Object()}, nil
				},
			}})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprintf("%s, after calls at %v, in %v", r.Outcome, calls, time.Since(start)); got != c.want || len(keys) != 1 {
				t.Errorf("%s: %s, with %d keys", c.name, got, len(keys))
			}
		})
	}
}

func TestAWriteTakesNoRetry(t *testing.T) {
	_, ofCell := morphogen.Parse([]byte(`cells: [{id: t, kind: tool, tool: send, retry: {attempts: 2}}]`), testTools...)
	_, ofTool := morphogen.Parse([]byte(`cells: []`), organism.Tool{Name: "send", Attempts: 2})
	for _, err := range []error{ofCell, ofTool} {
		if err == nil || !strings.Contains(err.Error(), "send is a write") {
			t.Errorf("got %v", err)
		}
	}
}
