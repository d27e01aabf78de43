package viewtree

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// AllBlocks yields the blocks of the surface, the extensions and the popups, each before those inside it.
func (t *Tree) AllBlocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		var lists [][]Block
		if s := t.Surface; s != nil {
			lists = append(lists, s.Blocks, s.Rail, s.Inspector)
		}
		for _, x := range t.Extensions {
			lists = append(lists, x.Blocks)
		}
		for _, p := range t.Popups {
			lists = append(lists, p.Blocks)
		}
		for _, blocks := range lists {
			if !walk(blocks, yield) {
				return
			}
		}
	}
}

func walk(blocks []Block, yield func(*Block) bool) bool {
	for i := range blocks {
		if !yield(&blocks[i]) || !walk(blocks[i].Blocks, yield) {
			return false
		}
		for _, section := range blocks[i].Sections {
			if !walk(section.Blocks, yield) {
				return false
			}
		}
	}
	return true
}

// AllRows yields each row once, wherever it stands.
func (t *Tree) AllRows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		var lists [][]Row
		if t.Surface != nil {
			lists = t.Surface.Board.rows()
		}
		for b := range t.AllBlocks() {
			lists = append(append(lists, b.Board.rows()...), b.Rows)
		}
		for _, p := range t.Pulses {
			lists = append(lists, p.Rows)
		}
		seen := map[string]bool{}
		for _, rows := range lists {
			for i := range rows {
				if row := &rows[i]; !seen[row.Key] {
					if seen[row.Key] = true; !yield(row) {
						return
					}
				}
			}
		}
	}
}

func (b *Board) rows() (byColumn [][]Row) {
	if b != nil {
		for _, column := range b.Columns {
			byColumn = append(byColumn, column.Rows)
		}
	}
	return byColumn
}

// A target is something that a person could name to press it.
type target struct {
	names []string // the first is the one to suggest
	event Event
	takes string // the kind of block, if the press takes a value
}

// Find returns the event of pressing what a person names: an intent, a control's
// label or id, a row's text or id, or "ROW › ACTION". For a card, the action may
// be the column to move it to. A field, notes, a slider or a toggle takes
// "LABEL › VALUE", and a timer "LABEL › start", pause or reset. ">" does for "›",
// and so does a space after a /command.
// Case and spacing count only between names that differ in nothing else.
func (t *Tree) Find(name string) (Event, error) {
	targets, name := t.targets(), strings.TrimSpace(name)
	wanted := strings.ReplaceAll(name, " > ", " › ")
	for _, matches := range []func(have string) bool{
		func(have string) bool { return have == name || have == wanted },
		func(have string) bool { return isAlike(have, name) || isAlike(have, wanted) },
	} {
		if found := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !slices.ContainsFunc(t.names, matches) }); len(found) > 0 {
			return t.onlyOf(found, name)
		}
	}
	for _, target := range targets {
		if event, ok := target.withValue(name); ok {
			return event, nil
		}
	}
	var names []string
	seen := map[string]bool{}
	for _, target := range targets {
		if !seen[target.names[0]] {
			names, seen[target.names[0]] = append(names, target.names[0]), true
		}
	}
	if hint := document.Suggest(wanted, names); hint != "" {
		return Event{}, fmt.Errorf("%s has nothing to press called %q; %s", t.ID, name, oneLine(hint))
	}
	return Event{}, fmt.Errorf("%s has nothing to press called %q", t.ID, name)
}

func isAlike(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}

// onlyOf takes the first of some controls that share a label, but never guesses at a row.
func (t *Tree) onlyOf(found []target, name string) (Event, error) {
	first := found[0].event
	for _, other := range found {
		if first.Row != "" && other.event.Row != first.Row {
			return Event{}, fmt.Errorf("%s has more than one row that fits %q; name one by its id, or as %q or %q", t.ID, name, first.Row, other.event.Row)
		}
	}
	return first, nil
}

