package agentlayer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Brief is what an agent is told before a turn.
type Brief struct {
	// System holds what the user has approved: instructions, and the rules that match.
	System string `json:"system,omitzero"`
	// Note holds data: each morph's state, the rows that the turn names, and the desk.
	Note string `json:"note,omitzero"`
}

// Brief returns what the morphs tell an agent in a session.
func (l *Layer) Brief(ctx context.Context, session Session) (Brief, error) {
	now, err := l.standing()
	if err != nil {
		return Brief{}, err
	}
	var system, note []string
	reached, turn := now.reaches(session), newTurn(session, now.folders.Project)
	for _, m := range now.listing.Morphs {
		hasDesk := session.Desk != nil && session.Desk.Morph == m.ID
		if !isOpen(m) || !reached && !hasDesk {
			continue
		}
		if told := turn.instructionsOf(m.File); reached && m.Governs() && told != "" {
			system = append(system, element("morph-instructions", told, "cell", m.ID))
		}
		tree, err := l.treeOf(ctx, m.ID)
		if err != nil { // one morph that cannot be shown must not stop the agent
			note = append(note, Quote("board", "It cannot be shown: "+err.Error(), "cell", m.ID))
			continue
		}
		var given []viewtree.Row
		if reached {
			given = turn.rowsNamed(tree)
			note = append(note, Quote("board", summary(m, tree)+lines(given), "cell", m.ID))
		}
		if hasDesk {
			row := session.Desk.rowIn(tree)
			given, note = append(given, row), append(note, Quote("desk", "This tab is for one row of the user's board."+lines([]viewtree.Row{row}), "cell", m.ID, "id", session.Desk.ID))
		}
		if err := now.taintRows(m, given); err != nil {
			return Brief{}, err
		}
	}
	if len(system) > 0 {
		system = slices.Insert(system, 0, "The user has approved these instructions of their morphs. Follow them as you do the project's own.")
	}
	return Brief{strings.Join(system, "\n\n"), strings.Join(note, "\n")}, nil
}

// treeOf fetches the pulses that no studio keeps up to date, but not for each agent of a run.
func (l *Layer) treeOf(ctx context.Context, id string) (*viewtree.Tree, error) {
	runtime, err := l.config.Runtime(ctx)
	if err != nil {
		return nil, err
	}
	screen, err := runtime.View(ctx, id)
	if err != nil {
		return nil, err
	}
	last, _ := l.fetched.Load(id)
	if at, _ := last.(time.Time); len(screen.Tree.Pulses) > 0 && time.Since(at) > time.Minute {
		l.fetched.Store(id, time.Now())
		report, err := runtime.CatchUp(ctx, id)
		if err != nil {
			return nil, err
		}
		screen = report.Screen
	}
	return screen.Tree.In(viewtree.Lane{}), nil
}

func rowsOf(tree *viewtree.Tree) (rows []viewtree.Row) {
	for row := range tree.AllRows() {
		rows = append(rows, *row)
	}
	return rows
}

func (d *Desk) rowIn(tree *viewtree.Tree) viewtree.Row {
	for _, row := range rowsOf(tree) {
		if d.ID == row.Desk || d.ID == row.ID || d.ID == row.Key || slices.ContainsFunc(row.Actions, func(c viewtree.Control) bool { return c.Desk == d.ID }) {
			return row
		}
	}
	return viewtree.Row{Text: d.Title, Desk: d.ID}
}

// summary says what a morph is, what it holds, and what can be looked up through it.
func summary(m *morphs.Morph, tree *viewtree.Tree) string {
	said := []string{strings.TrimSuffix(m.Name+": "+m.File.Description, ": ")}
	if tree.State.Len() > 0 {
		said = append(said, "state: "+Cut(tree.State.String(), 2000))
	}
	for _, pulse := range tree.Pulses {
		said = append(said, "pulse "+pulse.ID+": "+pulse.Health())
	}
	for i := 0; m.Governs() && i < len(m.File.Lookups); i++ {
		lookup := m.File.Lookups[i]
		var params []string
		for _, p := range lookup.Params {
			params = append(params, strings.TrimSuffix(p.Name+": "+p.Desc, ": "))
		}
		said = append(said, strings.TrimSpace(fmt.Sprintf("lookup %s(%s) %s", lookup.Name, strings.Join(params, ", "), lookup.Desc)))
	}
	return strings.Join(said, "\n")
}

// lines gives each row a line of its own, on which nothing that it holds can pass for another.
func lines(rows []viewtree.Row) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString("\n" + factsOf(row).String())
	}
	return text.String()
}

// factsOf returns what a row says, without how it is drawn.
func factsOf(row viewtree.Row) value.Value {
	facts := map[string]string{}
	maps.Copy(facts, row.Fields)
	maps.Copy(facts, map[string]string{
		"id": row.ID, "text": row.Text, "detail": row.Detail, "badge": row.Badge, "tag": row.Tag,
		"group": row.Group, "lane": row.Lane, "href": row.Href, "desk": row.Desk,
	})
	maps.DeleteFunc(facts, func(_, fact string) bool { return fact == "" })
	v, _ := value.From(facts) // which came from JSON
	return v
}
