package model_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestARefusalEndsTheCellAndItsTokensCount(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, modeltest.Reply{Refusal: "I cannot help with that."})
		run := r.ask("output: json, retry: {attempts: 3}")
		wantFailure(t, run, organism.ReplyRefused, "I cannot help with that.")
		r.wantCalls(1)
		if effect := run.Effects[0]; effect.Usage.Tokens() != 15 || effect.Raw.IsZero() || effect.Executor != "main" {
			t.Errorf("the receipt has %+v", effect.Answer)
		}
	})
}

func TestAReplyThatIsCutOffIsNoAnswer(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		for _, reply := range []modeltest.Reply{says(`{"a": `), says(""), says(`{"a": 1}`), looksUp("kettle")} {
			reply.Stop = modeltest.Truncated
			run := w.replying(t, reply).ask("output: json, tools: [shop.stock], params: {maxOutputTokens: 50}")
			wantFailure(t, run, organism.ReplyTruncated, "50 tokens", "params.maxOutputTokens")
			if len(run.Effects) != 1 {
				t.Errorf("got %d effects, want only the model's", len(run.Effects))
			}
		}
	})
}

func TestEachStopReasonHasItsCode(t *testing.T) {
	for _, tc := range []struct {
		wire  wire
		stop  modeltest.Stop
		code  organism.Code
		words string
	}{
		{openAIPlain, "content_filter", organism.ReplyRefused, "content_filter"},
		{openAIPlain, "length", organism.ReplyTruncated, "the server's own limit"},
		{openAIPlain, "tool_calls", organism.EffectUnparseable, "no call"},
		{openAIStreamed, "tired", organism.ReplyStopUnknown, "tired"},
		{anthropicStreamed, "model_context_window_exceeded", organism.ReplyTruncated, "context window"},
		{anthropicStreamed, "pause_turn", organism.ReplyStopUnknown, "pause_turn"},
	} {
		wantFailure(t, tc.wire.replying(t, modeltest.Reply{Text: "Looks fine.", Stop: tc.stop}).ask("output: text"), tc.code, tc.words)
	}
}

func TestAFaultInsideASuccessIsAFailure(t *testing.T) {
	const reported = `{"type": "error", "error": {"message": "Overloaded"}}`
	onEveryWire(t, func(t *testing.T, w wire) {
		for _, tc := range []struct {
			reply modeltest.Reply
			words string
		}{
			{modeltest.Reply{Body: reported}, "Overloaded"},
			{events(reported), "Overloaded"},
			{modeltest.Reply{Body: "<html>"}, "no valid JSON"},
			{modeltest.Reply{Body: `{"content": "\ud83d"}`}, "no valid JSON"},
			{events("{\"content\": \"\xff\"}"), "no valid JSON"},
		} {
			wantFailure(t, w.replying(t, tc.reply).ask("output: text"), organism.ProviderError, tc.words)
		}
	})
}

func TestAStreamThatBreaksOffIsAFailure(t *testing.T) {
	for _, w := range []wire{openAIStreamed, anthropicStreamed} {
		run := w.replying(t, modeltest.Reply{Text: "So far.", BreakOff: true}).ask("output: text")
		wantFailure(t, run, organism.ProviderError, "ended before")
		wantInOrder(t, run.Effects[0].Raw.String(), "So far.")
		if usage := run.Effects[0].Usage; !usage.Unknown {
			t.Errorf("%s: the usage is %+v, want it unknown", w.name, usage)
		}
	}
}

func TestAReplyIsReadOnlyUpToItsCeiling(t *testing.T) {
	r := openAIPlain.replying(t, modeltest.Reply{Status: http.StatusOK, Body: strings.Repeat(" ", 64<<20+1)})
	wantFailure(t, r.ask("output: text"), organism.ProviderError, "64 MiB")
}

func TestUsageCountsCachedTokensOnce(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		run := w.replying(t, modeltest.Reply{Text: "ok", Usage: &modeltest.Usage{In: 100, Cached: 60, Out: 7}}).ask("output: text")
		if diff := cmp.Diff(&scheduler.Usage{Model: modeltest.Model, TokensIn: 100, CacheRead: 60, TokensOut: 7}, run.Effects[0].Usage); diff != "" {
			t.Error(diff)
		}
	})
}

func TestUnknownUsageIsChargedAsAnEstimate(t *testing.T) {
	const inEitherFormat = `{"choices": [{"finish_reason": "stop", "message": {"content": "ok"}}],
		"stop_reason": "end_turn", "content": [{"type": "text", "text": "ok"}]`
	onEveryWire(t, func(t *testing.T, w wire) {
		for _, reply := range []modeltest.Reply{
			{Body: inEitherFormat + "}"},
			{Body: inEitherFormat + `, "usage": null}`},
			{Text: "ok", Usage: new(modeltest.Usage)},
			{Text: "ok", Usage: &modeltest.Usage{In: 26}},
		} {
			r := w.replying(t, reply)
			r.host.Budgets = value.MustParse(`{"maxTokens": 1000}`)
			run := r.ask("output: text")
			wantOutput(t, run, `"ok"`)
			if usage := run.Effects[0].Usage; !usage.Unknown || usage.TokensIn == 0 || usage.TokensOut == 0 {
				t.Errorf("the usage is %+v, want a marked estimate", usage)
			}
			if limit := r.wantCalls(1)[0].MaxTokens; limit == 0 || limit >= 1000 {
				t.Errorf("the model was allowed %d tokens, want what the budget leaves", limit)
			}
		}
	})
}

func TestAModelWithoutAPriceIsNotCalledOnABudgetOfMoney(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t)
		r.host.Budgets = value.MustParse(`{"maxCostUsd": 1}`)
		wantFailure(t, r.ask("output: text"), organism.EffectUnbound, "no price")
		r.wantCalls(0)
	})
}
