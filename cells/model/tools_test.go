package model_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

const withStock = "output: text, tools: [shop.stock]"

func TestSeveralCallsInATurnGetTheirResultsAndErrors(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		calls := looksUp("kettle", "unicorn")
		calls.Calls[0].Arguments = `{"item": "kettle", "branch": 9007199254740993}`
		r := w.replying(t, calls, says("One kettle."))
		wantOutput(t, r.ask(withStock), `"One kettle."`)
		got := r.wantCalls(2)
		wantInOrder(t, got[0].Body, `"item":`, `"branch":`)
		wantInOrder(t, got[0].Body, "Counts an item.")
		want := []modeltest.ToolResult{
			{Tool: "shop_stock", Text: `{"found":{"branch":9007199254740993,"item":"kettle"}}`},
			{Tool: "shop_stock", Text: `{"error":{"code":"TOOL_FAILED","message":"no such item"}}`, IsError: true},
		}
		if diff := cmp.Diff(want, got[1].Results); diff != "" {
			t.Error(diff)
		}
	})
}

func TestEachTurnOnlyAddsToTheOneBefore(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		thoughtful := looksUp("kettle")
		thoughtful.Thinking = "First the kettle."
		r := w.replying(t, thoughtful, looksUp("cup"), says("Both."))
		r.ask(withStock)
		calls, before := r.wantCalls(3), ""
		for _, call := range calls {
			unmarked := strings.ReplaceAll(value.MustParse(call.Body).Get("messages").String(), `"cache_control":{"type":"ephemeral"},`, "")
			if !strings.HasPrefix(unmarked, before) {
				t.Errorf("the messages\n%s\ndo not begin with\n%s", unmarked, before)
			}
			before = strings.TrimSuffix(unmarked, "]")
		}
		wantInOrder(t, calls[2].Body, thoughtful.Thinking)
		wantInOrder(t, calls[2].Body, modeltest.Signature)
		if marks := strings.Count(calls[2].Body, "cache_control"); !w.isOpenAI() && marks != 3 {
			t.Errorf("got %d marks for the cache, want one after the prompt and after each result", marks)
		}
	})
}

func TestTheLastTurnOffersNoTools(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, looksUp("kettle"), says("One."))
		wantOutput(t, r.ask(withStock+", budget: {maxTurns: 2}"), `"One."`)
		calls := r.wantCalls(2)
		if !slices.Equal(calls[0].Tools, []string{"shop_stock"}) || calls[1].Tools != nil {
			t.Errorf("the turns offered %q and %q", calls[0].Tools, calls[1].Tools)
		}
		wantInOrder(t, calls[1].Text, "final answer")
	})
}

func TestALongLoopPassesOnWhatWasTrimmedAndDropped(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		long := looksUp(strings.Repeat("x", 400))
		r := w.replying(t, long, long, long, long, says("Enough."))
		wantOutput(t, r.ask(withStock+", budget: {maxContextBytes: 1000}"), `"Enough."`)
		last := r.wantCalls(5)[4]
		wantInOrder(t, last.Text, "droppedTurns")
		wantInOrder(t, last.Results[len(last.Results)-1].Text, `"trimmed":true`)
	})
}

func TestTurnsOfAnotherExecutorAreRebuiltFromTheLog(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		otherFormat := openAIPlain
		if w.isOpenAI() {
			otherFormat = anthropicStreamed
		}
		scripted := func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: value.MustParse(`{"tool": "shop.stock", "inputs": {"item": "pot"}}`)}, nil
		}
		r := w.replying(t, says("Three."))
		byTurn := []scheduler.Executor{scripted, otherFormat.replying(t, looksUp("kettle", "cup")).client().Execute, r.client().Execute}
		r.host.Model = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
			return byTurn[request.Turn](ctx, request)
		}
		wantOutput(t, r.ask(withStock), `"Three."`)
		wantInOrder(t, r.wantCalls(1)[0].Body, "pot", "found", "kettle", "cup", "found", "kettle", "found", "cup")
	})
}

func TestHalfWrittenArgumentsRunNoTool(t *testing.T) {
	for _, w := range []wire{openAIPlain, openAIStreamed, anthropicStreamed} {
		half := looksUp("kettle", "cup")
		half.Calls[1].Arguments = `{"item": "c`
		run := w.replying(t, half).ask(withStock)
		wantFailure(t, run, organism.EffectUnparseable, "shop_stock")
		if len(run.Effects) != 1 {
			t.Errorf("%s: got %d effects, want only the model's", w.name, len(run.Effects))
		}
		wantOutput(t, w.replying(t, half, says("Sorry.")).ask(withStock+", retry: {attempts: 2}"), `"Sorry."`)
	}
}

func TestStreamedCallsThatShareAnIndexOrLackAnIDStayApart(t *testing.T) {
	for _, keys := range [][2]string{{`"index": 0, "id": "a"`, `"index": 0, "id": "b"`}, {`"id": ""`, `"id": ""`}} {
		chunk := func(keys string) string {
			return `{"choices": [{"delta": {"role": "assistant", "tool_calls": [{` + keys + `, "function": {"name": "shop_stock", "arguments": "{\"item\": \"cup\"}"}}]}}]}`
		}
		r := openAIStreamed.replying(t, events(chunk(keys[0]), chunk(keys[1]), `{"choices": [{"finish_reason": "stop"}]}`), says("Two."))
		wantOutput(t, r.ask(withStock), `"Two."`)
		if results := r.wantCalls(2)[1].Results; len(results) != 2 {
			t.Errorf("got the results %v, want two", results)
		}
	}
}

func TestAReceiptIsTheSameWhetherOrNotRepliesStreamed(t *testing.T) {
	calls := looksUp("kettle")
	calls.Thinking, calls.Text, calls.Calls[0].Arguments = "Let me think.", "Let me look.", `{"item": "kettle", "branch": null}`
	for _, pair := range [][2]wire{{openAIPlain, openAIStreamed}, {anthropicPlain, anthropicStreamed}} {
		plain, streamed := pair[0].replying(t, calls, says("One.")).ask(withStock), pair[1].replying(t, calls, says("One.")).ask(withStock)
		if diff := cmp.Diff(string(plain.Bytes()), string(streamed.Bytes())); diff != "" {
			t.Error(diff)
		}
	}
}
