package langgraph

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// prepare makes the scripts ready to run.
func prepare(ctx context.Context) error {
	if _, err := exec.LookPath("node"); err != nil {
		return errors.New("there is no node on PATH; install Node.js 20 or later, as with `sudo apt-get install npm`")
	}
	// The user's own settings could turn on tracing, which is slow and leaves the machine.
	for _, setting := range os.Environ() {
		if key, _, _ := strings.Cut(setting, "="); strings.HasPrefix(key, "LANGSMITH_") || strings.HasPrefix(key, "LANGCHAIN_") {
			os.Unsetenv(key)
		}
	}
	if isInstalled() {
		return nil
	}
	return harness.Install(ctx, name, "npm", "ci", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund")
}

// isInstalled reports whether npm has finished an install since the lockfile changed.
func isInstalled() bool {
	locked, lockErr := os.Stat(filepath.Join(folder, "package-lock.json"))
	installed, installErr := os.Stat(filepath.Join(folder, "node_modules", ".package-lock.json"))
	return lockErr == nil && installErr == nil && !installed.ModTime().Before(locked.ModTime())
}

// Version returns the versions of the installed LangGraph and Node.js.
func Version(ctx context.Context) ([]byte, error) {
	node := exec.CommandContext(ctx, "node", "--print",
		"`LangGraph ${require('@langchain/langgraph/package.json').version} on Node.js ${process.versions.node}`")
	node.Dir = folder
	return harness.Output(node)
}
