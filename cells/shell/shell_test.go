//go:build unix

package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestShell(t *testing.T) {
	t.Parallel()
	s := shell.Shell{Dir: t.TempDir(), Secrets: secret.NewKeeper([]string{"PATH=/usr/bin:/bin", "OPENAI_API_KEY=sk-0123456789abcdefghij"})}
	for inputs, want := range map[string]string{
		`{"command": "echo a; echo b >&2; exit 4"}`:  `{"output":"a\nb","status":4}`,
		`{"command": "cat; echo [$OPENAI_API_KEY]"}`: `{"output":"[]","status":0}`,
		`{"command": "sleep 3600 & echo left"}`:      `{"output":"left","status":0}`,
		`{"command": "printf 'a\\377'"}`:             "a\uFFFD",
		`{"command": "seq 300000"}`:                  `bytes are left out]`,
		`{"command": "sleep 3600", "seconds": 1}`:    "the command was ended, since it took over 1 s",
	} {
		answer, err := s.Execute(t.Context(), &scheduler.Request{Data: value.MustParse(inputs)})
		if got := fmt.Sprint(answer.Output, err); !strings.Contains(got, want) || len(got) > 32<<10 {
			t.Errorf("%s gave %.200s", inputs, got)
		}
	}
}

func TestWhatIsWatchedIsBlankedAsTheAnswerIs(t *testing.T) {
	t.Parallel()
	var watched string
	s := shell.Shell{Dir: t.TempDir(), Secrets: secret.NewKeeper([]string{"DB_PASSWORD=postgres", "DOOR_KEY=x7Qp"})}
	answer, err := s.Execute(t.Context(), &scheduler.Request{
		Data: value.MustParse(`{"command": "echo $DB_PASSWORD; printf $DOOR_KEY"}`), Stream: func(text string) { watched += text },
	})
	if err != nil || watched != "[secret]\n[secret]" || answer.Output.Get("output").TextOrEmpty() != watched {
		t.Errorf("it showed %q, and answered %s, %v", watched, answer.Output, err)
	}
}
