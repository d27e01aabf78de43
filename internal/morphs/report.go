package morphs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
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

// maxListed is how many changed rows a report's text lists.
const maxListed = 12

// String returns a line for each thing that happened.
func (r *Report) String() string {
	var text lines
	for _, t := range r.Triggers {
		switch {
		case t.Fired:
			text.add("%s fired on %s", t.Trigger, t.On)
		case t.Cooling > 0:
			text.add("%s did not fire: it is cooling down for %d s more", t.Trigger, t.Cooling)
		}
	}
	if r.Simulated != "" && len(r.Triggers) == 0 {
		text.add("no trigger fits this %s", r.Simulated)
	}
	for _, call := range r.Calls {
		if call.Failure != nil {
			text.add("the call failed: %s", call.Failure.Message)
		} else {
			text.add("the call was answered with HTTP %d", call.Status)
		}
	}
	for _, d := range r.State {
		text.add("state.%s: %s → %s", d.Name, cmp.Or(d.Before.String(), "(none)"), cmp.Or(d.After.String(), "(none)"))
	}
	for _, d := range r.Pulses {
		text.add("pulse %s: %s → %s", d.Name, d.Before.TextOrEmpty(), d.After.TextOrEmpty())
	}
	for _, d := range r.Rows[:min(len(r.Rows), maxListed)] {
		switch before, after := d.Before.TextOrEmpty(), d.After.TextOrEmpty(); {
		case d.Before.IsZero():
			text.add("row added: %s", after)
		case d.After.IsZero():
			text.add("row removed: %s", before)
		default:
			text.add("row changed: %s → %s", before, after)
		}
	}
	if more := len(r.Rows) - maxListed; more > 0 {
		text.add("and %s more", view.Count(more, "row"))
	}
	for _, effect := range r.Effects {
		text.add("%s", Describe(effect))
	}
	for _, c := range r.Waiting {
		text.add("a call waits for the user in the run %s: %s", c.Run, c)
	}
	for _, why := range r.Withheld {
		text.add("a call was not made: %s", why)
	}
	switch {
	case text.Len() > 0:
	case r.Redrawn:
		text.add("the board has changed")
	default:
		text.add("nothing changed")
	}
	if r.Rehearsed {
		text.add("this was a rehearsal, since the morph is not on: nothing was stored, sent or shown")
	}
	return text.String()
}

// lines keeps each line to one, whatever a feed has put in it.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) {
	l.WriteString(view.Flat(fmt.Sprintf(format, args...)) + "\n")
}

// Describe says in a line what an effect asks of the app.
func Describe(e viewtree.Effect) string {
	switch {
	case e.Notice != nil:
		return strings.TrimSuffix("notice: "+e.Notice.Text+" · "+e.Notice.Detail, " · ")
	case e.Sound != "":
		return "sound: " + e.Sound
	case e.Stage != nil && e.Stage.Send:
		return "prompt to send: " + e.Stage.Text
	case e.Stage != nil:
		return "prompt: " + e.Stage.Text
	case e.Link != "":
		return "link: " + e.Link
	case e.Copy != "":
		return "copy: " + e.Copy
	case e.Attach != "":
		return "attach: " + e.Attach
	case e.Open != "":
		return "open: " + e.Open
	case e.Focus != "":
		return "focus the tab " + e.Focus
	case e.Desk != nil:
		return strings.TrimSuffix("desk "+e.Desk.ID+": "+e.Desk.Prompt, ": ")
	case e.Run != nil:
		return strings.TrimSpace("run "+e.Run.Desk.ID) + ": " + e.Run.Desk.Prompt
	}
	layout, _ := value.From(e.Layout)
	return "layout: " + layout.String()
}