func (t target) withValue(name string) (Event, bool) {
	separators := []string{"›", ">"}
	if t.takes == "command" {
		separators = append(separators, " ")
	}
	for _, separator := range separators {
		label, given, ok := strings.Cut(name, separator)
		if !ok || t.takes == "" || !slices.ContainsFunc(t.names, func(have string) bool { return strings.EqualFold(have, strings.TrimSpace(label)) }) {
			continue
		}
		given = strings.TrimSpace(given)
		switch t.takes {
		case "timer":
			t.event.Verb = Verb(strings.ToLower(given))
			return t.event, slices.Contains([]Verb{Start, Pause, Reset}, t.event.Verb)
		case "slider":
			t.event.Value, _ = value.Parse([]byte(given))
			return t.event, t.event.Value.Kind() == value.KindNumber
		case "toggle", "checkbox":
			on, err := strconv.ParseBool(strings.NewReplacer("on", "true", "off", "false").Replace(strings.ToLower(given)))
			t.event.Value = value.Bool(on)
			return t.event, err == nil
		}
		t.event.Value = value.Text(given)
		return t.event, true
	}
	return Event{}, false
}

func (t *Tree) targets() (targets []target) {
	add := func(event Event, takes string, names ...string) {
		if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) > 0 {
			targets = append(targets, target{names, event, takes})
		}
	}
	press := func(control string) Event { return Event{Type: Press, Control: control} }
	controls := slices.Concat(t.Toolbar, t.Palette, t.Welcome)
	if t.Surface != nil {
		controls = slices.Concat(t.Surface.Actions, controls)
	}
	for _, name := range t.Intents {
		add(Event{Type: Intent, Name: name}, "", name)
	}
	for _, p := range t.Popups {
		controls = append(controls, p.Actions...)
	}
	if t.Status != nil {
		controls = append(controls, *t.Status)
	}
	kanbans, selectable := map[string][]*Block{}, map[string]bool{}
	for b := range t.AllBlocks() {
		for _, c := range b.Controls {
			add(press(c.ID), "", c.Label, cmp.Or(b.Label, b.Kind)+" › "+c.Label, c.ID)
		}
		for _, item := range b.Items {
			if item.Control != "" && item.Row == "" {
				add(press(item.Control), "", item.Label, item.Control)
			}
		}
		for _, row := range b.Rows {
			selectable[row.Key] = selectable[row.Key] || b.Select
		}
		for _, row := range slices.Concat(b.Board.rows()...) {
			kanbans[row.Key] = append(kanbans[row.Key], b)
		}
		if b.Control != "" && b.Board == nil {
			add(press(b.Control), b.Kind, b.Label, b.Button, b.Placeholder, b.ID, b.Kind, b.Control)
		}
		for _, note := range b.Notes {
			for _, verb := range []Verb{Check, Delete} {
				add(Event{Type: Press, Control: b.Control, Verb: verb, Note: note.ID}, "", note.Text+" › "+string(verb))
			}
		}
	}
	for _, c := range controls {
		if c.ID != "" {
			add(press(c.ID), "", c.Label, c.ID)
		}
	}
	for _, c := range t.Commands {
		add(press(c.Control), "command", "/"+c.Name)
	}
	for _, x := range t.Reflexes {
		add(press(x.Control), "", x.Keys, x.Label)
	}
	for row := range t.AllRows() {
		part := func(event Event, labels ...string) {
			var names []string
			for _, label := range labels {
				names = append(names, row.Text+" › "+label, row.ID+" › "+label, row.Key+" › "+label)
			}
			event.Row = row.Key
			add(event, "", names...)
		}
		click := Event{Type: Press, Control: row.Click, Row: row.Key}
		if row.Click == "" || selectable[row.Key] {
			click = Event{Type: Select, Row: row.Key}
		}
		add(click, "", row.Text, row.ID, row.Key)
		for _, c := range row.Actions {
			part(press(c.ID), cmp.Or(c.Label, c.Icon))
		}
		for _, b := range kanbans[row.Key] {
			for _, column := range b.Board.Columns {
				part(Event{Type: Move, Control: b.Control, Column: column.ID}, column.Label, column.ID)
			}
		}
		part(Event{Type: Select}, "select")
	}
	return targets
}
