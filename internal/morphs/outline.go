package morphs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// An outline writes the structure of a morph.
type outline struct {
	*lines
	morph *Morph
	views map[string]string
}

func (o outline) screen(screen *Screen) {
	tree := screen.Tree
	if s := tree.Surface; s != nil {
		o.add("surface: %s", view.Joined(quoted(s.Title), "place "+s.Place, labelled("slot", s.Slot), labelled("layout", s.Layout), labelled("chrome", s.Chrome)))
		o.blocks("  ", s.Blocks)
		o.section("  ", "rail", s.Rail)
		o.section("  ", "inspector", s.Inspector)
		o.board("  ", s.Board)
		o.controls("  actions", s.Actions)
	}
	for _, e := range tree.Extensions {
		state := onOrOff(slices.Contains(o.morph.Extensions, e.ID))
		o.section("", "extension "+view.Joined(e.ID, e.Target, state), e.Blocks)
	}
	for _, p := range tree.Popups {
		o.add("popup %s:", view.Joined(p.ID, p.Shape))
		o.blocks("  ", p.Blocks)
		o.controls("  actions", p.Actions)
	}
	o.chrome(tree)
	for _, p := range tree.Pulses {
		o.add("pulse %s: %s", p.ID, p.Health())
		o.rows("  ", p.Rows)
	}
	if h := screen.Helper; h != nil {
		o.add("%s", view.Joined(h.String(), h.Reason))
		for line := range strings.Lines(h.Output) {
			o.add("  | %s", strings.TrimRight(line, "\r\n"))
		}
	}
	if tree.State.Len() > 0 {
		o.add("state: %s", tree.State)
	}
	if screen.Run != "" {
		o.add("last event: %s", screen.Run)
	}
}

// chrome writes what the morph adds around its panel.
func (o outline) chrome(tree *viewtree.Tree) {
	if tree.Status != nil {
		o.add("status: %s", quoted(tree.Status.Label))
	}
	o.controls("toolbar", tree.Toolbar)
	o.controls("palette", tree.Palette)
	o.controls("welcome", tree.Welcome)
	list(o, "commands", tree.Commands, func(c viewtree.Command) string { return "/" + c.Name })
	list(o, "reflexes", tree.Reflexes, func(r viewtree.Reflex) string { return r.Keys })
	list(o, "intents", tree.Intents, quoted)
	if pigment, err := value.From(tree.Pigment); err == nil && tree.Pigment != nil {
		o.add("pigment: %s", pigment)
	}
	list(o, "left for each chat to fill", tree.LaneHoles, func(hole string) string { return hole })
}

func (o outline) agentLayer() {
	f := o.morph.File
	for _, t := range f.Triggers {
		o.add("trigger: %s", view.Joined(t.On, labelled("match", t.Match), labelled("pulse", t.Pulse), labelled("at", t.At), fmt.Sprint("cooldown ", t.Cooldown, " s")))
	}
	list(o, "instructions for", slices.Sorted(maps.Keys(f.Instructions)), quoted)
	if len(f.Rules) > 0 {
		o.add("%s", view.Count(len(f.Rules), "rule"))
	}
	for _, lookup := range f.Lookups {
		o.add("lookup: %s", lookup.Name)
	}
	for _, g := range f.Guards {
		o.add("guard: %s", view.Joined(g.Decision, g.Tool, g.Match, labelled("taint", g.Taint)))
	}
}

func (o outline) section(margin, name string, blocks []viewtree.Block) {
	if len(blocks) > 0 {
		o.add("%s%s:", margin, name)
		o.blocks(margin+"  ", blocks)
	}
}

func (o outline) blocks(margin string, blocks []viewtree.Block) {
	for _, b := range blocks {
		facts := []string{b.Kind, quoted(cmp.Or(b.Label, b.Title, b.Text))}
		if n := len(b.Items) + len(b.Table) + len(b.Notes) + len(b.Rows); n > 0 || b.Kind == "list" {
			facts = append(facts, view.Count(n, "item"))
		}
		facts = append(facts, o.views[b.ID])
		o.add("%s%s", margin, view.Joined(facts...))
		inner := margin + "  "
		o.controls(inner+"controls", b.Controls)
		o.rows(inner, b.Rows)
		o.board(inner, b.Board)
		o.blocks(inner, b.Blocks)
		for i, s := range b.Sections {
			o.section(inner, cmp.Or(quoted(s.Label), fmt.Sprint("part ", i+1)), s.Blocks)
		}
	}
}

func (o outline) board(margin string, board *viewtree.Board) {
	if board == nil {
		return
	}
	for _, column := range board.Columns {
		o.add("%scolumn %s: %s", margin, cmp.Or(quoted(column.ID), "of no group"), view.Count(len(column.Rows), "card"))
		o.rows(margin+"  ", column.Rows)
	}
	list(o, margin+"lanes", board.Lanes, func(l viewtree.BoardLane) string { return quoted(l.ID) })
	for _, group := range slices.Sorted(maps.Keys(board.Unplaced)) {
		o.add("%sthe group %q matches no column, so %s can never appear", margin, group, view.Count(board.Unplaced[group], "card"))
	}
}

func (o outline) rows(margin string, rows []viewtree.Row) {
	const shown = 3
	for _, row := range rows[:min(len(rows), shown)] {
		var actions []string
		for _, action := range row.Actions {
			actions = append(actions, action.Label)
		}
		fields, _ := value.From(row) // which came from JSON
		if fields = fields.With("key", value.Value{}).With("click", value.Value{}); len(actions) > 0 {
			fields = fields.With("actions", value.Texts(actions))
		}
		o.add("%srow %s", margin, fields)
	}
}

func (o outline) controls(name string, controls []viewtree.Control) {
	list(o, name, controls, func(c viewtree.Control) string { return cmp.Or(quoted(c.Label), "(no label)") })
}

func list[T any](o outline, name string, items []T, describe func(T) string) {
	var names []string
	for _, item := range items {
		names = append(names, describe(item))
	}
	if len(names) > 0 {
		o.add("%s: %s", name, strings.Join(names, ", "))
	}
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return value.Text(text).Excerpt()
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}
