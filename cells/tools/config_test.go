//go:build unix

package tools_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func configured(t *testing.T, environ ...string) map[string]tools.Entry {
	t.Helper()
	dir, doc := unpack(t, "config.txtar")
	k := secret.NewKeeper(append(environ, "PATH="+os.Getenv("PATH"), "CRM=crm-12345678", "OPENAI_API_KEY=sk-12345678"))
	var check document.Checker
	entries := tools.ReadConfig(doc.Root(), dir, k, &check)
	must(t, check.Problems.Err())
	return index(entries)
}

type calls []struct{ tool, inputs, want string }

func (cases calls) run(t *testing.T, byName map[string]tools.Entry) {
	t.Helper()
	for _, c := range cases {
		if got := call(t, byName[c.tool], c.inputs); got != c.want {
			t.Errorf("%s of %s\n got %s\nwant %s", c.tool, c.inputs, got, c.want)
		}
	}
}

func TestCommandTools(t *testing.T) {
	calls{
		{"args", `{"a":"$(exit 1); {{b}} ${CRM}","b":[1]}`, `{"text":"<$(exit 1); {{b}} ${CRM}><--b=[1]><{{a}}><{{.Go}}>"}`},
		{"args", `{"a":""}`, `{"text":"<><{{a}}><{{.Go}}>"}`},
		{"args", `{"a":"-rf"}`, `the input a makes an argument start with "-", like an option; to allow that, put "--" before it in the tool's command`},
		{"args", `{"a":"\u0000"}`, "the input a holds a NUL, which no argument can"},
		{"operand", `{"a":"-rf"}`, `{"text":"-rf"}`},
		{"upper", `{"a":"abc"}`, `{"text":"ABC"}`},
		{"bytes", `{"a":` + organism.FileRef{}.Value().String() + `}`, `{"text":"the bytes"}`},
		{"environment", `{}`, `{"text":"[secret]||"}`},
		{"unset", `{}`, "the environment variable ABSENT is not set"},
	}.run(t, configured(t))
}

func TestProbes(t *testing.T) {
	byName := configured(t, "BASE=example.com")
	for name, want := range map[string]string{
		"args": "<nil>", "upper": "<nil>",
		"unset":     "the environment variable ABSENT is not set",
		"no-path":   "the program no-such-program is not on the PATH",
		"no-script": "the program ./absent is not there, or may not be run",
		"slow":      "the URL does not start with http:// or https:// and a host",
	} {
		if got := fmt.Sprint(byName[name].Probe()); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestHTTPTools(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect left the origin") })
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/json", http.StatusFound)
		case "/away":
			http.Redirect(w, r, elsewhere, http.StatusFound)
		case "/json":
			fmt.Fprint(w, `{"id":9007199254740993,"more":1}`)
		case "/broken":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"a":1,"a":2}`)
		case "/denied":
			http.Error(w, r.Header.Get("Authorization")+strings.Repeat("x", 900), http.StatusUnauthorized)
		case "/huge":
			fmt.Fprint(w, strings.Repeat("x", value.MaxSize+1))
		case "/slow":
			<-r.Context().Done()
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", r.Header.Get("Idempotency-Key"), " ", string(body))
		}
	})
	calls{
		{"get", `{"a":"moved"}`, `{"body":{"id":9007199254740993,"more":1},"status":200}`},
		{"get", `{"a":"@x/y?z#${CRM}"}`, `{"body":"GET /@x%2Fy%3Fz%23$%7BCRM%7D once ","status":200}`},
		{"get", `{"a":"x/../y"}`, `the input a goes in the path of a URL, so it cannot be empty, "." or ".."`},
		{"get", `{"a":"away"}`, "the request failed: the server redirects to another origin; if you trust that, give its address instead"},
		{"get", `{"a":"broken"}`, `the response is not valid JSON: the key "a" is repeated; keep one (at byte 7)`},
		{"get", `{"a":"denied"}`, "TOOL_FAILED: the server answered 401 Unauthorized: Bearer [secret]" + strings.Repeat("x", 785) + "…"},
		{"get", `{"a":"huge"}`, "BUDGET_EXHAUSTED: the response is over the ceiling of 16 MiB a value"},
		{"field", `{}`, `{"id":9007199254740993}`},
		{"post", `{"a":"/&=","n":7}`, `{"body":"POST /%C3%A9/%2F&=?a=%2F%26%3D&n=7&v=2 once {\"all\":[7,\"n is 7\"],\"fixed\":true}"}`},
		{"post", `{"a":"x"}`, `{"body":"POST /%C3%A9/x?a=x&v=2 once {\"all\":[],\"fixed\":true}"}`},
		{"put", `{"a":"moved"}`, "the request failed: the server's redirect would turn the PUT into a GET; correct the address"},
		{"slow", `{}`, "BUDGET_EXHAUSTED: the server gave no answer in 0.05 s, and its work may be partly done; " +
			"allow it more with the cell's budget.maxEffectMs, or timeoutMs in morphogen.yaml"},
	}.run(t, configured(t, "BASE="+base))
}

func TestWriteIsNotResentWhenAConnectionBreaks(t *testing.T) {
	var received atomic.Int32
	put := configured(t, "BASE="+serve(t, func(http.ResponseWriter, *http.Request) {
		if received.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	}))["put"]
	call(t, put, `{"a":"first"}`)
	if got := call(t, put, `{"a":"second"}`); received.Load() != 2 {
		t.Errorf("two calls made %d requests, and gave %s", received.Load(), got)
	}
}

func TestConfigProblems(t *testing.T) {
	dir, doc := unpack(t, "bad-config.txtar")
	var check document.Checker
	tools.ReadConfig(doc.Root(), dir, secret.NewKeeper(nil), &check)
	compareProblems(t, dir, check.Problems.Err())
}
