package morph_test

import (
	"encoding/json"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
)

var schema = sync.OnceValue(func() *jsonschema.Schema {
	text, _ := fs.ReadFile(manifests.Schemas, "morph.schema.json")
	return jsonschema.MustCompileString("morph.schema.json", string(text))
})

func validate(text string) error {
	var native any
	if err := json.Unmarshal([]byte(text), &native); err != nil {
		return err
	}
	return schema().Validate(native)
}

func parse(t testing.TB, text string) *morph.File {
	t.Helper()
	f, err := morph.Parse("m.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// parseSound checks that a morph loads whole and meets the schema, and that its normal form does too.
func parseSound(t *testing.T, text string) *morph.File {
	t.Helper()
	f := parse(t, text)
	normal := morph.Format(f)
	again := parse(t, normal)
	if f.Dropped != nil || again.Dropped != nil {
		t.Errorf("dropped:\n%v\nand from the normal form:\n%v", f.Dropped, again.Dropped)
	}
	if !morph.Encode(again).Equal(morph.Encode(f)) {
		t.Errorf("the normal form reads back as\n%s\nnot\n%s", morph.Encode(again), morph.Encode(f))
	}
	for _, text := range []string{text, normal} {
		if err := validate(text); err != nil {
			t.Errorf("the schema refuses it: %#v", err)
		}
	}
	return f
}

func TestStartersLoadWholeAndPollNoHost(t *testing.T) {
	for _, s := range starters.All() {
		t.Run(s.ID, func(t *testing.T) {
			f := parseSound(t, string(s.Data))
			if _, missing := f.WithVars(nil); missing != nil || s.Name != f.Name || s.Description == "" {
				t.Errorf("missing vars %v, name %q, description %q", missing, s.Name, s.Description)
			}
			for _, p := range f.Pulses {
				if p.Remote() {
					t.Errorf("%s needs the network", p.URL)
				}
			}
		})
	}
}

func TestLabHasEveryBlock(t *testing.T) {
	lab, _ := starters.Get("lab")
	shown := map[string]bool{}
	for b := range parse(t, string(lab.Data)).AllBlocks() {
		shown[b.Kind()] = true
	}
	for _, b := range morph.Kinds() {
		if !shown[b.Kind()] {
			t.Errorf("the lab has no %s", b.Kind())
		}
	}
}

func TestGuideExamplesLoadWhole(t *testing.T) {
	examples := strings.Split(morph.Guide, "```json\n")[1:]
	if len(examples) < 2 {
		t.Fatal("the guide's examples were not found")
	}
	for _, example := range examples {
		text, _, _ := strings.Cut(example, "```")
		parseSound(t, text)
	}
}

func BenchmarkParse(b *testing.B) {
	lab, _ := starters.Get("lab")
	rows := `{"surface": {"items": [` + repeat(400, `{"id": "r#", "text": "Row #", "group": "todo", "owner": "someone"}`) + `]}}`
	for name, text := range map[string]string{"lab": string(lab.Data), "400 rows": rows} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(b, text)
			}
		})
	}
}
