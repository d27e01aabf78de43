package model_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestPropertiesGoOutInTheirWrittenOrder(t *testing.T) {
	const (
		inYAML = `output: {kind: json, schema: {properties: {summary: {type: string},
      evidence: {properties: {z: {type: string}, a: {type: string}}}, decision: {type: string}}}}`
		inJSON = `{"cells": [{"id": "ask", "kind": "agent", "prompt": "Do the job.", "output": {"kind": "json", "schema": {"properties": {
			"summary": {"type": "string"}, "evidence": {"properties": {"z": {"type": "string"}, "a": {"type": "string"}}}, "decision": {"type": "string"}}}}}]}`
		reordered = `output: {kind: json, schema: {properties: {summary: {type: string},
      evidence: {properties: {a: {type: string}, z: {type: string}}}, decision: {type: string}}}}`
	)
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, says("{}"))
		written := r.ask(inYAML)
		r.run(inJSON)
		r.run(written.Manifests.Get(written.ManifestDigest.String()).String()) // what a resumed run loads
		for _, call := range r.wantCalls(3) {
			wantInOrder(t, call.Body, `"summary":`, `"evidence":`, `"z":`, `"a":`, `"decision":`)
			wantNone(t, call.Body, "propertyOrder")
		}
		if r.ask(reordered).Effects[0].Request.Equal(written.Effects[0].Request) {
			t.Error("another order made the same request")
		}
	})
}

func TestAReducedSchemaGoesOutAndTheFullOneJudgesTheReply(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.serving(t, func(call modeltest.Call) modeltest.Reply {
			for _, keyword := range []string{`"minimum"`, `"maximum"`, `"maxLength"`} {
				if strings.Contains(call.Schema.String(), keyword) {
					return modeltest.Failure(http.StatusBadRequest, keyword+" is not supported")
				}
			}
			return says(`{"score": 9, "note": "fine"}`)
		})
		run := r.ask(`output: {kind: json, schema: {required: [score, note],
      properties: {score: {type: integer, minimum: 1, maximum: 5}, note: {type: string, maxLength: 40}}}}`)
		wantFailure(t, run, organism.EffectUnparseable, "score")
		wantInOrder(t, r.wantCalls(1)[0].Schema.Get("properties").Get("score").Get("description").TextOrEmpty(), `"maximum":5`)
	})
}

func TestASchemaThatCannotBeReducedIsReportedBeforeAnyCall(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		schema, why := `{properties: {children: {items: {$ref: "#"}}}}`, "recursion"
		if w.isOpenAI() {
			schema, why = strings.Repeat("{properties: {a: ", 11)+"{type: string}"+strings.Repeat("}}", 11), "11 levels"
		}
		keys := "output: {kind: json, schema: " + schema + "}"
		r := w.replying(t, says("{}"))
		wantError(t, r.client().Check(load(t, agent(keys)).Cells[0].Model), why)
		wantFailure(t, r.ask(keys), organism.ProviderRejected, why)
		r.wantCalls(0)

		r.endpoint.NoSchema = true
		wantOutput(t, r.ask(keys), "{}")
	})
}

func TestAContractIsStatedWhereItCannotBeEnforced(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		for _, tc := range []struct {
			noSchema                    bool
			output, reply, want, stated string
		}{
			{false, "json", `{"any": 1}`, `{"any": 1}`, "JSON object or list"},
			{false, "{kind: json, schema: {type: object}}", `{"any": 1}`, `{"any": 1}`, `{"type":"object"}`},
			{true, "{kind: choice, labels: [bug, idea]}", "bug\n", `"bug"`, `["bug","idea"]`},
		} {
			r := w.replying(t, says(tc.reply))
			r.endpoint.NoSchema = tc.noSchema
			wantOutput(t, r.ask("output: "+tc.output), tc.want)
			call := r.wantCalls(1)[0]
			wantInOrder(t, call.Text, tc.stated)
			wantNone(t, call.Body, "json_schema")
		}
	})
}

func TestAnAnswerIsReadFromTheReplysText(t *testing.T) {
	const (
		choice   = "{kind: choice, labels: [bug, '1']}"
		list     = "{kind: json, schema: {type: array, items: {type: integer}}}"
		optional = "{kind: json, schema: {properties: {a: {type: string}, b: {type: [string, 'null']}}}}"
	)
	onEveryWire(t, func(t *testing.T, w wire) {
		for name, tc := range map[string]struct{ output, reply, want string }{
			"a wrapped label":        {choice, `{"answer": "bug"}`, `"bug"`},
			"a bare label":           {choice, " bug\n", `"bug"`},
			"a label like a number":  {choice, "1", `"1"`},
			"a wrapped list":         {list, `{"answer": [1]}`, `[1]`},
			"a bare, large integer":  {list, `[9007199254740993]`, `[9007199254740993]`},
			"a null that is wanted":  {optional, `{"b": null}`, `{"b": null}`},
			"one fence":              {"json", "```json\n{\"a\": \"```\"}\n```\n", "{\"a\": \"```\"}"},
			"backticks in a string":  {"json", "{\"a\": \"```x```\"}", "{\"a\": \"```x```\"}"},
			"a decoy in thinking":    {"json", `<think>{"a": 0}</think> {"a": 1}`, `{"a": 1}`},
			"a tag in a string":      {"json", `{"a": "<think>x</think>"}`, `{"a": "<think>x</think>"}`},
			"a fence in text":        {"text", "<think>x</think>\n```\na\n```", "\"```\\na\\n```\""},
			"a pair and U+FFFD":      {"json", `["\ud83d\ude00", "\ufffd"]`, `["😀", "\ufffd"]`},
			"prose with two fences":  {"json", "Either\n```\n{}\n```\nor\n```\n[]\n```", ""},
			"two fences":             {"json", "```\n{}\n```\n```\n[]\n```", ""},
			"thinking that is open":  {"json", `<think>{"a": 0}`, ""},
			"a lone surrogate":       {"json", `["\ud83d"]`, ""},
			"a key that is repeated": {"json", `{"a": 1, "a": 2}`, ""},
			"nothing":                {"text", "", ""},
		} {
			t.Run(name, func(t *testing.T) {
				run := w.replying(t, says(tc.reply)).ask("output: " + tc.output)
				if tc.want == "" {
					wantFailure(t, run, organism.EffectUnparseable)
				} else {
					wantOutput(t, run, tc.want)
				}
				wantInOrder(t, run.Effects[0].Raw.String(), strings.Trim(value.Text(tc.reply).String(), `"`))
			})
		}
	})
}

func TestNullsThatStrictModeForcesAreRemoved(t *testing.T) {
	r := openAIPlain.replying(t, says(`{"a": null, "b": "x"}`))
	wantOutput(t, r.ask("output: {kind: json, schema: {properties: {a: {type: string}, b: {type: string}}}}"), `{"b": "x"}`)
	wantInOrder(t, r.wantCalls(1)[0].Body, `"strict":true`)
}
