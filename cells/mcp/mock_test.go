package mcp

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// TestMain makes the test binary a server when its first argument is "mock".
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "mock" {
		mock(os.Args[2]).serve()
		return
	}
	os.Exit(m.Run())
}

// A mock is a server of the handshake era, named for its quirk. It writes its
// JSON by hand, so that nothing of the SDK is on both sides.
type mock string

// The tool "reply" returns its argument as the result of the call.
const mockTools = `[
	{"name": "reply", "inputSchema": {"type": "object", "properties": {"result": {}}}, "annotations": {"readOnlyHint": true}},
	{"name": "env", "inputSchema": {"type": "object"}},
	{"name": "missing"},
	{"name": "echo",
	 "inputSchema": {"type": "object", "properties": {"the id": {"type": "integer"}}},
	 "outputSchema": {"type": "object", "properties": {"the id": {"type": "integer", "minimum": 0}}}}]`

func (m mock) serve() {
	switch m {
	case "stillborn":
		die("no such database")
	case "sleeper":
		time.Sleep(time.Minute)
		return
	case "stubborn":
		child := exec.Command(os.Args[0], "mock", "sleeper") //nolint:noctx // it must outlive its parent
		if child.Start() != nil || os.WriteFile("pid", fmt.Append(nil, child.Process.Pid), 0o600) != nil {
			die("no child")
		}
		defer time.Sleep(time.Minute)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := value.MustParse(lines.Text())
		if m.misbehave(request.Get("method").TextOrEmpty()) {
			continue
		}
		if response := m.respond(request); response != "" {
			fmt.Println(response)
		}
	}
}

func (m mock) misbehave(method string) (ignore bool) {
	calling, probing := method == "tools/call", method == "server/discover"
	switch {
	case m == "noisy":
		fmt.Print("Mock server 1.0\n\n{\"level\":\"info\",\"id\":3}\n")
		fmt.Println(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"hm"}}`)
	case m == "babbler" && calling:
		for {
			fmt.Println("still here")
		}
	case m == "talkative" && calling:
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 1<<17))
	case m == "crasher" && calling:
		die(strings.Repeat("x", 1<<20) + " out of memory, with " + os.Getenv("HANDED"))
	case m == "strict" && probing:
		die("expected initialize")
	}
	return m == "mute" || m == "hanger" && calling || m == "deaf" && probing
}

func die(words string) {
	fmt.Fprintln(os.Stderr, words)
	os.Exit(3)
}

func (m mock) respond(request value.Value) string {
	id, params := request.Get("id"), request.Get("params")
	var result string
	switch method := request.Get("method").TextOrEmpty(); {
	case id.IsZero():
		return ""
	case method == "initialize":
		result = `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}`
	case method == "tools/list":
		result = m.page(params.Get("cursor").String())
	case method == "tools/call":
		result = mockCall(params.Get("name").TextOrEmpty(), params.Get("arguments"))
	}
	if result == "" {
		return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "error": {"code": -32601, "message": "not here"}}`, id)
	}
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`, id, strings.ReplaceAll(result, "\n", ""))
}

func (m mock) page(cursor string) string {
	switch {
	case m == "circular":
		return `{"tools": [], "nextCursor": "again"}`
	case m == "paged" && cursor == "":
		return `{"tools": [{"name": "first"}], "nextCursor": ""}`
	case m == "paged" && cursor == `""`:
		return `{"tools": [{"name": "second"}], "nextCursor": "3"}`
	}
	return `{"tools": ` + mockTools + `, "nextCursor": null}`
}

func mockCall(tool string, arguments value.Value) string {
	switch tool {
	case "echo":
		return fmt.Sprintf(`{"content": [], "structuredContent": %s}`, arguments)
	case "env":
		return fmt.Sprintf(`{"content": [{"type": "text", "text": "handed %s, kept %s"}]}`, os.Getenv("HANDED"), os.Getenv("OPENAI_API_KEY"))
	}
	return arguments.Get("result").String()
}
