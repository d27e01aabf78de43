//go:build unix

package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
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

func TestCalls(t *testing.T) {
	_, doc := unpack(t, "good.txtar")
	signatures, executors, err := tools.Read(doc)
	must(t, err)
	registry, err := new(organism.Registry).With(signatures...)
	must(t, err)
	if tool := registry.Tool("look-up"); !tool.Effect == organism.Read || tool.Cost != 5 || len(tool.Inputs) != 2 {
		t.Errorf("the signature was read as %s", tool.Signature())
	}
	for _, c := range []struct{ tool, inputs, want string }{
		{"fixed", `{}`, `{"name":"Grace"}`},
		{"look-up", `{"id":1,"region":"eu"}`, `{"name":"Ada"}`},
		{"look-up", `{"id":2}`, `TOOL_FAILED: look-up has no scripted result for these inputs; add the key "{\"id\":2}"`},
	} {
		r := &scheduler.Request{Cell: new(organism.Cell), Tool: registry.Tool(c.tool), Data: value.MustParse(c.inputs)}
		answer, err := executors[c.tool](t.Context(), r)
		got := answer.Output.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s of %s gave %s, want %s", c.tool, c.inputs, got, c.want)
		}
	}
}

func TestAllProblemsAtOnce(t *testing.T) {
	dir, doc := unpack(t, "bad.txtar")
	want, err := os.ReadFile(filepath.Join(dir, "problems"))
	must(t, err)
	_, _, err = tools.Read(doc)
	got := strings.ReplaceAll(fmt.Sprintln(err), dir+"/", "")
	if got != string(want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
