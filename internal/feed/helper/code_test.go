package helper_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen/internal/feed/helper"
)

func TestCodeIsWhatTheScriptImports(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/imports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	if err := txtar.Write(archive, root); err != nil {
		t.Fatal(err)
	}
	project := filepath.Join(root, "app")
	for line := range strings.Lines(string(archive.Comment)) {
		script, want, _ := strings.Cut(strings.TrimSpace(line), ": ")
		code := helper.Spec{Argv: []string{"any", script}, Project: project, Own: []string{filepath.Join(project, "own")}}.Code()
		var got []string
		for _, file := range code.Shared {
			got = append(got, file.Name+map[bool]string{false: "(unshown)"}[file.IsScript])
		}
		if slices.Sort(got); strings.Join(got, " ") != want || code.HasChanged() {
			t.Errorf("%s runs %s", script, got)
		}
	}

	for _, c := range []struct {
		script, saved string
		changes       bool
	}{
		{"js/main.ts", "js/state.json", false},
		{"js/main.ts", "js/unused.js", false},
		{"js/main.ts", "lib/deep.cjs", true},
		{"js/main.ts", "js/typed.js", true},
		{"own/main.js", "own/part.js", true},
		{"py/main.py", "py/json.py", true},
	} {
		code, path := helper.Spec{Argv: []string{"any", c.script}, Project: project}.Code(), filepath.Join(project, c.saved)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if code.HasChanged() != c.changes || code.Includes(path) != c.changes {
			t.Errorf("saving %s changes %s: %t", c.saved, c.script, code.HasChanged())
		}
	}
}
