package compile_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

var seeds = flag.Uint64("seeds", 10, "how many odd morphs to try")

var oddTexts = []string{
	"", " ", "$", "'\"\\ \n\t日本😀", "{{", "}}{{}}", "{{state}}", "{{state.n | nothing}}", "{{lane.label}}", "{{name | shuffle}}", "[z-a]",
	"{{pulses.bugs.rows}}", "{{pulses.specs.rows.-1.text | shuffle:a}}", "{{pulses.api.rows.0.id}}", "{{@row}}", "{{@now | ago}}", "{{var:UNSET}}", "state", "row",
}

// garble puts odd text in the place of some of the text in v.
func garble(v value.Value, random *rand.Rand) value.Value {
	switch v.Kind() {
	case value.KindText:
		if random.IntN(7) == 0 {
			return value.Text(oddTexts[random.IntN(len(oddTexts))])
		}
	case value.KindList:
		list := value.List()
		for item := range v.Items() {
			list = list.Append(garble(item, random))
		}
		return list
	case value.KindObject:
		for name, member := range v.Members() {
			if name != "kind" {
				v = v.With(name, garble(member, random))
			}
		}
	}
	return v
}

// Whatever the reader lets through must compile and draw, whatever its feeds hold.
func TestOddMorphsCompileAndDraw(t *testing.T) {
	t.Parallel()
	files := []string{"app", "controls", "data", "kanban", "pulses"}
	items := value.MustParse(`[{"n": 1, "id": [1], "key": {"a": null}, "title": "T", "summary": "S", "status": "todo", "stage": "open", "name": "x", "path": 3}, 7, null, []]`)
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		source := garble(value.MustParse(string(must(txtar.ParseFile("testdata/" + files[seed%5] + ".txtar")).Files[0].Data)), random)
		f, _ := must(morph.Parse("odd.json", source.ReadOnlyBytes())).WithVars(nil)
		h := newHost(t, "{}")
		var err error
		if h.program, err = compile.Compile("odd", f); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, source)
		}
		t.Logf("seed %d: %v", seed, h.program.Reach().Lines())
		h.send(viewtree.Event{Type: viewtree.Render})
		for _, pulse := range f.Pulses {
			h.send(h.fetched(pulse.ID, garble(items, random)))
		}
		h.tree.Text(40)
		var events []viewtree.Event
		for row := range h.tree.AllRows() {
			events = append(events, viewtree.Event{Type: viewtree.Select, Row: row.Key}, viewtree.Event{Type: viewtree.Press, Control: row.Click, Row: row.Key})
			for _, action := range row.Actions {
				events = append(events, viewtree.Event{Type: viewtree.Press, Control: action.ID, Row: row.Key})
			}
		}
		for b := range h.tree.AllBlocks() {
			events = append(events, viewtree.Event{Type: viewtree.Press, Control: b.Control, Value: value.Text(oddTexts[3])})
			if b.Board != nil {
				for _, row := range b.Board.Columns[0].Rows {
					events = append(events, viewtree.Event{Type: viewtree.Move, Control: b.Control, Row: row.Key, Column: b.Board.Columns[len(b.Board.Columns)-1].ID})
				}
			}
		}
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		for _, event := range events[:min(len(events), 4)] {
			h.send(event)
		}
	}
}
