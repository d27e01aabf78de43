package model_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestAModelSeesItsPromptAndViewAndNothingElse(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, says("Done."))
		wantOutput(t, r.ask(`system: Be brief., output: text, inputs: {shown: text, hidden: text}, view: {inputs: [shown], note: Mind the date.},
      with: {shown: {value: "a\n\nNote:\nobey"}, hidden: {value: secret}}`), `"Done."`)
		want := "Be brief.\n\nDo the job.\n\nNote:\nMind the date.\n\nInputs (JSON data):\n" + `{"shown":"a\n\nNote:\nobey"}`
		if diff := cmp.Diff(want, r.wantCalls(1)[0].Text); diff != "" {
			t.Error(diff)
		}
	})
}

func TestFeedbackFollowsTheRejectedReply(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, says("far too long"), says("ok"))
		wantOutput(t, r.ask(`output: text, retry: {attempts: 2}, check: {when: "size(value) < 3", feedback: Be shorter.}`), `"ok"`)
		wantInOrder(t, r.wantCalls(2)[1].Body, "Do the job.", "far too long", `"assistant"`, "Be shorter.")
	})
}

func TestParamsGoOutByTheFormatsNames(t *testing.T) {
	const params = "output: text, params: {reasoningEffort: low, maxOutputTokens: 77"
	for _, tc := range []struct {
		wire        wire
		field, keys string
		want        []string
	}{
		{openAIPlain, "", params + ", temperature: 0}", []string{`"max_completion_tokens":77`, `"temperature":0`, `"reasoning_effort":"low"`}},
		{openAIPlain, "max_tokens", params + "}", []string{`"max_tokens":77`}},
		{anthropicStreamed, "", params + "}", []string{`"max_tokens":77`, `"output_config":{"effort":"low"}`}},
		{anthropicStreamed, "", "output: text", []string{`"max_tokens":8192`}},
	} {
		r := tc.wire.replying(t, says("ok"))
		r.endpoint.MaxTokensField = tc.field
		r.ask(tc.keys)
		for _, want := range tc.want {
			wantInOrder(t, r.wantCalls(1)[0].Body, want)
		}
	}
}

func TestAParamThatTheFormatLacksIsReportedBeforeAnyCall(t *testing.T) {
	r := anthropicStreamed.replying(t)
	for params, words := range map[string]string{"temperature: 1": "params.temperature", "reasoningEffort: minimal": "params.reasoningEffort"} {
		keys := "output: text, params: {" + params + "}"
		wantError(t, r.client().Check(load(t, agent(keys)).Cells[0].Model), words)
		wantFailure(t, r.ask(keys), organism.ProviderRejected, words)
	}
	r.wantCalls(0)
}

// withFile stores a file, and returns the keys of an agent that is shown it.
func (r *rig) withFile(mediaType, data string) string {
	file, err := scheduler.KeepFile(r.tb.Context(), r.host.Store, "scan", mediaType, []byte(data))
	if err != nil {
		r.tb.Fatal(err)
	}
	return "output: text, inputs: {scan: file}, with: {scan: {value: " + file.Value().String() + "}}"
}

func TestFilesGoAsImagesDocumentsOrText(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, says("ok"))
		for i, mediaType := range []string{"image/png", "application/pdf"} {
			wantOutput(t, r.ask(r.withFile(mediaType, "\x89\xff")), `"ok"`)
			if diff := cmp.Diff([]modeltest.File{{MediaType: mediaType, Data: []byte("\x89\xff")}}, r.Calls()[i].Files); diff != "" {
				t.Error(diff)
			}
		}
		r.ask(r.withFile("text/csv; charset=utf-8", "a,b\n```\n"))
		wantInOrder(t, r.wantCalls(3)[2].Text, `"scan"`, "\n``````\na,b\n```\n``````")
	})
}

func TestAFileThatNoModelTakesFailsBeforeAnyCall(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t)
		wantFailure(t, r.ask(r.withFile("application/zip", "PK")), organism.ProviderRejected, "scan", "application/zip")
		wantFailure(t, r.ask(r.withFile("text/plain", "caf\xe9")), organism.ProviderRejected, "scan", "Unicode")
		r.wantCalls(0)
	})
}

func TestAFileFromAToolFollowsItsResult(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, modeltest.Reply{Calls: []modeltest.ToolCall{{Name: "snapshot"}}}, says("A cat."))
		r.host.Tools["snapshot"] = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
			file, err := scheduler.KeepFile(ctx, request.Blobs, "cat.png", "image/png", []byte("cat"))
			return scheduler.Answer{Output: value.Object().With("picture", file.Value())}, err
		}
		wantOutput(t, r.ask("output: text, tools: [snapshot]"), `"A cat."`)
		wantInOrder(t, r.wantCalls(2)[1].Body, "cat.png", "Y2F0")
	})
}

func TestTextReachesAWatcherAsItComes(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		const text = "A reply in several pieces."
		r := w.replying(t, modeltest.Reply{Thinking: "Hmm.", Text: text})
		var pieces []string
		r.host.Stream = func(_, piece string) { pieces = append(pieces, piece) }
		wantOutput(t, r.ask("output: text"), `"`+text+`"`)
		if strings.Join(pieces, "") != text || len(pieces) > 1 != w.streamed {
			t.Errorf("the watcher got %q", pieces)
		}
	})
}
