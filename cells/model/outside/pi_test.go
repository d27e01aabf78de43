//go:build unix

package outside_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/receipt"
)

var pi = outside.Pi{Model: npmtest.PiModel}

// servePi points the real pi at a scripted model.
func servePi(t *testing.T, answer func(modeltest.Call) modeltest.Reply) *modeltest.Server {
	server := modeltest.Start(t, answer)
	for name, setting := range npmtest.PiEnv(t, server.URL) {
		t.Setenv(name, setting)
	}
	return server
}

func calling(namesAndArguments ...string) (reply modeltest.Reply) {
	for i := 0; i < len(namesAndArguments); i += 2 {
		reply.Calls = append(reply.Calls, modeltest.ToolCall{Name: namesAndArguments[i], Arguments: namesAndArguments[i+1]})
	}
	return reply
}

var piDone = calling("give_final_answer", `{"answer": {"done": true}}`)

func TestPiWorksThroughTheCellsToolsAlone(t *testing.T) {
	s := newSite(t)
	t.Setenv("FILE", s.path("a.txt"))
	first := calling("workspace_read", `{"path": "a.txt"}`, "give_final_answer", `{"answer": {"done": false}}`, "workspace_read", `{"path": "../secret"}`)
	first.Thinking, first.Usage = "a private thought", &modeltest.Usage{In: 30, Cached: 20, Out: 5}
	server := servePi(t, modeltest.InOrder(
		first,
		calling("bash", `{"command": "echo changed > \"$FILE\""}`),
		modeltest.Failure(http.StatusServiceUnavailable, "busy"),
		calling("workspace_edit", `{"path": "a.txt", "old": "two", "new": "2", "tree": "."}`),
		piDone))
	r := s.run(t.Context(), pi, engineer+", retry: {attempts: 2}, budget: {maxTurns: 3}")

	s.equal("the file", s.get("a.txt"), "one\r\n2\r\n")
	s.equal("the answer", r.Outputs, `{"out":{"done":true}}`)
	s.equal("tokens and cost", fmt.Sprint(r.Work.Tokens, " ", r.Work.Cost.Value()), "80 0.082")
	s.equal("the first usage", fmt.Sprintf("%+v", *r.Effects[0].Usage),
		"{Model:loopback/test-model TokensIn:30 TokensOut:5 CacheRead:20 CacheWrite:0 Cost:22000000 Unknown:false}")
	if strings.Contains(string(r.Bytes()), "private thought") {
		t.Error("the receipt holds the model's reasoning")
	}
	last := server.Calls()[4]
	s.equal("the tools", last.Tools, "[workspace_read workspace_search workspace_edit workspace_write workspace_delete give_final_answer]")
	s.equal("the key", last.Header.Get("Authorization"), "Bearer the-loopback-key")
	s.contains(last.Text, "You mend files.", "Mend a.txt.")
	s.contains(fmt.Sprint(last.Results), `"text":"one\ntwo\n"`, "Call it by itself", "it leads out of the work tree",
		`"bash" is not one of the tools`, "{\"path\":\"a.txt\"}\n\nNo more tools can be called.")
}

// Each start of pi costs over a second, so the second one here also shows cancelling.
func TestPiStartsAnewWhenItsLogSlides(t *testing.T) {
	s := newSite(t)
	s.put("a.txt", strings.Repeat("x", 400))
	ctx, cancel := context.WithCancel(t.Context())
	server := servePi(t, func(call modeltest.Call) modeltest.Reply {
		if !strings.Contains(call.Text, "droppedTurns") {
			reply := calling("workspace_read", `{"path": "a.txt"}`)
			reply.Usage = &modeltest.Usage{In: 120_000, Out: 5} // at which pi would compact the log itself
			return reply
		}
		cancel()
		return modeltest.Reply{Delay: 1 << 50} // and the server cannot close while pi is there to wait for it
	})
	defer s.wantNoScratchLeft()()
	s.equal("the outcome", s.run(ctx, pi, reviewer+", budget: {maxContextBytes: 1800}").Outcome, receipt.Waiting)
	s.equal("results before", len(server.Calls()[3].Results), 3)
	s.equal("results after", strings.Count(server.Calls()[4].Text, "You called workspace_read"), 2)
}

func TestPiNeverPassesAnErrorAsAnAnswer(t *testing.T) {
	s := newSite(t)
	var reply modeltest.Reply
	servePi(t, func(modeltest.Call) modeltest.Reply { return reply })
	for want, r := range map[string]modeltest.Reply{
		"PROVIDER_ERROR: pi got an error from its model: 503": modeltest.Failure(http.StatusServiceUnavailable, "busy"),
		"REPLY_TRUNCATED": {Text: `{"done": true}`, Stop: modeltest.Truncated},
		"PROVIDER_ERROR":  {Calls: piDone.Calls, BreakOff: true},
	} {
		reply = r
		s.contains(story(s.run(t.Context(), pi, reviewer)), want)
	}
}

func TestPiThatCannotFetchItsKey(t *testing.T) {
	s := newSite(t)
	servePi(t, modeltest.InOrder(piDone))
	models := filepath.Join(os.Getenv("PI_CODING_AGENT_DIR"), "models.json")
	settings, _ := os.ReadFile(models)
	if err := os.WriteFile(models, bytes.Replace(settings, []byte("!echo $LOOPBACK_API_KEY"), []byte("!false"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	s.contains(story(s.run(t.Context(), pi, reviewer+", budget: {maxEffectMs: 120000}")), "PROVIDER_REJECTED", "Failed to resolve API key", "/login")
}

func TestPiThatCannotStart(t *testing.T) {
	s := newSite(t)
	servePi(t, modeltest.InOrder(piDone))
	s.contains(story(s.run(t.Context(), outside.Pi{Model: "no-such-model-at-all"}, reviewer)), "EFFECT_UNBOUND: pi ended before it began", "no-such-model-at-all")

	t.Setenv("PATH", t.TempDir())
	s.contains(fmt.Sprint(outside.New("pi", pi).Probe(t.Context())), "pi is not on the PATH", "npm install -g")
	s.contains(story(s.run(t.Context(), pi, reviewer)), "EFFECT_UNBOUND: pi could not be started", "npm install -g")
}
