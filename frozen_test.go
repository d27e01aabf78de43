package morphogen_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
)

func frozenReceipts(tb testing.TB) map[string][]byte {
	tb.Helper()
	receipts := map[string][]byte{}
	paths, _ := filepath.Glob("testdata/frozen/*.receipt.json")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		receipts[path] = text
	}
	if len(receipts) == 0 {
		tb.Fatal("no receipts")
	}
	return receipts
}

// No flag rewrites these: if one stops verifying, so have users' receipts.
func TestFrozenReceiptsVerify(t *testing.T) {
	for path, text := range frozenReceipts(t) {
		if result, err := morphogen.Verify(text); err != nil || !result.OK {
			t.Errorf("%s: %v %v", path, err, result.Divergence)
		}
	}
}

func FuzzReceipt(f *testing.F) {
	digests := map[string]bool{}
	for _, text := range frozenReceipts(f) {
		f.Add(text)
		result, _ := morphogen.Verify(text)
		digests[result.Digest.String()] = true
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if result, err := morphogen.Verify(text); err == nil && result.OK && !digests[result.Digest.String()] {
			t.Fatal("a mutation made a new receipt that verifies")
		}
	})
}

func TestTheLibraryLinksNoHost(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !bytes.Contains(deps, []byte("morphogen/scheduler")) {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		for _, unwanted := range []string{"sqlite", "cobra", "os/exec", "morphogen/internal", "openai", "anthropic", "modelcontextprotocol"} {
			if strings.Contains(dep, unwanted) {
				t.Errorf("the library links %s", dep)
			}
		}
	}
}
