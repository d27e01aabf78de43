// Package npmtest lets tests run the peers that testdata/npm installs.
package npmtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir returns the folder testdata/npm. Without Node or the packages it skips
// the test, or fails it under CI.
func Dir(t *testing.T) string {
	t.Helper()
	return dirWith(t, "@modelcontextprotocol")
}

func dirWith(t *testing.T, scope string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := filepath.Join(source, "..", "..", "..", "testdata", "npm")
	_, noNode := exec.LookPath("node")
	_, noPackages := os.Stat(filepath.Join(dir, "node_modules", scope))
	if err := cmp.Or(noNode, noPackages); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("%v; install Node and run: npm ci --prefix testdata/npm", err)
	}
	return dir
}
