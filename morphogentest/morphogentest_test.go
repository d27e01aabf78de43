package morphogentest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/morphogentest"
	"github.com/morphogen-go/morphogen/organism/value"
)

const manifest = `{"cells": [{"id": "greet", "kind": "agent", "prompt": "Say hello.", "output": "text"}]}`

func TestReplay(t *testing.T) {
	if dir := os.Getenv("REPLAY_DIR"); dir != "" { // a failing subtest can only be watched from another process
		morphogentest.Replay(t, dir)
		return
	}
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o, err := morphogen.Parse([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	r, err := morphogen.Run(t.Context(), o, value.Object(), morphogen.Host{Model: func(context.Context, *morphogen.Request) (morphogen.Answer, error) {
		return morphogen.Answer{Output: value.Text("Hello.")}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	write("greet.receipt.json", string(r.Bytes()))
	write("greet.morphogen.json", manifest)
	morphogentest.Replay(t, dir)

	write("greet.morphogen.json", strings.Replace(manifest, "hello", "goodbye", 1))
	t.Setenv("REPLAY_DIR", dir)
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestReplay$").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "greet: request.prompt") {
		t.Errorf("after the prompt changed: %v\n%s", err, out)
	}
}
