package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/organism/value"
)

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprintf(`url: "%s/?key=${MINE}", headers: {X-Key: "${MINE}"}`, server.URL)
}

// listenAsMock lets calls answer each call of a tool, or pass it on to a mock.
func listenAsMock(t *testing.T, calls func(http.ResponseWriter) (answered bool)) string {
	return listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, _ := value.Parse(body)
		method := request.Get("method").TextOrEmpty()
		agreed := r.Header.Get("Mcp-Protocol-Version") == "2025-06-18" && r.Header.Get("Mcp-Session-Id") == "one"
		if r.Header.Get("X-Key") != password || !agreed && method != "server/discover" && method != "initialize" {
			t.Errorf("%s %s has the headers %v", r.Method, method, r.Header)
		}
		if method == "initialize" {
			w.Header().Set("Mcp-Session-Id", "one")
		}
		w.Header().Set("Content-Type", "application/json")
		if method != "tools/call" || !calls(w) {
			fmt.Fprint(w, mock("paged").respond(request))
		}
	})
}

func TestBrokenCallIsNotSentAgain(t *testing.T) {
	for name, test := range map[string]struct {
		contentType, start string
		survives           bool
	}{
		"no reply":         {survives: true},
		"half a reply":     {"application/json", `{"jsonrpc"`, true},
		"stream":           {"text/event-stream", ": wait\n\n", true},
		"resumable stream": {"text/event-stream", "id: 1\nretry: 1\ndata:\n\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			r := connect(t, listenAsMock(t, func(w http.ResponseWriter) bool {
				if calls.Add(1) > 1 {
					return false
				}
				if test.start != "" {
					w.Header().Set("Content-Type", test.contentType)
					fmt.Fprint(w, test.start)
					_ = http.NewResponseController(w).Flush()
				}
				panic(http.ErrAbortHandler)
			}))
			if wantAll(t, r.call("reply", hello), "TOOL_FAILED"); calls.Load() != 1 {
				t.Errorf("the call was sent %d times", calls.Load())
			}
			if test.survives {
				wantAll(t, r.call("reply", hello), `{"text":"hello"}`)
			}
		})
	}
}

func TestRedirectToAnotherOriginIsRefused(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	fields := listen(t, http.RedirectHandler(other.URL+"/?key="+password, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := mustConfigure(t, fields).Connect(t.Context())
	wantAll(t, fmt.Sprint(err), "redirects to another origin", "key=[secret]")
}

func TestServerWithoutAHandshake(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "new"}, &sdk.ServerOptions{PageSize: 1})
	for _, name := range []string{"a", "echo"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object", "required": ["n"]}`)},
			func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{StructuredContent: r.Params.Arguments}, nil
			})
	}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	r := connect(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		if version := r.Header.Get("Mcp-Protocol-Version"); version != "2026-07-28" {
			t.Errorf("the version is %q", version)
		}
		handler.ServeHTTP(w, r)
	}))
	wantAll(t, r.call("echo", "n: {value: 9007199254740993}"), `"data":{"n":9007199254740993}`)
}
