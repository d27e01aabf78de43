package compile_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestEveryKindOfBlockHasACell(t *testing.T) {
	t.Parallel()
	for _, block := range morph.Kinds() {
		program, err := compile.Compile("m", &morph.File{Name: "M", Surface: &morph.Surface{Blocks: morph.Blocks{block}}})
		if err != nil {
			t.Errorf("%s: %v", block.Kind(), err)
		} else if !slices.ContainsFunc(program.Events.Cells, func(c organism.Cell) bool { return c.ID == block.Kind() }) {
			t.Errorf("%s has no cell", block.Kind())
		}
	}
}

func TestTheSameFileGivesTheSameGraph(t *testing.T) {
	t.Parallel()
	for _, starter := range starters.All() {
		a, b := newHost(t, string(starter.Data)).program, newHost(t, string(starter.Data)).program
		if a.Events.Manifest.Digest != b.Events.Manifest.Digest {
			t.Errorf("%s compiles to two graphs", starter.ID)
		}
	}
}

func TestEachMorphHasASlotOfItsOwn(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, id := range []string{"a-b", "a_b", "A-b", "a b", "日本", "中国", strings.Repeat("x", 80), strings.Repeat("x", 81)} {
		program, err := compile.Compile(id, &morph.File{Name: id})
		if err != nil || seen[program.Slot] {
			t.Fatalf("%s: %v", id, err)
		}
		seen[program.Slot] = true
	}
}

func TestShuffleDrawsOnlyForANewValue(t *testing.T) {
	t.Parallel()
	h := newHost(t, `{"state": {"song": 0}, "pigment": {"theme": "{{state.song | shuffle:a:b:c | upper}}"}}`)
	last, seen := "", map[string]bool{}
	for song := range 40 {
		h.send(viewtree.Event{Type: viewtree.Change, Value: value.MustParse(`{"inc":"song"}`)})
		theme := h.tree.Pigment.Theme
		h.send(viewtree.Event{Type: viewtree.Render})
		if theme == last || h.tree.Pigment.Theme != theme || h.wrote || h.draws != song+1 {
			t.Fatalf("song %d: %s, then %s and %s, after %d draws", song, last, theme, h.tree.Pigment.Theme, h.draws)
		}
		last, seen[theme] = theme, true
	}
	if len(seen) != 3 || !seen["A"] {
		t.Errorf("the themes were %v", seen)
	}
}

func TestANewStartingValueAppearsBesideSavedOnes(t *testing.T) {
	t.Parallel()
	h := newHost(t, `{"state": {"a": 1, "b": 1}}`)
	h.send(viewtree.Event{Type: viewtree.Change, Value: value.MustParse(`{"inc":"a"}`)})
	h.load(`{"state": {"a": 0, "b": 5, "c": 6}}`)
	h.send(viewtree.Event{Type: viewtree.Render})
	if got := h.tree.State.String(); got != `{"a":2,"b":5,"c":6}` {
		t.Error(got)
	}
}

func TestLongTextIsShortened(t *testing.T) {
	t.Parallel()
	h := newHost(t, `{
		"surface": {"title": "{{pulses.p.rows.0.long}}"},
		"pulses": [{"id": "p", "url": "http://127.0.0.1:1/", "map": {"text": "t", "long": "{{long}}", "brief": "{{brief}}"}}],
		"lookups": [{"name": "all", "url": "http://127.0.0.1:1/"}]}`)
	long := value.Object().With("long", value.Text(strings.Repeat("é", 20000))).With("brief", value.Text("kept"))
	h.send(h.fetched("p", long))
	facts := h.tree.Surface.Board.Columns[0].Rows[0].Fields
	if len(facts["long"]) > 2048 || !strings.HasSuffix(facts["long"], "é…") || facts["brief"] != "kept" || len([]rune(h.tree.Surface.Title)) != 120 {
		t.Errorf("%v %q", facts, h.tree.Surface.Title)
	}
	result := h.run(h.program.Lookups["all"], compile.DataArgs(value.Object())).Outputs.Get("result").TextOrEmpty()
	if n := len([]rune(result)); n != 12000 {
		t.Errorf("a model would be given %d characters", n)
	}
}

