package draw_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func choices(t *testing.T, part, field string) []string {
	t.Helper()
	var schema struct {
		Defs map[string]struct {
			Properties map[string]struct {
				Enum []string `json:"enum"`
			} `json:"properties"`
		} `json:"$defs"`
	}
	if err := json.Unmarshal(must(fs.ReadFile(manifests.Schemas, "morph.schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	words := schema.Defs[part].Properties[field].Enum
	if len(words) == 0 {
		t.Fatalf("the schema has no choices for %s.%s", part, field)
	}
	return words
}

// The lab is the sample, since it claims to have every block. The workspace's tests
// look for each place, target and slot in the window itself.
func TestAllThatTheSchemaAllowsIsDrawn(t *testing.T) {
	t.Parallel()
	project := morphstest.New(t)
	lab, _ := starters.Get("lab")
	project.Install("lab", string(lab.Data))
	m := new(draw.Easel).Morph(must(project.View(t.Context(), "lab")).Tree, draw.Setting{
		Embed: func(string, *viewtree.Tree, viewtree.Block) g.Node { return g.El("iframe") },
	})
	drawn := map[string]string{}
	for b := range m.Tree.AllBlocks() {
		drawn[b.Kind] = g.Group{m.Blocks([]viewtree.Block{*b}, draw.Column)}.String()
	}
	hasContent := regexp.MustCompile(`class="part"[^>]*><\w`)
	for _, kind := range choices(t, "Block", "kind") {
		if !hasContent.MatchString(drawn[kind]) || strings.Contains(drawn[kind], "cannot") {
			t.Errorf("a %s is drawn as %q", kind, drawn[kind])
		}
	}
	for _, target := range choices(t, "Extension", "target") {
		if draw.ShapeOf(target) == "" {
			t.Errorf("the target %s has no shape", target)
		}
	}
	for _, layout := range choices(t, "Surface", "layout") {
		if !slices.ContainsFunc(draw.Assets(), func(a ui.Asset) bool { return strings.Contains(a.Text, ".m-layout-"+layout+" > .m-columns") }) {
			t.Errorf("no style sheet arranges the layout %s", layout)
		}
	}
}

func TestTheStartersIconsNeedNoNetwork(t *testing.T) {
	t.Parallel()
	named := regexp.MustCompile(`"(?:icon|glyph)": "([a-z0-9-]+)"`)
	for _, starter := range starters.All() {
		for _, match := range named.FindAllSubmatch(starter.Data, -1) {
			if !ui.HasIcon(string(match[1])) {
				t.Errorf("%s names the icon %s", starter.ID, match[1])
			}
		}
	}
}
