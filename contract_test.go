package morphogen_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/contract")

// A case in testdata/contract is a manifest, then perhaps scripted responses
// after a line "responses:", and then after a line "=>" what must come of it.
const (
	responsesMark = "responses:\n"
	resultMark    = "=>\n"
)

var contractTools = []organism.Callable{
	morphogen.Tool{
		Name: "mirror", Effect: organism.Read, Cost: 3, MaxOutputBytes: 40,
		Inputs:  []morphogen.Port{{Name: "x", Type: organism.JSON}},
		Outputs: []morphogen.Port{{Name: "y", Type: organism.Text}},
	},
}

// mirror fails with its input if that is text, and otherwise returns it as the
// whole result, so that a case can make a tool do anything.
func mirror(_ context.Context, r *morphogen.Request) (morphogen.Answer, error) {
	if complaint, ok := r.Data.Get("x").Text(); ok {
		return morphogen.Answer{}, errors.New(complaint)
	}
	return morphogen.Answer{Output: r.Data.Get("x")}, nil
}

func contractFiles(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	archives := map[string]*txtar.Archive{}
	paths, _ := filepath.Glob("testdata/contract/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		archives[path] = archive
	}
	if len(archives) == 0 {
		tb.Fatal("no cases")
	}
	return archives
}

func TestContract(t *testing.T) {
	for path, archive := range contractFiles(t) {
		for i, file := range archive.Files {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) {
				input, want, _ := strings.Cut(string(file.Data), resultMark)
				manifest, responses, _ := strings.Cut(input, responsesMark)
				got := play(t, manifest, responses)
				archive.Files[i].Data = []byte(input + resultMark + got)
				if diff := cmp.Diff(want, got); diff != "" && !*update {
					t.Error(diff)
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func play(t *testing.T, manifest, responses string) string {
	var out strings.Builder
	o, err := morphogen.Parse([]byte(manifest), contractTools...)
	if problems, ok := errors.AsType[document.Problems](err); ok {
		for _, p := range problems {
			fmt.Fprintf(&out, "%s %v\n", p.Code, p)
		}
		return out.String()
	} else if err != nil {
		t.Fatal(err)
	}
	for _, warning := range o.Warnings() {
		fmt.Fprintf(&out, "warning %v\n", warning)
	}
	doc, err := document.Parse("responses.yaml", []byte(responses+"$schema: none\n"))
	if err != nil {
		t.Fatal(err)
	}
	scripted, err := script.Read(doc)
	if err != nil {
		t.Fatal(err)
	}
	r, err := morphogen.Run(t.Context(), o, value.Value{}, morphogen.Host{
		Model: scripted.Model, Gate: scripted.Gate, Tools: map[string]morphogen.Executor{"mirror": mirror}, Concurrency: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
		t.Errorf("the receipt does not verify: %v %v", err, result.Divergence)
	}
	describe(&out, r, strings.Contains(manifest, "# with requests"))
	return out.String()
}

func describe(out *strings.Builder, r *receipt.Receipt, withRequests bool) {
	fmt.Fprintf(out, "%s: %d steps, %d calls, %d units", r.Outcome, r.Work.Steps, r.Work.AgentCalls, r.Work.Units)
	if r.Failure != nil {
		fmt.Fprintf(out, "; at %s: %v", r.Failure.Path, &r.Failure.Failure)
	}
	out.WriteString("\n")
	doc := value.MustParse(string(r.Bytes()))
	for path, record := range doc.Get("cells").Members() {
		status, _ := record.Get("status").Text()
		rest := record.With("status", value.Value{}).With("work", value.Value{}).With("outputs", value.Value{})
		parts := []string{path, status, record.Get("outputs").String(), rest.String()}
		fmt.Fprintln(out, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" || s == "{}" }), " "))
	}
	for _, e := range r.Effects {
		if e.Status != "" || e.Unused {
			fmt.Fprintf(out, "effect %s %s unused=%t\n", e.EffectID, e.Status, e.Unused)
		} else if withRequests && e.Kind.IsAgentCall() {
			fmt.Fprintf(out, "effect %s %s\n", e.EffectID, e.Request)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for _, archive := range contractFiles(f) {
		for _, file := range archive.Files {
			input, _, _ := bytes.Cut(file.Data, []byte(resultMark))
			manifest, _, _ := bytes.Cut(input, []byte(responsesMark))
			f.Add(manifest)
		}
	}
	f.Fuzz(func(t *testing.T, manifest []byte) {
		o, err := morphogen.Parse(manifest, contractTools...)
		if err != nil || o.Budgets.MaxSteps > 1000 {
			return
		}
		// The pauses between a tool's attempts add up to half a minute. A run that is cut short verifies too.
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		r, err := morphogen.Run(ctx, o, value.Value{}, morphogen.Host{})
		if err != nil {
			return // it needs arguments
		}
		// Which also shows that its normal form loads, to the same digest.
		if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
			t.Fatalf("%v %v", err, result.Divergence)
		}
	})
}
