package mcpserver_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/organism/value"
)

func output(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return stdout
}

func TestOfficialTypeScriptClient(t *testing.T) {
	client, dir := filepath.Join(npmtest.Dir(t), "client.js"), t.TempDir()
	binary := filepath.Join(t.TempDir(), "morphogen.exe") // Windows needs the ending, and no other system minds
	output(t, ".", "go", "build", "-o", binary, "../../cmd/morphogen")
	for name, manifest := range map[string]string{"pass-on": passOn, "gated": gated} {
		if err := os.WriteFile(filepath.Join(dir, name+".morphogen.yaml"), []byte(manifest), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	const calls = `[{"name": "pass-on", "arguments": {"n": 7}}, {"name": "pass-on", "arguments": {"m": 7}}, {"name": "gated"}]`
	seen, err := value.Parse(output(t, dir, "node", client, calls, binary, "mcp", "."))
	if err != nil {
		t.Fatal(err)
	}
	results := seen.Get("results")
	for want, got := range map[string]value.Value{
		`"description":"Passes a number on."`:       seen.Get("tools").Index(1),
		`"required":["n"]`:                          seen.Get("tools").Index(1).Get("inputSchema"),
		`"outcome":"complete","outputs":{"same":7}`: results.Index(0).Get("structuredContent"),
		`"isError":true`:                            results.Index(1),
		`"outcome":"waiting"`:                       results.Index(2).Get("structuredContent"),
	} {
		if !strings.Contains(got.String(), want) {
			t.Errorf("got %s, want it to hold %s", got, want)
		}
	}

	digest := results.Index(0).Get("structuredContent").Get("receiptDigest").TextOrEmpty()
	if verdict := output(t, dir, binary, "verify", digest); !strings.Contains(string(verdict), `"ok":true`) {
		t.Errorf("the stored receipt gives %s", verdict)
	}
}
