package viewtree

import (
	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// EventType says what happened.
type EventType string

// The types of event, with the fields that each one uses.
const (
	// Render changes nothing, and yields the tree as it stands.
	Render EventType = "render"
	// Press works a Control, of a Row if it is one of a row's. Value is the text
	// of a field or after a command, a slider's number, or a toggle's or
	// checkbox's new boolean, without which it flips. Notes and timers take a Verb.
	Press EventType = "press"
	// Move drops a Row in a Column of the kanban with that Control. A card keeps its lane.
	Move EventType = "move"
	// Select writes state.selected and its like, for a Row, or else for the row in Values.
	Select EventType = "select"
	// Pin and Hide flip those marks of a Row. The host keeps them, so to the graph they are a Render.
	Pin  EventType = "pin"
	Hide EventType = "hide"
	// Refresh asks for every pulse to be fetched now.
	Refresh EventType = "refresh"
	// Intent runs the intent of that Name, with a row's data in Values.
	Intent EventType = "intent"
	// Change applies Value to the state: {set}, {inc}, {toggle}, {append} or {remove}.
	Change EventType = "change"
	// Ask passes on the Effect that a view's code wants: a Notice, Stage, Link, Open or Desk.
	Ask EventType = "ask"

	// Fetched takes in a reading of the pulse of that Name, from the fetch tool.
	Fetched EventType = "fetched"
	// Tick says that time has passed: see [Outcome.WakeAt].
	Tick EventType = "tick"
	// Signal offers the triggers the event of that Name, such as turn.done. Their
	// match is tried on each of Subjects, and their holes are filled from Values.
	// For pulse.* the subject is the pulse's id. Values has "at" (09:30) and "day"
	// (mon) for clock, and the number "minutes" for idle.
	Signal EventType = "signal"
)

// FromScreen reports whether a page may send an event of this type. The others are the host's.
func (t EventType) FromScreen() bool {
	switch t {
	case Render, Press, Move, Select, Pin, Hide, Refresh, Intent, Change, Ask:
		return true
	}
	return false
}

// Verb says what a press does to notes or to a timer.
type Verb string

// The verbs. Those of notes name the note's ID as the event's Note.
const (
	Add     Verb = "add"    // Value is the text
	Rename  Verb = "rename" // Value is the text
	Check   Verb = "check"  // flips Done
	Delete  Verb = "delete"
	Reorder Verb = "reorder" // Value is the new index
	Store   Verb = "store"   // a field's Value is kept, and its effects are not carried out
	Start   Verb = "start"
	Pause   Verb = "pause"
	Reset   Verb = "reset"
)

// Event is the argument of one run of a morph.
type Event struct {
	Type     EventType   `json:"type"`
	Control  string      `json:"control,omitempty"`
	Row      string      `json:"row,omitempty"` // a row's Key
	Name     string      `json:"name,omitempty"`
	Value    value.Value `json:"value,omitzero"`
	Values   value.Value `json:"values,omitzero"` // an object
	Verb     Verb        `json:"verb,omitempty"`
	Note     string      `json:"note,omitempty"`
	Column   string      `json:"column,omitempty"`
	Subjects []string    `json:"subjects,omitempty"`
	Effect   *Effect     `json:"effect,omitempty"`

	// Lane is the chat in which the control stands.
	Lane Lane `json:"lane,omitzero"`
	// Model is the one that a board's picker shows. It replaces that of any run.
	Model string `json:"model,omitempty"`

	// The host sets the rest, on every event.

	// Pinned and Hidden are the keys of the rows with those marks.
	Pinned []string `json:"pinned,omitempty"`
	Hidden []string `json:"hidden,omitempty"`
	// Cooling lists the triggers that may not fire yet.
	Cooling []string `json:"cooling,omitempty"`
}

// Lane holds the facts of one chat tab.
type Lane struct {
	Label  string `json:"label,omitempty"`
	Mode   string `json:"mode,omitempty"`
	Model  string `json:"model,omitempty"`
	Cost   string `json:"cost,omitempty"`
	Status string `json:"status,omitempty"` // working, or empty
	Tab    string `json:"tab,omitempty"`
}

// In returns the tree with its {{lane.*}} holes filled for one chat. Call it
// before drawing, with the zero Lane where there is no chat.
func (t *Tree) In(lane Lane) *Tree {
	if len(t.LaneHoles) == 0 {
		return t
	}
	whole, _ := value.From(t) // neither fails for a tree that was read
	facts, _ := value.From(lane)
	if filled, err := Read(hole.FillDeferred(whole, hole.Scope{value.Object().With("lane", facts)})); err == nil {
		return filled
	}
	return t
}
