// Package casetest runs tests from archives in which each input is followed by its result.
package casetest

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

func readArchive(tb testing.TB, path string) *txtar.Archive {
	tb.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return archive
}

// Run compares what run returns for each input with its result, or with -update rewrites that.
func Run(t *testing.T, path string, run func(t *testing.T, name string, input []byte) string) {
	archive := readArchive(t, path)
	for i := 0; i < len(archive.Files); i += 2 {
		input, want := archive.Files[i], &archive.Files[i+1]
		t.Run(input.Name, func(t *testing.T) {
			got := run(t, input.Name, input.Data) + "\n"
			if *update {
				want.Data = []byte(got)
			}
			if got != string(want.Data) {
				t.Errorf("got\n%swant\n%s", got, want.Data)
			}
		})
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Seed adds the archives' inputs to a fuzz test.
func Seed(f *testing.F, paths ...string) {
	for _, path := range paths {
		files := readArchive(f, path).Files
		for i := 0; i < len(files); i += 2 {
			f.Add(files[i].Data)
		}
	}
}
