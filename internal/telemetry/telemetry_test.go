package telemetry_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/telemetry"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// setEnv replaces whatever the developer's own shell says about traces.
func setEnv(t *testing.T, pairs ...string) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OTEL_") || name == "TRACEPARENT" {
			t.Setenv(name, "")
		}
	}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		t.Setenv(name, text)
	}
}

func listen(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	setEnv(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	return server
}

type collector struct {
	mu    sync.Mutex
	spans []*tracepb.Span
}

func collect(t *testing.T) *collector {
	c := new(collector)
	listen(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request collectorpb.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &request); err != nil || strings.Contains(string(body), "CONFIDENTIAL") {
			t.Errorf("got %q, %v", body, err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.spans = append(c.spans, request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()...)
	})
	return c
}

// lines gives each span as the names that lead to it, and then its attributes.
func (c *collector) lines() string {
	var text strings.Builder
	routes := map[string]string{}
	for _, span := range c.spans {
		route := routes[string(span.GetParentSpanId())] + "/" + span.GetName()
		routes[string(span.GetSpanId())] = route
		text.WriteString(route + ":")
		for _, a := range span.GetAttributes() {
			if v := a.GetValue(); v.GetStringValue() != "" {
				fmt.Fprintf(&text, " %s=%s", a.GetKey(), v.GetStringValue())
			} else if v.GetIntValue() != 0 {
				fmt.Fprintf(&text, " %s=%d", a.GetKey(), v.GetIntValue())
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

func run(t *testing.T, manifest string, host scheduler.Host) (*receipt.Receipt, error) {
	t.Helper()
	o, err := morphogen.Parse([]byte(manifest), organism.Tool{Name: "look-up"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	finish, err := telemetry.Watch(ctx, o, &host)
	if err != nil {
		t.Fatal(err)
	}
	r, err := scheduler.Run(ctx, o, value.Value{}, host)
	if err != nil {
		t.Fatal(err)
	}
	cancel() // an interrupted run is exported too
	return r, finish(r)
}

const nested = `
name: demo
cells:
  - id: map
    kind: each
    over: item
    maxItems: 2
    with: {item: {value: [CONFIDENTIAL]}}
    manifest:
      interface: {inputs: {item: in.item}, outputs: {out: ask.out}}
      cells:
        - {id: in, kind: input, outputs: {item: text}}
        - {id: ask, kind: agent, prompt: CONFIDENTIAL, inputs: {item: text}, with: {item: in.item}, output: {kind: text}}
  - {id: fetch, kind: tool, tool: look-up, after: [map]}`

func TestSpans(t *testing.T) {
	c := collect(t)
	t.Setenv("TRACEPARENT", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	events := 0
	r, err := run(t, nested, scheduler.Host{
		Trace: func(scheduler.Event) { events++ },
		Model: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			usage := &scheduler.Usage{Model: "small-2027", TokensIn: 12, TokensOut: 5, CacheRead: 4}
			return scheduler.Answer{Output: value.Text("CONFIDENTIAL"), Executor: "openai/small", Usage: usage}, nil
		},
		Tools: map[string]scheduler.Executor{"look-up": func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{}, organism.Failf(organism.ToolFailed, "CONFIDENTIAL")
		}},
	})
	if err != nil || events == 0 {
		t.Fatalf("%v, after %d events", err, events)
	}
	want := strings.ReplaceAll(fmt.Sprintf(`~: gen_ai.operation.name=invoke_workflow gen_ai.workflow.name=demo morphogen.receipt.digest=%s morphogen.manifest.digest=%s morphogen.outcome=failed error.type=TOOL_FAILED
~/map: morphogen.cell.path=map morphogen.cell.kind=each morphogen.cell.status=committed
~/map/in: morphogen.cell.path=map/i0/in morphogen.cell.kind=input morphogen.cell.status=committed
~/map/invoke_agent ask: gen_ai.operation.name=invoke_agent gen_ai.agent.name=ask morphogen.cell.path=map/i0/ask morphogen.cell.kind=agent morphogen.cell.status=committed
~/fetch: morphogen.cell.path=fetch morphogen.cell.kind=tool morphogen.cell.status=failed error.type=TOOL_FAILED
~/map/invoke_agent ask/chat small: gen_ai.operation.name=chat gen_ai.request.model=small gen_ai.provider.name=openai morphogen.executor=openai/small gen_ai.response.model=small-2027 gen_ai.usage.input_tokens=12 gen_ai.usage.output_tokens=5 gen_ai.usage.cache_read.input_tokens=4
~/fetch/execute_tool look-up: gen_ai.operation.name=execute_tool gen_ai.tool.name=look-up error.type=TOOL_FAILED
`, r.Digest, r.ManifestDigest), "~", "/invoke_workflow demo")
	if got := c.lines(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	root := c.spans[0]
	if got := fmt.Sprintf("%x-%x", root.GetTraceId(), root.GetParentSpanId()); !strings.Contains(os.Getenv("TRACEPARENT"), got) {
		t.Errorf("the root is a child of %s", got)
	}
}

func constants(cells, maxSteps int) string {
	var list []string
	for i := range cells {
		list = append(list, fmt.Sprintf(`{"id": "c%d", "kind": "const", "outputs": {"v": {"type": "json", "value": 1}}}`, i))
	}
	return fmt.Sprintf(`{"budgets": {"maxSteps": %d, "maxWork": 1000000000}, "cells": [%s]}`, maxSteps, strings.Join(list, ","))
}

func TestStartingOverGivesEachCellOneSpan(t *testing.T) {
	c := collect(t)
	reports := 0
	r, err := run(t, constants(5, 3), scheduler.Host{Trace: func(e scheduler.Event) {
		if e.Path == "c0" && e.Status != "" {
			reports++
		}
	}})
	if err != nil || reports != 2 || r.Failure == nil {
		t.Fatalf("%v, after %d reports", err, reports)
	}
	if got := c.lines(); strings.Count(got, "path=c0 ") != 1 || !strings.Contains(got, "error.type=BUDGET_EXHAUSTED") {
		t.Errorf("got\n%s", got)
	}
}

func TestNoSpanOfALargeRunIsLost(t *testing.T) {
	const cells = 10_000 // about five times what the SDK queues
	c := collect(t)
	if _, err := run(t, constants(cells, cells), scheduler.Host{}); err != nil || len(c.spans) != cells+1 {
		t.Errorf("got %d spans, %v", len(c.spans), err)
	}
}

// The two waits overlap. The second collector is named once the first has been called.
func TestAbsentCollectorCostsOneWait(t *testing.T) {
	export := func(collector string) {
		start := time.Now()
		r, err := run(t, constants(5000, 5000), scheduler.Host{})
		if !strings.Contains(fmt.Sprint(err), "5001 of 5001 spans were not exported") || r.Outcome != receipt.Complete || time.Since(start) > 10*time.Second {
			t.Errorf("%s: %s after %v: %v", collector, r.Outcome, time.Since(start), err)
		}
	}
	called, tell := context.WithCancel(t.Context())
	listen(t, func(_ http.ResponseWriter, r *http.Request) {
		tell()
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	var other sync.WaitGroup
	defer other.Wait()
	defer tell()
	other.Go(func() {
		<-called.Done()
		listen(t, nil).Close()
		export("closed")
	})
	export("silent")
}

func TestEnabled(t *testing.T) {
	for env, want := range map[string]bool{
		"":                                     false,
		"OTEL_SERVICE_NAME=x":                  false,
		"OTEL_TRACES_EXPORTER=otlp":            true,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x":        true,
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=x": true,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x OTEL_SDK_DISABLED=TRUE":    false,
		"OTEL_EXPORTER_OTLP_ENDPOINT=x OTEL_TRACES_EXPORTER=none": false,
	} {
		if setEnv(t, strings.Fields(env)...); telemetry.Enabled() != want {
			t.Errorf("%s: want %v", env, want)
		}
	}
}

func TestOtherExportersAreRefused(t *testing.T) {
	for pair, want := range map[string]string{"OTEL_EXPORTER_OTLP_PROTOCOL=grpc": `over "grpc"`, "OTEL_TRACES_EXPORTER=zipkin": `to "zipkin"`} {
		setEnv(t, pair)
		if _, err := telemetry.Watch(t.Context(), nil, new(scheduler.Host)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", pair, err)
		}
	}
}
