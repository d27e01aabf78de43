package morphs

import (
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Report is what came of working a morph.
type Report struct {
	Morph string `json:"morph"`
	// Rehearsed says that the morph is not live. Its events ran all the same, but
	// nothing was stored, sent, written or shown, and no network was read.
	Rehearsed bool     `json:"rehearsed,omitzero"`
	Simulated string   `json:"simulated,omitzero"`
	Runs      []string `json:"runs,omitempty"` // in order

	State  []Difference `json:"state,omitempty"`
	Pulses []Difference `json:"pulses,omitempty"`
	Rows   []Difference `json:"rows,omitempty"`
	// Redrawn says that the screen differs, if only by a timer or by a card's place.
	Redrawn bool `json:"redrawn,omitzero"`

	Triggers []Firing          `json:"triggers,omitempty"`
	Effects  []viewtree.Effect `json:"effects,omitempty"` // on the app
	Calls    []Sent            `json:"calls,omitempty"`
	Waiting  []Confirmation    `json:"waiting,omitempty"`
	Withheld []string          `json:"withheld,omitempty"` // why a call was not made

	Screen *Screen `json:"-"` // afterwards
	before *Screen
}

// Difference is a key of the state, a pulse or a row, before and after.
type Difference struct {
	Name   string      `json:"name"`
	Before value.Value `json:"before,omitzero"` // absent if it is new
	After  value.Value `json:"after,omitzero"`  // absent if it has gone
}

// Sent is a call that was made.
type Sent struct {
	Run     string            `json:"run"`
	Status  int               `json:"status,omitzero"`
	Failure *organism.Failure `json:"failure,omitzero"`
}

// FellShort reports whether a call failed, or could not be made.
func (r *Report) FellShort() bool {
	return len(r.Withheld) > 0 || slices.ContainsFunc(r.Calls, func(call Sent) bool { return call.Failure != nil })
}

// Firing is a trigger that an event fitted.
type Firing struct {
	Trigger string `json:"trigger"`
	On      string `json:"on"`
	Fired   bool   `json:"fired"`
	// Cooling is the seconds that were left of its cooldown.
	Cooling int `json:"cooling,omitzero"`
}

// Extend adds what came of confirming the first call that waits.
func (r *Report) Extend(later *Report) {
	r.Waiting = append(r.Waiting[1:], later.Waiting...)
	r.Runs, r.Effects = append(r.Runs, later.Runs...), append(r.Effects, later.Effects...)
	r.Triggers, r.Withheld = append(r.Triggers, later.Triggers...), append(r.Withheld, later.Withheld...)
	r.Calls = append(r.Calls, later.Calls...)
	r.endAt(later.Screen)
}

func (r *Report) endAt(screen *Screen) {
	before, after := r.before.Tree, screen.Tree
	r.Screen, r.Redrawn = screen, screen.Digest != r.before.Digest
	r.State = differences(maps.Collect(before.State.Members()), maps.Collect(after.State.Members()))
	r.Pulses = differences(pulsesOf(before), pulsesOf(after))
	r.Rows = differences(rowsOf(before), rowsOf(after))
}

func differences(before, after map[string]value.Value) (all []Difference) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !before[name].Equal(after[name]) {
			all = append(all, Difference{name, before[name], after[name]})
		}
	}
	return all
}

func pulsesOf(tree *viewtree.Tree) map[string]value.Value {
	pulses := map[string]value.Value{}
	for _, p := range tree.Pulses {
		pulses[p.ID] = value.Text(p.Health())
	}
	return pulses
}

func rowsOf(tree *viewtree.Tree) map[string]value.Value {
	rows := map[string]value.Value{}
	for row := range tree.AllRows() {
		shown := []string{row.Text, row.Badge, row.Group, row.Lane}
		rows[row.Key] = value.Text(strings.Join(slices.DeleteFunc(shown, func(s string) bool { return s == "" }), " · "))
	}
	return rows
}
