package manifests_test

import (
	"context"
	"crypto/ed25519"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

var (
	manifestSchema = compileOnce("manifest.schema.json")
	receiptSchema  = compileOnce("receipt.schema.json")
)

func compileOnce(name string) func() *jsonschema.Schema {
	return sync.OnceValue(func() *jsonschema.Schema { return jsonschema.MustCompileString(name, schemaText(name)) })
}

func schemaText(name string) string {
	text, err := fs.ReadFile(manifests.Schemas, name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// checkManifest checks a manifest as it was written, and each normal form in its tree.
func checkManifest(t *testing.T, source value.Value, o *organism.Organism) {
	t.Helper()
	if err := manifestSchema().Validate(native(t, source)); err != nil {
		t.Errorf("the schema refuses the manifest: %#v", err)
	}
	for _, m := range o.Manifest.Tree() {
		if err := manifestSchema().Validate(native(t, m.Value)); err != nil {
			t.Errorf("the schema refuses the normal form %s: %#v", m.Value, err)
		}
	}
}

func checkReceipt(t *testing.T, text []byte) {
	t.Helper()
	result, err := morphogen.Verify(text)
	must(t, err)
	if !result.OK {
		t.Error(result.Divergence)
	}
	if err := receiptSchema().Validate(native(t, value.MustParse(string(text)))); err != nil {
		t.Errorf("the schema refuses the receipt: %#v", err)
	}
}

// load compiles a manifest, which may use the tool "ping".
func load(manifest value.Value) (*organism.Organism, error) {
	return morphogen.Parse([]byte(manifest.String()), organism.Tool{Name: "ping"})
}

func TestSchemaAndLoaderRefuseMistakes(t *testing.T) {
	refuse := func(name string, manifest value.Value) {
		t.Run(name, func(t *testing.T) {
			if manifestSchema().Validate(native(t, manifest)) == nil {
				t.Error("the schema accepts it")
			}
			if _, err := load(manifest); err == nil {
				t.Error("the loader accepts it")
			}
		})
	}
	mistakes := read(t, "testdata/mistakes.yaml").Root().Value
	for name, manifest := range mistakes.Get("manifests").Members() {
		refuse(name, manifest)
	}
	for name, cell := range mistakes.Get("cells").Members() {
		refuse(name, value.Object().With("cells", value.List(mistakes.Get("source"), cell)))
	}
}

func TestSchemaAcceptsEveryKindOfReceipt(t *testing.T) {
	for name, scenario := range read(t, "testdata/runs.yaml").Root().Value.Members() {
		t.Run(name, func(t *testing.T) {
			o, err := load(scenario.Get("manifest"))
			must(t, err)
			responses, err := script.Read(document.FromValue(name, scenario.Get("responses")))
			must(t, err)
			r := run(t, o, value.Object(), scheduler.Host{Model: responses.Model, Gate: responses.Gate})
			for item := range scenario.Get("shows").Items() {
				if text, _ := item.Text(); !strings.Contains(string(r.Bytes()), text) {
					t.Errorf("the receipt lacks %s:\n%s", text, r.Bytes())
				}
			}
		})
	}
}

// The scripted provider calls a tool natively, and is then cut short by the host's budget.
func TestSchemaAcceptsWhatAProviderAdds(t *testing.T) {
	o, err := morphogen.Parse([]byte(`cells: [{id: a, kind: agent, prompt: Say., output: text, tools: [find]}]`), organism.Tool{
		Name: "find", Effect: organism.Idempotent, Attempts: 2,
		Inputs: []organism.Port{{Name: "what", Type: organism.Text}, {Name: "from", Type: organism.File, Optional: true}},
	})
	must(t, err)
	r := run(t, o, value.Object(), scheduler.Host{
		Budgets: value.MustParse(`{"maxCostUsd": 0.002}`),
		Prices:  receipt.Prices{"scripted": {Input: organism.Dollar, Output: organism.Dollar}},
		Quote:   func(*scheduler.Request) scheduler.Quote { return scheduler.Quote{Executor: "scripted"} },
		Tools: map[string]scheduler.Executor{"find": func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: value.Object()}, nil
		}},
		Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			answer := scheduler.Answer{Raw: value.Text("raw"), Usage: &scheduler.Usage{Model: "m", TokensIn: 9, CacheRead: 1, CacheWrite: 1}}
			if r.Turn == 0 {
				answer.Calls = value.MustParse(`[{"id": "1", "tool": "find", "inputs": {"what": "it"}}]`)
				return answer, nil
			}
			answer.Usage.TokensOut = r.MaxOutputTokens
			return answer, organism.Failf(organism.ReplyTruncated, "cut")
		},
	})
	for _, text := range []string{`"calls":`, `"raw":`, `"costUsd":`, `"prices":`, `"inputOrder":`, `"retry":`, `"limit":"maxCostUsd"`, `"sent":true`} {
		if !strings.Contains(string(r.Bytes()), text) {
			t.Errorf("the receipt lacks %s:\n%s", text, r.Bytes())
		}
	}
}

