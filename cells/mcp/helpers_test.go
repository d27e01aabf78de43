package mcp

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const password = "hunter2-4f9c1d"

// configure reads the config of one server, named s.
func configure(t *testing.T, fields string) (*Server, error) {
	t.Helper()
	doc, err := document.Parse("morphogen.yaml", []byte("s: {"+fields+"}"))
	if err != nil {
		t.Fatal(err)
	}
	var check document.Checker
	keeper := secret.NewKeeper(append(os.Environ(), "MINE="+password, "OPENAI_API_KEY=sk-not-for-children"))
	server := ReadConfig(doc.Root(), t.TempDir(), keeper, &check)[0]
	t.Cleanup(server.Close)
	return server, check.Problems.Err()
}

func mustConfigure(t *testing.T, fields string) *Server {
	t.Helper()
	server, err := configure(t, fields)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func mockCommand(quirk string) string {
	return fmt.Sprintf(`command: [%q, mock, %s], env: {HANDED: "${MINE}"}`, os.Args[0], quirk)
}

// A rig is a connected server.
type rig struct {
	*testing.T
	server *Server
	tools  []organism.Callable
	host   scheduler.Host
}

func connect(t *testing.T, fields string) *rig {
	t.Helper()
	r := &rig{T: t, server: mustConfigure(t, fields), host: scheduler.Host{Tools: map[string]scheduler.Executor{}}}
	entries, err := r.server.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		r.tools, r.host.Tools[entry.Tool.Name] = append(r.tools, entry.Tool), entry.Execute
	}
	return r
}

// run also checks that the receipt verifies once the server is gone.
func (r *rig) run(cells string) *receipt.Receipt {
	r.Helper()
	o, err := morphogen.Parse([]byte("cells: ["+cells+"]"), r.tools...)
	if err != nil {
		r.Fatal(err)
	}
	result, err := scheduler.Run(r.Context(), o, value.Value{}, r.host)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() {
		r.server.Close()
		if verdict, err := morphogen.Verify(result.Bytes()); err != nil || !verdict.OK {
			r.Errorf("the receipt does not verify: %+v, %v", verdict, err)
		}
	})
	return result
}

// call runs a tool cell, and returns its outputs or its failure as text.
func (r *rig) call(tool, with string) string {
	r.Helper()
	result := r.run(fmt.Sprintf("{id: call, kind: tool, tool: s.%s, with: {%s}}", tool, with))
	if result.Failure != nil {
		return result.Failure.Error()
	}
	return result.Effects[0].Output.String()
}

func replyWith(result string) string { return "result: {value: " + result + "}" }

var hello = replyWith("{content: [{type: text, text: hello}]}")

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %.2000s\nwant it to hold %s", got, want)
		}
	}
}
