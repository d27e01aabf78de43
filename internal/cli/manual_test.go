//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
)

var fence = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```")

// asScript turns a page into one: it saves the blocks that are given a file's
// name, and runs each line of the sh blocks, which must end as its comment says.
func asScript(page string) string {
	var script strings.Builder
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		language, file, text := block[1], block[2], block[3]
		if file != "" {
			script.WriteString("mkdir -p " + filepath.Dir(file) + "; cat > " + file + " <<'END'\n" + text + "END\n")
		}
		for line := range strings.Lines(text) {
			line = strings.Replace(line, "go run ./cmd/morphogen", "morphogen", 1)
			if language == "sh" && !strings.HasPrefix(line, "go ") { // we are inside go test already
				_, status, _ := strings.Cut(strings.TrimSpace(line), "# exits ")
				script.WriteString(line + "test $? -eq 0" + status + " || exit 1\n")
			}
		}
	}
	return script.String()
}

func TestTheCommandsOfTheReadmeAndTheTutorial(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		switch {
		case strings.Contains(call.Text, "Which account"):
			return modeltest.Reply{Text: `{"answer": "travel"}`}
		case strings.Contains(call.Text, "monitor"):
			return modeltest.Reply{Text: `{"euros": 380, "purpose": "A monitor"}`}
		}
		return modeltest.Reply{Text: `{"euros": 42, "purpose": "A taxi"}`}
	})
	for page, shown := range map[string][]string{
		"README.md":        {`"ok":true`},
		"docs/tutorial.md": {"value.euros > 100", `{"account":"travel","euros":380}`, `{"euros":84}`, "5 runs"},
	} {
		text, err := os.ReadFile("../../" + page)
		if err != nil {
			t.Fatal(err)
		}
		shell := exec.CommandContext(t.Context(), "sh", "-xc", asScript(string(text)))
		shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "OLLAMA_HOST=" + model.URL}
		printed, err := shell.CombinedOutput()
		for _, want := range shown {
			if _, results, _ := strings.Cut(string(printed), "+ morphogen"); err != nil || !strings.Contains(results, want) {
				t.Fatalf("%s: %v, and it should show %s:\n%s", page, err, want, printed)
			}
		}
	}
}
