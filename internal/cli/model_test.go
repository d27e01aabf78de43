package cli_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A rule scripts the loopback model. The first whose Match is in the request's
// body, and that is not used up, answers.
type rule struct {
	Match   string      `json:"match"`
	Once    bool        `json:"once"`
	Text    string      `json:"text"`
	JSON    value.Value `json:"json"`
	Tokens  []int       `json:"tokens"`
	Status  int         `json:"status"`
	EchoKey bool        `json:"echoKey"` // quote the request's key after the Text
	Calls   []struct {
		Tool   string      `json:"tool"` // the end of its name
		Inputs value.Value `json:"inputs"`
	} `json:"calls"`
}

func (r rule) reply(call modeltest.Call) modeltest.Reply {
	reply := modeltest.Reply{Text: r.Text + r.JSON.String()}
	if r.EchoKey {
		reply.Text += call.Header.Get("Authorization") + call.Header.Get("X-Api-Key")
	}
	if r.Status != 0 {
		return modeltest.Failure(r.Status, reply.Text)
	}
	if len(r.Tokens) == 2 {
		reply.Usage = &modeltest.Usage{In: r.Tokens[0], Out: r.Tokens[1]}
	}
	for _, c := range r.Calls {
		if i := slices.IndexFunc(call.Tools, func(name string) bool { return strings.HasSuffix(name, c.Tool) }); i >= 0 {
			reply.Calls = append(reply.Calls, modeltest.ToolCall{Name: call.Tools[i], Arguments: c.Inputs.String()})
		}
	}
	return reply
}

// stoppable lets a script stop a server before the test ends.
type stoppable struct {
	testing.TB
	stop func()
}

func (s *stoppable) Cleanup(stop func()) { s.stop = sync.OnceFunc(stop) }

// modelCommands returns two commands.
//
// model RULES: starts a loopback model at $URL, which writes each request to
// call-N.txt, headers first.
//
// offline: stops it, unsets the keys, and verifies every run in the store.
func modelCommands(t *testing.T) (model, offline func(*testscript.TestScript, bool, []string)) {
	var servers sync.Map
	model = func(ts *testscript.TestScript, _ bool, args []string) {
		doc, err := document.Read(ts.MkAbs(args[0]))
		ts.Check(err)
		rules, err := value.To[[]rule](doc.Root().Value)
		ts.Check(err)
		var mu sync.Mutex
		folder, tb := ts.Getenv("WORK"), &stoppable{TB: t}
		server := modeltest.Start(tb, func(call modeltest.Call) modeltest.Reply {
			mu.Lock()
			defer mu.Unlock()
			record := fmt.Appendf(nil, "%s %v\n%s\n", call.Path, call.Header, call.Body)
			if err := os.WriteFile(fmt.Sprintf("%s/call-%d.txt", folder, call.Index), record, 0o600); err != nil {
				t.Error(err)
			}
			i := slices.IndexFunc(rules, func(r rule) bool { return strings.Contains(call.Body, r.Match) })
			if i < 0 {
				return modeltest.Failure(400, "no rule matches")
			}
			reply := rules[i].reply(call)
			if rules[i].Once {
				rules = slices.Delete(rules, i, i+1)
			}
			return reply
		})
		servers.Store(ts, tb)
		ts.Defer(tb.stop)
		ts.Setenv("URL", server.URL)
	}
	offline = func(ts *testscript.TestScript, _ bool, _ []string) {
		server, _ := servers.Load(ts)
		if tb, ok := server.(*stoppable); ok {
			tb.stop()
		}
		for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OTHER_API_KEY"} {
			ts.Setenv(name, "")
		}
		ts.Check(ts.Exec("morphogen", "runs", "--json"))
		runs := value.MustParse(ts.ReadFile("stdout"))
		if runs.Len() == 0 {
			ts.Fatalf("there is no run to verify")
		}
		for run := range runs.Items() {
			ts.Check(ts.Exec("morphogen", "verify", run.Get("id").TextOrEmpty()))
		}
	}
	return model, offline
}
