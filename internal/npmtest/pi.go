package npmtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// PiModel is the one model of the pi that [PiEnv] sets up. A million tokens cost
// 1,000 dollars in, 100 from the cache and 2,000 out.
const PiModel = "loopback/test-model"

// PiEnv returns the variables under which the installed pi is on the PATH, knows
// nothing of the user's own settings, and has [PiModel] at a server's URL.
// MORPHOGEN_TEST_PI may name the folder of another pi, to try that one.
func PiEnv(t *testing.T, url string) map[string]string {
	t.Helper()
	bin, home := os.Getenv("MORPHOGEN_TEST_PI"), t.TempDir()
	if bin == "" {
		bin = filepath.Join(dirWith(t, "@mariozechner"), "node_modules", ".bin")
	}
	for name, content := range map[string]string{
		"settings.json": `{"retry": {"maxRetries": 1, "baseDelayMs": 1, "provider": {"maxRetries": 0}}, "compaction": {"keepRecentTokens": 1}}`,
		"models.json": fmt.Sprintf(`{"providers": {"loopback": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "!echo $LOOPBACK_API_KEY",
			"models": [{"id": "test-model", "cost": {"input": 1000, "output": 2000, "cacheRead": 100, "cacheWrite": 0}}]}}}`, url),
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return map[string]string{
		"PATH": bin + string(os.PathListSeparator) + os.Getenv("PATH"), "PI_CODING_AGENT_DIR": home, "LOOPBACK_API_KEY": "the-loopback-key",
	}
}
