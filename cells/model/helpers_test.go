package model_test

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/anthropic"
	"github.com/morphogen-go/morphogen/cells/model/openai"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A wire is one way in which a client and a server talk.
type wire struct {
	name     string
	connect  func(model.Endpoint) model.Client
	streamed bool
}

var (
	openAIPlain       = wire{"openai", openai.New, false}
	openAIStreamed    = wire{"openai streamed", openai.New, true}
	anthropicPlain    = wire{"anthropic", anthropic.New, false}
	anthropicStreamed = wire{"anthropic streamed", anthropic.New, true}

	wires = []wire{openAIPlain, openAIStreamed, anthropicPlain, anthropicStreamed}
)

func (w wire) isOpenAI() bool { return strings.HasPrefix(w.name, "openai") }

func onEveryWire(t *testing.T, test func(*testing.T, wire)) {
	t.Helper()
	t.Parallel()
	for _, w := range wires {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

// A rig is a server, and a host whose model is a client of it.
type rig struct {
	*modeltest.Server
	tb       testing.TB
	wire     wire
	endpoint model.Endpoint
	host     scheduler.Host
}

func (w wire) replying(tb testing.TB, replies ...modeltest.Reply) *rig {
	return w.serving(tb, modeltest.InOrder(replies...))
}

func (w wire) serving(tb testing.TB, answer func(modeltest.Call) modeltest.Reply) *rig {
	server := modeltest.Start(tb, func(call modeltest.Call) modeltest.Reply {
		reply := answer(call)
		reply.Plain = reply.Plain || !w.streamed
		return reply
	})
	r := &rig{Server: server, tb: tb, wire: w}
	r.endpoint = model.Endpoint{Name: "main", Model: modeltest.Model, BaseURL: server.URL, APIKey: "test-key"}
	r.host = scheduler.Host{Store: new(scheduler.Memory), Tools: map[string]scheduler.Executor{lookUp.Name: lookUpStock}}
	if w.streamed {
		r.host.Stream = func(string, string) {}
	}
	return r
}

func (r *rig) client() model.Client { return r.wire.connect(r.endpoint) }

// ask runs one agent, which has the given keys.
func (r *rig) ask(keys string) *receipt.Receipt {
	r.tb.Helper()
	return r.run(agent(keys))
}

// run also requires the receipt to verify.
func (r *rig) run(manifest string) *receipt.Receipt {
	r.tb.Helper()
	host := r.host
	if host.Model == nil {
		host.Model = r.client().Execute
	}
	return runAndVerify(r.tb, manifest, host)
}

func runAndVerify(tb testing.TB, manifest string, host scheduler.Host) *receipt.Receipt {
	tb.Helper()
	run, err := morphogen.Run(tb.Context(), load(tb, manifest), value.Object(), host)
	if err != nil {
		tb.Fatal(err)
	}
	if result, err := morphogen.Verify(run.Bytes()); err != nil || !result.OK {
		tb.Fatalf("the receipt does not verify: %+v, %v", result, err)
	}
	return run
}

func agent(keys string) string {
	return "interface: {outputs: {out: ask.out}}\ncells:\n  - {id: ask, kind: agent, prompt: Do the job., " + keys + "}"
}

func load(tb testing.TB, manifest string) *organism.Organism {
	tb.Helper()
	o, err := morphogen.Parse([]byte(manifest), lookUp, snapshot)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

var (
	lookUp = organism.Tool{
		Name: "shop.stock", Description: "Counts an item.", Effect: organism.Read,
		Inputs:  []organism.Port{{Name: "item", Type: organism.Text}, {Name: "branch", Type: organism.JSON, Optional: true}},
		Outputs: []organism.Port{{Name: "found", Type: organism.JSON}},
	}
	snapshot = organism.Tool{Name: "snapshot", Effect: organism.Read, Outputs: []organism.Port{{Name: "picture", Type: organism.File}}}
)

// lookUpStock echoes its inputs.
func lookUpStock(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	if r.Data.Get("item").TextOrEmpty() == "unicorn" {
		return scheduler.Answer{}, organism.Failf(organism.ToolFailed, "no such item")
	}
	return scheduler.Answer{Output: value.Object().With("found", r.Data)}, nil
}

func says(text string) modeltest.Reply { return modeltest.Reply{Text: text} }

func looksUp(items ...string) (reply modeltest.Reply) {
	for _, item := range items {
		reply.Calls = append(reply.Calls, modeltest.ToolCall{Name: "shop_stock", Arguments: `{"item":"` + item + `"}`})
	}
	return reply
}

// events is a stream with the given data.
func events(data ...string) modeltest.Reply {
	return modeltest.Reply{
		Header: http.Header{"Content-Type": {"text/event-stream"}},
		Body:   "data: " + strings.Join(data, "\n\ndata: ") + "\n\n",
	}
}

func wantOutput(t *testing.T, run *receipt.Receipt, want string) {
	t.Helper()
	if got := run.Outputs.Get("out"); !got.Equal(value.MustParse(want)) {
		t.Errorf("the output is %s, want %s; failure: %+v", got, want, run.Failure)
	}
}

func wantFailure(t *testing.T, run *receipt.Receipt, code organism.Code, words ...string) {
	t.Helper()
	failure := cmp.Or(run.Failure, new(receipt.Failure))
	if failure.Code != code || run.Outputs.Len() > 0 {
		t.Errorf("got the failure %+v and the outputs %s, want %s and none", run.Failure, run.Outputs, code)
	}
	wantInOrder(t, failure.Message, words...)
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", words)
	}
	wantInOrder(t, err.Error(), words...)
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%q is missing or out of order in:\n%s", part, text)
			return
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// wantCalls returns the calls that the server got, which must be so many.
func (r *rig) wantCalls(n int) []modeltest.Call {
	r.tb.Helper()
	calls := r.Calls()
	if len(calls) != n {
		r.tb.Fatalf("the server got %d calls, want %d", len(calls), n)
	}
	return calls
}
