package morphs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/document"
)

// Press works a control as a click would. target is the name of an intent, the label
// of a control, the text of a row, or "ROW › ACTION". with holds what else the event
// needs, as a person would type it: a Value, a Verb, the text of a Note, an intent's
// Values, or the Column to drop the row in.
//
// No person has clicked, so the app is only offered a prompt that the control would
// send, and a call waits for [Runtime.Confirm] as it would on screen.
func (r *Runtime) Press(ctx context.Context, id, target string, with viewtree.Event) (*Report, error) {
	return r.reportOn(ctx, id, func(e *errand) error {
		if err := e.catchUp(ctx); err != nil {
			return err
		}
		screen, err := e.startFrom(ctx)
		if err != nil {
			return err
		}
		eventFor := findPress
		if with.Column != "" {
			eventFor = findMove
		}
		event, err := eventFor(screen.Tree, target, with)
		if err != nil {
			return misuse{err}
		}
		if e.morph.IsLive() {
			if _, err := r.admit(e.morph, event); err != nil {
				return err
			}
		}
		return e.deliver(ctx, input{event: event})
	})
}

func findPress(tree *viewtree.Tree, target string, with viewtree.Event) (viewtree.Event, error) {
	event, err := find(tree, target)
	if err != nil {
		return event, err
	}
	event.Verb, event.Values, event.Lane, event.Model = cmp.Or(with.Verb, event.Verb), with.Values, with.Lane, with.Model
	if !with.Value.IsZero() {
		event.Value = with.Value
	}
	for block := range allBlocks(tree) {
		if block.Control == "" || block.Control != event.Control {
			continue
		}
		isScalar := slices.Contains([]string{"slider", "toggle", "checkbox"}, block.Kind) || event.Verb == viewtree.Reorder
		if typed, isText := event.Value.Text(); isText && isScalar {
			event.Value = Scalar(typed)
		}
		if with.Note != "" {
			note, err := pick("note", with.Note, block.Notes, func(n viewtree.Note) []string { return []string{n.Text, n.ID} })
			event.Note = note.ID
			return event, err
		}
	}
	return event, nil
}

func findMove(tree *viewtree.Tree, target string, with viewtree.Event) (viewtree.Event, error) {
	missed := fmt.Errorf("%s has no kanban to move %q on", tree.ID, target)
	for block := range allBlocks(tree) {
		if block.Board == nil {
			continue
		}
		var rows []viewtree.Row
		for _, column := range block.Board.Columns {
			rows = append(rows, column.Rows...)
		}
		row, err := pick("card", target, rows, func(r viewtree.Row) []string { return []string{r.Text, r.ID, r.Key} })
		if missed = err; err == nil {
			column, err := pick("column", with.Column, block.Board.Columns, func(c viewtree.Column) []string { return []string{c.ID, c.Label} })
			return viewtree.Event{Type: viewtree.Move, Control: block.Control, Row: row.Key, Column: column.ID, Lane: with.Lane, Model: with.Model}, err
		}
	}
	return viewtree.Event{}, missed
}

// pick returns the one item that has a name, in any case.
func pick[T any](noun, name string, items []T, namesOf func(T) []string) (none T, _ error) {
	var fitting []T
	var known, keys []string
	for _, item := range items {
		names := namesOf(item)
		if known = append(known, names[0]); slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, name) }) {
			fitting, keys = append(fitting, item), append(keys, names[len(names)-1])
		}
	}
	switch len(fitting) {
	case 0:
		return none, fmt.Errorf("there is no %s %q; %s", noun, name, cmp.Or(document.Suggest(name, known), "there are none"))
	case 1:
		return fitting[0], nil
	}
	return none, fmt.Errorf("%q fits more than one %s; write one of %s", name, noun, strings.Join(keys, ", "))
}
