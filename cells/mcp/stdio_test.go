package mcp

import (
	"context"
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestQuirksThatDoNoHarm(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"plain", "noisy", "paged", "talkative", "strict", "deaf"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			if got := connect(t, mockCommand(quirk)+", timeoutMs: 4000").call("reply", hello); got != `{"text":"hello"}` {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestEveryPageIsRead(t *testing.T) {
	if r := connect(t, mockCommand("paged")); len(r.tools) != 6 || r.host.Tools["s.second"] == nil {
		t.Errorf("got %v", r.host.Tools)
	}
}

func TestConnectingFails(t *testing.T) {
	for fields, want := range map[string]string{
		mockCommand("stillborn"):                            "MCP server s: it exited (exit status 3); on standard error: no such database",
		mockCommand("mute") + ", timeoutMs: 200":            "it was not ready in 200 ms; raise its timeoutMs",
		mockCommand("circular"):                             `the cursor "again" came twice`,
		mockCommand("plain") + ", tools: {ecko: {cost: 1}}": `the server has no tool "ecko"; did you mean "echo"?`,
		"command: [./absent]":                               "./absent",
		`command: [x], env: {A: "${NOT_SET_AT_ALL}"}`:       "morphogen.yaml:1:28: s.env.A: the environment variable NOT_SET_AT_ALL is not set",
		`url: "file:///${MINE}"`:                            "expected an http or https URL",
	} {
		_, err := mustConfigure(t, fields).Connect(t.Context())
		wantAll(t, fmt.Sprint(err), want)
	}
}

func TestCallsTimeOut(t *testing.T) {
	t.Parallel()
	for quirk, want := range map[string]string{"hanger": "raise its timeoutMs", "babbler": "on standard output: …"} {
		r := connect(t, mockCommand(quirk))
		r.server.callTimeout /= 300
		got := r.call("reply", hello)
		if wantAll(t, got, "TOOL_FAILED", "no answer came in 200 ms", want); len(got) > 1000 {
			t.Errorf("the message has %d bytes", len(got))
		}
	}
}

func TestCellTimeoutReplacesTheServers(t *testing.T) {
	r := connect(t, mockCommand("hanger"))
	r.server.callTimeout = 1
	result := r.run("{id: call, kind: tool, tool: s.env, budget: {maxEffectMs: 100}}")
	wantAll(t, result.Failure.Error(), "no answer came in 100 ms", "maxEffectMs")
}

func TestDeadServerFailsThisCallAndTheNext(t *testing.T) {
	r := connect(t, mockCommand("crasher"))
	for range 2 {
		wantAll(t, r.call("reply", hello), "TOOL_FAILED", "it exited (exit status 3)", "out of memory, with [secret]")
	}
}

func TestChildGetsOnlyTheSecretsThatItIsHanded(t *testing.T) {
	wantAll(t, connect(t, mockCommand("plain")).call("env", ""), `"handed [secret], kept "`)
}

func TestResults(t *testing.T) {
	r := connect(t, mockCommand("plain"))
	for result, want := range map[string]string{
		`{content: [{type: text, text: a}, {type: hologram}, {type: resource, resource: {uri: "x:1", text: b}},
			{type: resource_link, uri: "x:2"}]}`: `{"text":"a\nb\nx:2"}`,
		`{content: [], structuredContent: [1]}`:           `{"data":[1],"text":""}`,
		`{content: [{type: image, data: "*"}]}`:           "TOOL_FAILED: s.reply returned a file that is not in base64",
		`{content: [], isError: true}`:                    "TOOL_FAILED: s.reply reported an error, and gave no reason",
		`{resultType: input_required, inputRequests: {}}`: `TOOL_FAILED: s.reply did not finish, but answered "input_required"`,
		`7`: "TOOL_FAILED: s.reply returned a number in the place of a result",
	} {
		wantAll(t, r.call("reply", replyWith(result)), want)
	}
	wantAll(t, r.call("missing", ""), "TOOL_FAILED", "not here")
	wantAll(t, r.call("echo", "the_id: {value: -1}"), "TYPE_MISMATCH", `"data"`)
}

func TestFilesGoToTheStore(t *testing.T) {
	r := connect(t, mockCommand("plain"))
	r.host.Store = new(scheduler.Memory)
	outputs := value.MustParse(r.call("reply", replyWith(`{content: [{type: audio, mimeType: audio/wav, data: b25l},
		{type: resource, resource: {uri: "demo://docs/two.bin", blob: dHdv}}]}`)))
	if !outputs.Get("file").Equal(outputs.Get("files").Index(0)) {
		t.Errorf("file is not the first of files: %s", outputs)
	}
	for i, want := range []string{"audio audio/wav one", "two.bin application/octet-stream two"} {
		file, _ := organism.ReadFileRef(outputs.Get("files").Index(i))
		data, err := r.host.Store.Blob(t.Context(), file.Digest)
		if got := fmt.Sprintf("%s %s %s", file.Name, file.MediaType, data); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestLargeIntegersKeepTheirDigits(t *testing.T) {
	result := connect(t, mockCommand("plain")).run(`
		{id: a, kind: tool, tool: s.echo, with: {the_id: {value: 9007199254740993}}},
		{id: b, kind: tool, tool: s.echo, with: {the_id: a.the_id}}`)
	wantAll(t, result.Effects[1].Output.String(), `"data":{"the id":9007199254740993}`, `"the_id":9007199254740993`)
}

const outOfStock = "{isError: true, content: [{type: text, text: out of stock}]}"

func TestToolErrorStopsDependants(t *testing.T) {
	result := connect(t, mockCommand("plain")).run(`
		{id: a, kind: tool, tool: s.reply, with: {` + replyWith(outOfStock) + `}},
		{id: b, kind: tool, tool: s.env, after: [a]}`)
	if result.Failure.Error() != "TOOL_FAILED: out of stock" || len(result.Effects) != 1 {
		t.Errorf("got %s", result.Bytes())
	}
}

func TestToolErrorGoesBackToTheModel(t *testing.T) {
	r := connect(t, mockCommand("plain"))
	var shown string
	r.host.Model = func(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		if request.Turn == 0 {
			return scheduler.Answer{Calls: value.MustParse(`[{"id": "1", "tool": "s.reply", "inputs": {"result":
				{"isError": true, "content": [{"type": "text", "text": "out of stock"}]}}}]`)}, nil
		}
		shown = request.Body.String()
		return scheduler.Answer{Output: value.Text("sorry")}, nil
	}
	result := r.run("{id: shop, kind: agent, prompt: Buy it., tools: [s.reply], output: {kind: text}}")
	if result.Outcome != receipt.Complete {
		t.Fatalf("got %s", result.Bytes())
	}
	wantAll(t, shown, `"error":{"code":"TOOL_FAILED","message":"out of stock"}`)
}
