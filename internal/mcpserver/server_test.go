package mcpserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/mcpserver"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	passOn = `
note: Passes a number on.
interface: {inputs: {n: in.n}, outputs: {same: in.n}}
cells: [{id: in, kind: input, outputs: {n: {type: json, schema: {$ref: "#/$defs/whole", $defs: {whole: {type: integer}}}}}}]`
	gated = `
interface: {inputs: {}, outputs: {verdict: approve.out}}
cells: [{id: approve, kind: gate, prompt: Well, output: {kind: choice, labels: [yes, no]}}]`
)

func tool(t *testing.T, manifest string, host scheduler.Host) mcpserver.Tool {
	t.Helper()
	o, err := morphogen.Parse([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	return mcpserver.Tool{Name: "it", Organism: o, Run: func(ctx context.Context, args value.Value) (*receipt.Receipt, error) {
		return morphogen.Run(ctx, o, args, host)
	}}
}

func serve(ctx context.Context, t *testing.T, tool mcpserver.Tool) (client *mcp.ClientSession, served <-chan error) {
	t.Helper()
	in, requests := io.Pipe()
	responses, out := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- mcpserver.Serve(ctx, "1", []mcpserver.Tool{tool}, in, out) }()
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, &mcp.IOTransport{Reader: responses, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client, done
}

func call(ctx context.Context, client *mcp.ClientSession, arguments string) string {
	result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "it", Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	text, _ := result.Content[0].(*mcp.TextContent)
	return fmt.Sprintf("error %v: %s", result.IsError, text.Text)
}

func TestCalls(t *testing.T) {
	for _, test := range []struct{ manifest, arguments, starts, holds string }{
		{passOn, `{"n": 9007199254740993}`, "error false: {", `"outputs":{"same":9007199254740993},"receiptDigest":"blake3:`},
		{passOn, `{"n": "one"}`, "error true: the run failed at in: TYPE_MISMATCH", `"receiptDigest":"blake3:`},
		{passOn, `{"m": 1}`, "error true", `no argument "m"`},
		{passOn, `{"n": 1, "n": 2}`, "error true: arguments", `"n"`},
		{passOn, `null`, "error true", "is missing"},
		{gated, `{}`, "error true: the run is waiting for a person at approve", `"receiptDigest":"blake3:`},
	} {
		client, served := serve(t.Context(), t, tool(t, test.manifest, scheduler.Host{}))
		if got := call(t.Context(), client, test.arguments); !strings.HasPrefix(got, test.starts) || !strings.Contains(got, test.holds) {
			t.Errorf("%s: got %s", test.arguments, got)
		}
		client.Close()
		if err := <-served; err != nil {
			t.Errorf("after the client left: %v", err)
		}
	}
}

func TestCallsRunAtOnceUntilCancelled(t *testing.T) {
	started, stopped := make(chan struct{}), make(chan struct{})
	serving, stopServing := context.WithCancel(t.Context())
	client, served := serve(serving, t, tool(t, gated, scheduler.Host{Gate: func(ctx context.Context, _ *scheduler.Request) (scheduler.Answer, error) {
		started <- struct{}{}
		<-ctx.Done()
		stopped <- struct{}{}
		return scheduler.Answer{}, ctx.Err()
	}}))
	first, cancelFirst := context.WithCancel(t.Context())
	for _, ctx := range []context.Context{first, t.Context()} {
		go call(ctx, client, "{}")
		<-started
	}
	cancelFirst()
	<-stopped
	stopServing()
	<-stopped
	if err := <-served; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSchemasThatTheSDKWouldRefuse(t *testing.T) {
	for _, schema := range []string{
		`{"type": "object", "x-mcp-header": "Region"}`,
		`{"type": "integer", "x-mcp-header": "no token"}`,
		`{"maximum": 1` + strings.Repeat("0", 400) + `}`,
	} {
		manifest := `{"interface": {"inputs": {"n": "in.n"}, "outputs": {"n": "in.n"}},
			"cells": [{"id": "in", "kind": "input", "outputs": {"n": {"type": "json", "optional": true, "schema": ` + schema + `}}}]}`
		client, _ := serve(t.Context(), t, tool(t, manifest, scheduler.Host{}))
		if got := call(t.Context(), client, `{}`); !strings.HasPrefix(got, "error false") {
			t.Errorf("%s: got %s", schema, got)
		}
	}
}
