package diagram

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// graphOf returns n cells, each fed by those that producers names.
func graphOf(n int, producers func(i int) []int) *view.Graph {
	g := &view.Graph{Nodes: make([]view.Node, n)}
	for i := range n {
		g.Nodes[i] = view.Node{ID: fmt.Sprint("c", i), Kind: organism.KindFn, Status: receipt.StatusCommitted}
		for _, p := range producers(i) {
			if p >= 0 && p < i {
				g.Nodes[i].Edges = append(g.Nodes[i].Edges, view.Edge{Cell: fmt.Sprint("c", p), From: "out", To: "in", Producer: p})
			}
		}
	}
	return g
}

func randomGraph(seed uint64) *view.Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	g := graphOf(1+random.IntN(40), func(i int) []int {
		return []int{random.IntN(i + 1), random.IntN(i + 1), random.IntN(i + 1)}[:random.IntN(4)]
	})
	for i := range g.Nodes {
		node := &g.Nodes[i]
		node.Detail = strings.Repeat("x", random.IntN(40))
		if len(node.Edges) > 0 && random.IntN(3) == 0 {
			node.Edges[0].Guard = strings.Repeat("y", 1+random.IntN(40))
		}
		if seed < 1000 && random.IntN(20) == 0 {
			node.Kind, node.Inside = organism.KindOrganism, []*view.Graph{randomGraph(seed + 1000)}
		}
	}
	return g
}

func TestBoxesStayApartAndLinksPointDown(t *testing.T) {
	for seed := range uint64(100) {
		d := New(randomGraph(seed), nil)
		unfolded := map[*box]bool{}
		for _, b := range d.boxes {
			unfolded[b] = b.inside != nil
		}
		p, err := d.layOut(d.root.inside, unfolded)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, a := range p.Boxes {
			if a.X < 0 || a.Y < 0 || a.X+a.Width > p.Width || a.Y+a.Height > p.Height {
				t.Errorf("seed %d: %s is off the sheet", seed, a.Key)
			}
			for _, b := range p.Boxes[:i] {
				if a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height {
					t.Errorf("seed %d: %s covers %s", seed, a.Key, b.Key)
				}
			}
		}
		for i, l := range d.root.inside.links {
			if from, to := p.Boxes[l.from], p.Boxes[l.to]; from.Y+from.Height >= to.Y || strings.Contains(p.Links[i].Path, "-") {
				t.Errorf("seed %d: the link from %s to %s is %s", seed, from.Key, to.Key, p.Links[i].Path)
			}
		}
	}
}

func TestTheSameGraphGivesTheSameFile(t *testing.T) {
	for seed := range uint64(20) {
		first, _ := SVG(randomGraph(seed))
		if again, err := SVG(randomGraph(seed)); err != nil || again != first {
			t.Fatalf("seed %d: another drawing, or %v", seed, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = `"></text><script>&x;` + "\x00\x1b\uFFFF"
	g := graphOf(2, func(int) []int { return []int{0} })
	g.Title, g.Nodes[0].Detail, g.Nodes[1].Edges[0].Guard, g.Nodes[1].Edges[0].Condition = markup, markup, markup, markup
	file, err := SVG(g)
	if err != nil {
		t.Fatal(err)
	}
	asText := 0
	for decoder := xml.NewDecoder(strings.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "script" {
			t.Error("the file has a script")
		} else if text, ok := token.(xml.CharData); ok && strings.Contains(string(text), "<script>") {
			asText++
		}
	}
	if asText != 6 || strings.Contains(file, "var(") {
		t.Errorf("the markup stands %d times as text, want 6, and no CSS variable:\n%s", asText, file)
	}
}

func TestEveryCellOfALargeGraphIsOnASmallSheet(t *testing.T) {
	for name, g := range map[string]*view.Graph{
		"chain": graphOf(10_001, func(i int) []int { return []int{i - 1} }),
		"fan":   graphOf(10_000, func(int) []int { return []int{0} }),
		"dense": graphOf(110, func(i int) []int { return []int{0, 1, i / 2, i - 1} }),
	} {
		g.Nodes[107].Status = receipt.StatusFailed
		d := New(g, nil)
		for _, node := range g.Nodes {
			outer := d.root
			for _, key := range append(d.Trail(node.ID), node.ID) {
				if len(outer.inside.boxes) > mostParts || !slices.Contains(outer.inside.boxes, d.boxes[key]) {
					t.Fatalf("%s: %s is not among the %d boxes in %q", name, key, len(outer.inside.boxes), outer.Key)
				}
				outer = d.boxes[key]
			}
		}
		for _, key := range d.Trail("c107") {
			if b := d.boxes[key]; b.Status != receipt.StatusFailed || !strings.HasSuffix(b.Detail, ", 1 failed") {
				t.Errorf("%s: %s folds a failure, and is %s, with %q", name, key, b.Status, b.Detail)
			}
		}
	}
}