const tracker = `{
	"name": "Tracker", "state": {"n": 0},
	"pulses": [{"id": "cards", "url": "http://127.0.0.1:1/", "limit": 400, "map": {
		"id": "{{key}}", "text": "{{key}} {{fields.summary}}", "detail": "{{fields.about}}", "group": "{{fields.status}}", "badge": "{{fields.rank | map:1=high:2=low}}",
		"href": "https://example.com/{{key}}", "desk": "{{key}}", "prompt": "Work on {{key}}.", "owner": "{{fields.owner}}",
		"actions": [{"label": "Start", "run": "Implement {{text}}."}]}}],
	"status": {"text": "{{pulses.cards.count | plural:card}}"},
	"surface": {"place": "canvas", "blocks": [
		{"kind": "stats", "items": [{"label": "Presses", "value": "{{state.n}}"}]},
		{"kind": "button", "label": "More", "state": {"inc": "n"}},
		{"kind": "kanban", "columns": ["s0", "s1", "s2", "s3"]}],
		"inspector": [{"kind": "text", "text": "{{text}}"}]}}`

func cards(version int) value.Value {
	var items []value.Value
	for i := range 400 {
		items = append(items, value.MustParse(fmt.Sprintf(`{"key": "K-%d", "unmapped": "do not record", "fields": {
			"summary": "The export drops its last row", "about": "Seen %d times, on a file with no final line break", "status": "s%d", "rank": %d, "owner": "ana"}}`,
			i, version, i%4, i%3)))
	}
	return value.List(items...)
}

func TestAReceiptHoldsTheItemsOnce(t *testing.T) {
	t.Parallel()
	h := newHost(t, tracker)
	h.send(h.fetched("cards", cards(0)))
	items := h.reading.Body.Size()
	if bytes.Contains(h.receipt.Bytes(), []byte("do not record")) {
		t.Error("the receipt holds a field that no template names")
	}
	h.send(must(h.tree.Find("More")))
	if got := len(slices.Collect(h.tree.AllRows())); got != 400 {
		t.Fatalf("%d rows", got)
	}
	text := h.receipt.Bytes()
	t.Logf("%d bytes, for %d of items", len(text), items)
	if n := bytes.Count(text, []byte("The export drops")); n != 400 || len(text) > items+32<<10 {
		t.Errorf("the receipt has %d bytes and %d summaries, for %d bytes of items", len(text), n, items)
	}
}

// BenchmarkEvent times a whole run on a board of 400 rows, from the event to the typed tree and the sealed receipt.
func BenchmarkEvent(b *testing.B) {
	for _, name := range []string{"press", "select", "move", "poll"} {
		b.Run(name, func(b *testing.B) {
			h := newHost(b, tracker)
			bodies := []value.Value{cards(0), cards(1)}
			h.send(h.fetched("cards", bodies[1]))
			events := map[string][]viewtree.Event{
				"press":  {must(h.tree.Find("More"))},
				"select": {must(h.tree.Find("K-398 › select")), must(h.tree.Find("K-399 › select"))},
				"move":   {must(h.tree.Find("K-399 › s0")), must(h.tree.Find("K-399 › s1"))},
			}[name]
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if events == nil {
					h.send(h.fetched("cards", bodies[i%2]))
				} else {
					h.send(events[i%len(events)])
				}
				if !h.wrote {
					b.Fatal("the event changed nothing")
				}
			}
			b.ReportMetric(float64(len(h.receipt.Bytes())), "B/receipt")
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	f := must(morph.Parse("lab.json", starters.All()[0].Data))
	for b.Loop() {
		must(compile.Compile("lab", f))
	}
}
