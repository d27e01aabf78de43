//go:build unix

package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func request() *scheduler.Request {
	return &scheduler.Request{
		Cell: &organism.Cell{Model: new(organism.Model)}, Question: new(organism.Model),
		Body: value.MustParse(`{"prompt": "$(exit 9)", "a": 1.0}`), Data: value.MustParse(`{"q": "é"}`), IdempotencyKey: "once",
	}
}

func describe(answer scheduler.Answer, err error) string {
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(answer.Output.String() + " " + answer.Note)
}

func TestCommands(t *testing.T) {
	t.Setenv("TEST_KEY", "sk-12345")
	t.Setenv("TEST_API_KEY", "sk-provider")
	t.Setenv("test_long_token", "sk-12345-more\n")
	t.Setenv("TEST_KEYTIMEOUT", "1")
	t.Setenv("TEST_COLOUR", "green")
	const (
		notJSON = "the command's output is not valid JSON: "
		hint    = "; print one JSON value, with text in double quotes"
		tooMuch = "the command's output is over the ceiling of 16 MiB a value"
	)
	model, gate, tool := Command.Model, Command.Gate, Command.Tool
	for _, c := range []struct {
		as          func(Command, context.Context, *scheduler.Request) (scheduler.Answer, error)
		shell, want string
	}{
		{model, `cat`, `{"a":1,"prompt":"$(exit 9)"}`},
		{model, `echo noise >&2; echo ' "hi" '`, `"hi"`},
		{model, `printf '\357\273\277[1]\r\n'`, `[1]`},
		{model, `printf '\377\3767\000'`, `7`},
		{model, `echo`, "EFFECT_UNPARSEABLE: the command printed nothing" + hint},
		{model, `echo hello`, "EFFECT_UNPARSEABLE: " + notJSON + `unexpected character "h" (at byte 0)` + hint + ". It printed: hello"},
		{model, `echo 1 2`, "EFFECT_UNPARSEABLE: " + notJSON + "more text follows the JSON value (at byte 2)" + hint + ". It printed: 1 2"},
		{model, `echo '{"sk-12345":1,"sk-12345":2}'`, "EFFECT_UNPARSEABLE: " + notJSON + `the key "[secret]" is repeated; keep one (at byte 14)` + hint + `. It printed: {"[secret]":1,"[secret]":2}`},
		{model, `printf '"\377"'`, "EFFECT_UNPARSEABLE: " + notJSON + "broken Unicode: the byte 0xFF is not UTF-8 (at byte 1)" + hint + ". It printed: \"\uFFFD\""},
		{model, `echo 1; exit 3`, "EFFECT_FAILED: the command failed (exit status 3): 1"},
		{model, `kill -s KILL $$`, "EFFECT_FAILED: the command failed (signal: killed)"},
		{model, `yes; sleep 600`, "EFFECT_FAILED: " + tooMuch},
		{
			model, `echo 1 $TEST_COLOUR $TEST_API_KEY $TEST_KEY $test_long_token >&2; exit 1`,
			"EFFECT_FAILED: the command failed (exit status 1): 1 green [secret] [secret]",
		},
		{
			model, `printf '%0100000d%s%0797d' 0 $TEST_KEY 0 >&2; exit 1`,
			"EFFECT_FAILED: the command failed (exit status 1): …et]" + strings.Repeat("0", 797),
		},
		{gate, `echo '"approve"'`, `"approve"`},
		{gate, `echo '{"choice":"reject","note":"too dear"}'`, `"reject" too dear`},
		{gate, `exit 3`, "waiting for a person"},
		{gate, `exit 4`, "EFFECT_FAILED: the command failed (exit status 4)"},
		{tool, `cat`, `{"idempotencyKey":"once","inputs":{"q":"é"},"requestDigest":"` + request().Body.Digest().String() + `"}`},
		{tool, `true`, "TOOL_FAILED: the command printed nothing" + hint},
		{tool, `echo no such row >&2; exit 3`, "TOOL_FAILED: the command failed (exit status 3): no such row"},
		{tool, `yes; sleep 600`, "BUDGET_EXHAUSTED: " + tooMuch},
	} {
		if got := describe(c.as(Command{Shell: c.shell}, t.Context(), request())); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.shell, got, c.want)
		}
	}
}

func TestOnlyModelsAndGatesNameTheirExecutor(t *testing.T) {
	for _, shell := range []string{"echo 1", "exit 1"} {
		c := Command{Name: "local", Shell: shell}
		var got []string
		for _, execute := range []scheduler.Executor{c.Model, c.Gate, c.Tool} {
			answer, _ := execute(t.Context(), request())
			got = append(got, answer.Executor)
		}
		if fmt.Sprintf("%q", got) != `["local" "local" ""]` {
			t.Errorf("%s was answered by %q", shell, got)
		}
	}
}

func TestLargeRequest(t *testing.T) {
	r := request()
	r.Body = value.Text(strings.Repeat("x", value.MaxSize-len(`""`)))
	for shell, want := range map[string]value.Value{"cat": r.Body, "echo 1": value.Int(1)} {
		if answer, err := (Command{Shell: shell}).Model(t.Context(), r); err != nil || !answer.Output.Equal(want) {
			t.Errorf("%s gave %s, %v", shell, answer.Output.Excerpt(), err)
		}
	}
}

func TestDir(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "reply.json"), []byte("42"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := describe(Command{Shell: "cat reply.json", Dir: dir}.Model(t.Context(), request())); got != "42" {
		t.Errorf("got %s", got)
	}
}
