package organism_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Most of what the loader does is tested as data, in testdata/contract at the
// root. These cases are too large to write out, or need files.

func load(text string) (*organism.Organism, error) {
	doc, err := document.Parse("m.json", []byte(text))
	if err != nil {
		return nil, err
	}
	return organism.Loader{}.LoadAlone(doc)
}

func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func nested(depth int) string {
	manifest := `{"interface":{},"cells":[]}`
	for range depth {
		manifest = `{"interface":{},"cells":[{"id":"c","kind":"organism","manifest":` + manifest + `}]}`
	}
	return manifest
}

func TestCeilings(t *testing.T) {
	for want, c := range map[string]struct {
		most     int
		manifest func(n int) string
	}{
		"100001 cells are over the ceiling of 100000": {100_000, func(n int) string {
			return `{"cells":` + list(n, func(i int) string { return fmt.Sprintf(`{"id":"c%d","kind":"const","outputs":{}}`, i) }) + `}`
		}},
		"400001 edges are over the ceiling of 400000": {400_000, func(n int) string {
			return `{"cells":[{"id":"c","kind":"gate","prompt":"p","output":"text","with":{"all":` +
				list(n, func(int) string { return `{"value":1}` }) + `}}]}`
		}},
		"nested deeper than the ceiling of 32": {32, nested},
		"over the ceiling of 256 KiB a prompt": {256 << 10, func(n int) string {
			return `{"cells":[{"id":"c","kind":"agent","output":"text","prompt":"` + strings.Repeat("p", n) + `"}]}`
		}},
		"ceiling of 200 levels": {200, func(n int) string {
			return `{"cells":[{"id":"c","kind":"store","with":{"data":{"value":` + strings.Repeat("[", n) + strings.Repeat("]", n) + `}}}]}`
		}},
	} {
		if _, err := load(c.manifest(c.most)); err != nil {
			t.Errorf("at the ceiling: %.200v", err)
		}
		if _, err := load(c.manifest(c.most + 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

// Each file embeds the next twice, by digest: 2^30 organisms if they were not shared.
func TestASharedChildIsLoadedOnce(t *testing.T) {
	const depth = 30
	folder := t.TempDir()
	manifest := `{"interface":{},"cells":[{"id":"ask","kind":"agent","prompt":"p","output":"text"}]}`
	var o *organism.Organism
	for level := depth; level >= 0; level-- {
		path := filepath.Join(folder, fmt.Sprintf("%02d.morphogen.json", level))
		if err := os.WriteFile(path, []byte(manifest), 0o600); err != nil {
			t.Fatal(err)
		}
		doc, err := document.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		if o, err = (organism.Loader{Find: organism.Beside(path)}).Load(doc); err != nil {
			t.Fatal(err)
		}
		manifest = `{"interface":{},"cells":` + list(2, func(i int) string {
			return fmt.Sprintf(`{"id":"c%d","kind":"organism","manifest":%q}`, i, o.Manifest.Digest)
		}) + `}`
	}
	if got := len(o.Manifest.Tree()); got != depth+1 || o.Bounds().AgentCalls != 1<<depth {
		t.Errorf("%d manifests, with bounds %+v", got, o.Bounds())
	}
}

func TestPropertyOrderIsPartOfIdentity(t *testing.T) {
	digest := func(properties string) value.Digest {
		o, err := load(`{"cells":[{"id":"c","kind":"agent","prompt":"p","output":{"kind":"json","schema":{"properties":` + properties + `}}}]}`)
		if err != nil {
			t.Fatal(err)
		}
		return o.Manifest.Digest
	}
	if digest(`{"a":{},"b":{}}`) == digest(`{"b":{},"a":{}}`) {
		t.Error("the order makes no difference")
	}
}

func TestRegistryRefusesWhatAManifestWould(t *testing.T) {
	run := func(organism.Inputs) (value.Value, error) { return value.Null(), nil }
	for want, callables := range map[string][]organism.Callable{
		`fn "f" is registered twice`: {organism.Fn{Name: "f", Run: run}, organism.Fn{Name: "f", Run: run}},
		`fn "f" has no Run`:          {organism.Fn{Name: "f"}},
		`a name has 1 to 200`:        {organism.Tool{}},
		`did you mean "text"`:        {organism.Fn{Name: "f", Run: run, Inputs: []organism.Port{{Name: "x", Type: "txt"}}}},
		`is not a port name`:         {organism.Tool{Name: "t", Outputs: []organism.Port{{Name: "a b", Type: organism.JSON}}}},
	} {
		if _, err := new(organism.Registry).With(callables...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