func TestSchemaAcceptsASignedConfirmation(t *testing.T) {
	o, err := morphogen.Parse([]byte(`cells: [{id: a, kind: tool, tool: ping}]`), organism.Tool{Name: "ping", Confirm: true})
	must(t, err)
	r := run(t, o, value.Object(), scheduler.Host{Gate: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return scheduler.Answer{Output: value.Text(organism.Reject), By: "ada", Note: "not today"}, nil
	}})
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	signed := r.Sign(key).Bytes()
	checkReceipt(t, signed)
	for _, text := range []string{`"kind":"confirm"`, `"by":"ada"`, `"note":`, `"REJECTED"`, `"signatures":`} {
		if !strings.Contains(string(signed), text) {
			t.Errorf("the receipt lacks %s:\n%s", text, signed)
		}
	}
}

func TestReceiptSchemaRefusesMistakes(t *testing.T) {
	e := openExample(t, "triage.morphogen.json")
	sound := string(run(t, e.organism, e.args, e.host).Bytes())
	for name, edit := range map[string]struct{ from, to string }{
		"another version":            {`"morphogen.run.v2"`, `"morphogen.run.v1"`},
		"an unknown key":             {`"host":{}`, `"host":{},"events":[]`},
		"a missing key":              {`"host":{},`, ``},
		"a digest of another form":   {`"digest":"blake3:`, `"digest":"sha256:`},
		"a failed run without cause": {`"outcome":"complete"`, `"outcome":"failed"`},
		"a failed cell with outputs": {`"status":"committed"`, `"status":"failed","failure":{"code":"X","message":""}`},
		"an unknown status":          {`"status":"skipped"`, `"status":"done"`},
		"an answer that waits":       {`"kind":"model"`, `"kind":"model","status":"waiting"`},
		"a confirmed model call":     {`"kind":"model"`, `"kind":"model","confirm":true`},
		"a loss without a refusal":   {`"kind":"model"`, `"kind":"model","lost":1`},
		"a signature without a key":  {`"host":{}`, `"host":{},"signatures":{"me":"U1NIU0lHAA=="}`},
		"a model's remark":           {`"kind":"model"`, `"kind":"model","note":"fine"`},
		"a request of another kind":  {`"kind":"model"`, `"kind":"load"`},
		"a tool's request in full":   {`"kind":"model"`, `"kind":"tool"`},
	} {
		t.Run(name, func(t *testing.T) {
			edited := strings.Replace(sound, edit.from, edit.to, 1)
			if receiptSchema().Validate(native(t, value.MustParse(edited))) == nil {
				t.Error("the schema accepts it")
			}
		})
	}
}

func TestEveryKeyHasADescription(t *testing.T) {
	for _, name := range []string{"manifest.schema.json", "receipt.schema.json"} {
		root := value.MustParse(schemaText(name))
		isDescribed := func(schema value.Value) bool {
			ref, _ := schema.Get("$ref").Text()
			target := root.Get("$defs").Get(strings.TrimPrefix(ref, "#/$defs/"))
			return !schema.Get("description").IsZero() || !target.Get("description").IsZero()
		}
		walk(root, "", func(pointer string, schema value.Value) {
			// Only closed objects declare keys. The rest are conditions on them.
			if !schema.Get("additionalProperties").Equal(value.Bool(false)) {
				return
			}
			for key, property := range schema.Get("properties").Members() {
				if !isDescribed(property) {
					t.Errorf("%s#%s: %q has no description", name, pointer, key)
				}
			}
		})
	}
}
