//go:build unix

package tools_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack writes out an archive, away from the working folder, and reads its tools file.
func unpack(t *testing.T, name string) (dir string, doc *document.Document) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	must(t, err)
	dir = t.TempDir()
	must(t, txtar.Write(archive, dir))
	doc, err = document.Read(filepath.Join(dir, "tools.yaml"))
	must(t, err)
	return dir, doc
}

func index(entries []tools.Entry) map[string]tools.Entry {
	byName := map[string]tools.Entry{}
	for _, entry := range entries {
		byName[entry.Tool.Name] = entry
	}
	return byName
}

// call returns the outputs, or else the error.
func call(t *testing.T, entry tools.Entry, inputs string) string {
	answer, err := entry.Execute(t.Context(), &scheduler.Request{
		Kind: receipt.KindTool, Cell: new(organism.Cell), Tool: &entry.Tool,
		Data: value.MustParse(inputs), IdempotencyKey: "once", Blobs: oneBlob{},
	})
	if err != nil {
		return err.Error()
	}
	return answer.Output.String()
}

type oneBlob struct{ scheduler.Blobs }

func (oneBlob) Blob(context.Context, value.Digest) ([]byte, error) { return []byte("the bytes"), nil }

func TestCalls(t *testing.T) {
	dir, doc := unpack(t, "good.txtar")
	entries, files, err := tools.ReadFile(doc, nil, nil)
	must(t, err)
	if want := []string{filepath.Join(dir, "data", "people.json")}; !slices.Equal(files, want) {
		t.Errorf("read %q, want %q", files, want)
	}
	byName := index(entries)
	if tool := byName["look-up"].Tool; tool.Effect != organism.Read || tool.Cost != 5 || len(tool.Inputs) != 2 {
		t.Errorf("the signature was read as %s", tool.Signature())
	}
	calls{
		{"fixed", `{}`, `{"name":"Grace"}`},
		{"look-up", `{"id":1,"region":"eu"}`, `{"name":"Ada"}`},
		{"look-up", `{"id":2}`, `TOOL_FAILED: look-up has no scripted result for these inputs; add the key "{\"id\":2}"`},
	}.run(t, byName)
}

func TestAllProblemsAtOnce(t *testing.T) {
	dir, doc := unpack(t, "bad.txtar")
	_, _, err := tools.ReadFile(doc, nil, nil)
	compareProblems(t, dir, err)
}

func compareProblems(t *testing.T, dir string, problems error) {
	t.Helper()
	want, err := os.ReadFile(filepath.Join(dir, "problems"))
	must(t, err)
	if got := strings.ReplaceAll(fmt.Sprintln(problems), dir+"/", ""); got != string(want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
