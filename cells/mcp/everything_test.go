package mcp

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/npmtest"
)

const everything = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"

func TestEverythingOverStdio(t *testing.T) {
	t.Parallel()
	exerciseEverything(connect(t, fmt.Sprintf("command: [node, %q, stdio]", npmtest.Dir(t)+"/"+everything)))
}

func TestEverythingOverHTTP(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "node", "--import", "./loopback.js", everything, "streamableHttp")
	cmd.Dir = npmtest.Dir(t)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			exerciseEverything(connect(t, "url: "+lines.Text()))
			return
		}
	}
	t.Fatal("the server printed no URL")
}

func exerciseEverything(r *rig) {
	listed, err := r.server.sessions[0].listTools(r.Context())
	if err != nil || len(listed) < 10 || len(listed) != len(r.tools) {
		r.Errorf("%d of %d tools have a signature; %v", len(r.tools), len(listed), err)
	}
	for name, l := range listed {
		for _, port := range describe(l, r.server.policy(name)).Inputs {
			if port.Schema.IsZero() {
				r.Errorf("the input %s of %s lost its schema", port.Name, name)
			}
		}
	}
	wantAll(r.T, r.call("echo", "message: {value: héllo}"), `"text":"Echo: héllo"`)
	wantAll(r.T, r.call("get-sum", "a: {value: 2}, b: {value: 40}"), "is 42")
	wantAll(r.T, r.call("get-structured-content", "location: {value: Chicago}"), `"data":{"conditions":`, `},"humidity":`)
	wantAll(r.T, r.call("get-tiny-image", ""), `"file":{"digest":"blake3:`, `"mediaType":"image/png"`)
	wantAll(r.T, r.call("get-resource-reference", "resourceType: {value: Blob}"), `"file":{"digest":"blake3:`)
	wantAll(r.T, r.call("get-resource-reference", "resourceId: {value: -1}"), "TOOL_FAILED", "Invalid resourceId")
}
