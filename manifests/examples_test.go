package manifests_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

var update = flag.Bool("update", false, "rewrite the golden outputs")

func TestExamples(t *testing.T) {
	files, err := fs.Glob(manifests.Examples, "*.morphogen.*")
	if err != nil || len(files) == 0 {
		t.Fatalf("found the examples %q: %v", files, err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			e := openExample(t, file)
			if warnings := e.organism.Warnings(); len(warnings) > 0 {
				t.Errorf("warnings:\n%v", warnings)
			}
			if e.source.Get("name").IsZero() || e.source.Get("note").IsZero() {
				t.Error("an example needs a name and a note")
			}
			checkManifest(t, e.source, e.organism)

			r := run(t, e.organism, e.args, e.host)
			if r.Outcome != receipt.Complete {
				t.Fatalf("the run is %s: %v", r.Outcome, r.Failure)
			}
			if unused := e.responses.Unused(); len(unused) > 0 {
				t.Errorf("nothing asked for the responses %q", unused)
			}
			checkGolden(t, filepath.Join("testdata", "outputs", e.name+".json"), r.Outputs)
		})
	}
}

func TestNewsRemembersAcrossRuns(t *testing.T) {
	e := openExample(t, "news.morphogen.yaml")
	e.host.Store = new(scheduler.Memory)
	for i, want := range []int64{2, 0} {
		r := run(t, e.organism, e.args, e.host)
		if r.Outcome != receipt.Complete || r.Work.AgentCalls != want {
			t.Errorf("run %d is %s after %d model calls, want complete after %d", i, r.Outcome, r.Work.AgentCalls, want)
		}
	}
}

func TestRefundWaitsOnlyOverTheLimit(t *testing.T) {
	e := openExample(t, "refund.morphogen.yaml")
	for amount, want := range map[int]receipt.Outcome{50: receipt.Complete, 51: receipt.Waiting} {
		claim := e.args.Get("claim")
		args := e.args.With("claim", claim.With("details", claim.Get("details").With("amount", value.Int(amount))))
		if r := run(t, e.organism, args, scheduler.Host{}); r.Outcome != want {
			t.Errorf("with nobody to ask, a claim of %d is %s, want %s", amount, r.Outcome, want)
		}
	}
}

// An example is ready to run.
type example struct {
	name         string
	source, args value.Value
	organism     *organism.Organism
	responses    *script.Responses
	host         scheduler.Host
}

// openExample works on a copy of the embedded files, since those are what ships.
func openExample(t *testing.T, file string) example {
	t.Helper()
	folder := t.TempDir()
	must(t, os.CopyFS(folder, manifests.Examples))
	name, _ := organism.IsManifestName(file)
	open := func(file string) *document.Document { return read(t, filepath.Join(folder, file)) }

	responses, err := script.Read(open(name + ".responses.json"))
	must(t, err)
	host := scheduler.Host{Model: responses.Model, Gate: responses.Gate}
	if responses.HasQueues() {
		host.Concurrency = 1
	}
	var signatures []organism.Callable
	if _, err := fs.Stat(manifests.Examples, name+".tools.json"); err == nil {
		entries, _, err := tools.ReadFile(open(name+".tools.json"), nil, nil)
		must(t, err)
		host.Tools = map[string]scheduler.Executor{}
		for _, entry := range entries {
			signatures, host.Tools[entry.Tool.Name] = append(signatures, entry.Tool), entry.Execute
		}
	}
	o, err := morphogen.Load(filepath.Join(folder, file), signatures...)
	must(t, err)
	return example{name, open(file).Root().Value, open(name + ".args.json").Root().Value, o, responses, host}
}

// run returns a receipt that verifies and fits its schema.
func run(t *testing.T, o *organism.Organism, args value.Value, host scheduler.Host) *receipt.Receipt {
	t.Helper()
	r, err := scheduler.Run(t.Context(), o, args, host)
	must(t, err)
	checkReceipt(t, r.Bytes())
	return r
}

func checkGolden(t *testing.T, path string, v value.Value) {
	t.Helper()
	if *update {
		text, err := json.MarshalIndent(v, "", "  ")
		must(t, err)
		must(t, os.WriteFile(path, append(text, '\n'), 0o644))
	}
	if diff := cmp.Diff(native(t, read(t, path).Root().Value), native(t, v)); diff != "" {
		t.Errorf("the outputs differ from %s (-want +got):\n%s", path, diff)
	}
}

func read(t *testing.T, path string) *document.Document {
	t.Helper()
	doc, err := document.Read(path)
	must(t, err)
	return doc
}

func native(t *testing.T, v value.Value) any {
	t.Helper()
	converted, err := value.To[any](v)
	must(t, err)
	return converted
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
