package npmtest

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Registry returns the URL, for npm_config_registry, of a loopback registry of
// the packages in testdata/npm. It serves the very tarballs that npm downloaded
// for them, so pinned hashes hold. Call it before changing HOME.
func Registry(t *testing.T) string {
	t.Helper()
	dir := Dir(t)
	cache, err := exec.CommandContext(t.Context(), "npm", "config", "get", "cache").Output()
	if err != nil {
		t.Fatal(err)
	}
	var lock struct {
		Packages map[string]struct{ Integrity string }
	}
	text, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(text, &lock)
	}
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.URL.Path, "/-/")
		sum, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(lock.Packages["node_modules"+name].Integrity, "sha512-"))
		if len(sum) == 0 {
			http.NotFound(w, r)
			return
		}
		digits := hex.EncodeToString(sum)
		http.ServeFile(w, r, filepath.Join(strings.TrimSpace(string(cache)), "_cacache", "content-v2", "sha512", digits[:2], digits[2:4], digits[4:]))
	}))
	t.Cleanup(server.Close)
	return server.URL
}
