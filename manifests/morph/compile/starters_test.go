package compile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/manifests/morph/starters"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func TestEveryControlOfEveryStarterWorks(t *testing.T) {
	t.Parallel()
	for _, starter := range starters.All() {
		t.Run(starter.ID, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, string(starter.Data))
			h.send(viewtree.Event{Type: viewtree.Render})
			var controls []string
			for b := range h.tree.AllBlocks() {
				for _, c := range b.Controls {
					controls = append(controls, c.ID)
				}
				if b.Control != "" && b.Kind != "kanban" {
					controls = append(controls, b.Control)
				}
			}
			for _, id := range controls {
				h.send(viewtree.Event{Type: viewtree.Press, Control: id, Value: value.Text("7")})
				ran := func(c receipt.Cell) bool { return strings.HasPrefix(c.Path, id) && c.Status == receipt.StatusCommitted }
				if !slices.ContainsFunc(h.receipt.Cells, ran) {
					t.Errorf("no cell of %s ran", id)
				}
			}
		})
	}
}
