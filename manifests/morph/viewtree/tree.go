// Package viewtree holds what passes between a compiled morph and the app: the
// [Event] that starts a run, and the [Tree] and [Outcome] that the run yields.
//
// Every text in a tree is filled in, and is to be drawn as text. Links are http
// or https, and images https or on this machine. A tone, an icon or a style can
// come from a feed, so it may name nothing. A control is only an id and a
// label: what it does is in the graph.
package viewtree

import "github.com/morphogen-go/morphogen/organism/value"

// Tree is all that a morph puts on screen.
type Tree struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Icon        string `json:"icon,omitempty"`
	Accent      string `json:"accent,omitempty"`

	Surface    *Surface    `json:"surface,omitempty"`
	Extensions []Extension `json:"extensions,omitempty"` // all of them, on or off
	Popups     []Popup     `json:"popups,omitempty"`
	Status     *Control    `json:"status,omitempty"` // the chip, whose text is its Label
	Toolbar    []Control   `json:"toolbar,omitempty"`
	Palette    []Control   `json:"palette,omitempty"`
	Welcome    []Control   `json:"welcome,omitempty"`
	Commands   []Command   `json:"commands,omitempty"`
	Reflexes   []Reflex    `json:"reflexes,omitempty"`
	Pigment    *Pigment    `json:"pigment,omitempty"`

	Pulses  []Pulse     `json:"pulses,omitempty"`
	State   value.Value `json:"state,omitzero"` // an object
	Intents []string    `json:"intents,omitempty"`

	// LaneHoles lists the {{lane.*}} holes that are left for [Tree.In] to fill.
	LaneHoles []string `json:"laneHoles,omitempty"`
}

// Read converts the value that a run gives to the tool that shows it.
func Read(v value.Value) (*Tree, error) { return value.To[*Tree](v) }

// Surface is the morph's panel.
type Surface struct {
	Title    string `json:"title,omitempty"`
	Subtitle string `json:"subtitle,omitempty"`
	Body     string `json:"body,omitempty"`
	Icon     string `json:"icon,omitempty"`
	Backdrop string `json:"backdrop,omitempty"`

	Place      string `json:"place"`          // tab, side, sidebar, float, dock or canvas
	Slot       string `json:"slot,omitempty"` // transcript, composer or empty
	Chrome     string `json:"chrome,omitempty"`
	Header     bool   `json:"header,omitzero"`
	Footer     bool   `json:"footer,omitzero"`
	StartsRuns bool   `json:"startsRuns,omitzero"` // so a canvas offers a model

	Blocks    []Block   `json:"blocks,omitempty"`
	Rail      []Block   `json:"rail,omitempty"`
	Inspector []Block   `json:"inspector,omitempty"`
	Actions   []Control `json:"actions,omitempty"`

	// Board holds the surface's rows by group. It is nil if the rows are data
	// only, or if a kanban among the Blocks shows them.
	Board *Board `json:"board,omitempty"`
	// Layout is board, grid, rows or free, for the Board or that kanban.
	Layout  string `json:"layout,omitempty"`
	Virtual bool   `json:"virtual,omitzero"`
}

// Board is rows in columns: a kanban's, or one for each group.
type Board struct {
	Columns []Column `json:"columns"`
	// Lanes cross the columns. A row's Lane is then the ID of one of them.
	Lanes []BoardLane `json:"lanes,omitempty"`
	// Unplaced counts the rows that match no column, by their group.
	Unplaced map[string]int `json:"unplaced,omitempty"`
}

// Column is one group of rows. Pinned rows come first, and hidden ones are left out.
type Column struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`
	Hint  string `json:"hint,omitempty"`
	Tone  string `json:"tone,omitempty"`
	Icon  string `json:"icon,omitempty"`
	Rows  []Row  `json:"rows,omitempty"`
}

// BoardLane is one band of cards across the columns.
type BoardLane struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`
	Hint  string `json:"hint,omitempty"`
	Tone  string `json:"tone,omitempty"`
	Icon  string `json:"icon,omitempty"`
}

// Row is a line of a list, or a card.
type Row struct {
	// Key tells the row from all others of the morph, and names it in an [Event].
	Key      string   `json:"key"`
	ID       string   `json:"id,omitempty"`
	Text     string   `json:"text"`
	Detail   string   `json:"detail,omitempty"`
	Badge    string   `json:"badge,omitempty"`
	Tag      string   `json:"tag,omitempty"`
	Group    string   `json:"group,omitempty"`
	Lane     string   `json:"lane,omitempty"`
	Tone     string   `json:"tone,omitempty"`
	Icon     string   `json:"icon,omitempty"`
	Image    string   `json:"image,omitempty"`
	Href     string   `json:"href,omitempty"`
	Progress *float64 `json:"progress,omitempty"` // 0 to 100
	Mono     bool     `json:"mono,omitzero"`
	Promoted bool     `json:"promoted,omitzero"`
	Pinned   bool     `json:"pinned,omitzero"`
	Selected bool     `json:"selected,omitzero"`

	Desk string `json:"desk,omitempty"` // the id of its desk
	Tab  string `json:"tab,omitempty"`
	// Click is the control that pressing the row works, if that does anything.
	Click   string            `json:"click,omitempty"`
	Actions []Control         `json:"actions,omitempty"`
	Fields  map[string]string `json:"fields,omitempty"`
}

// Control is something to press.
type Control struct {
	// ID names the control in an [Event], and its cell in the graph. It is empty
	// for a tile or a chip that does nothing.
	ID    string `json:"id,omitempty"`
	Label string `json:"label,omitempty"`
	Hint  string `json:"hint,omitempty"`
	Icon  string `json:"icon,omitempty"`
	Tone  string `json:"tone,omitempty"`
	Width string `json:"width,omitempty"` // full or auto
	// Href is set if opening it is all that the control does, so it can be a plain link.
	Href string `json:"href,omitempty"`
	// Runs says that it starts an agent, and Desk in which desk, if it names one.
	Runs bool   `json:"runs,omitzero"`
	Desk string `json:"desk,omitempty"`
}

// Command is a /name in the composer. Press it with what was typed after the name as the Value.
type Command struct {
	Control string `json:"control"`
	Name    string `json:"name"`
	Desc    string `json:"desc,omitempty"`
}

// Reflex is a keyboard shortcut.
type Reflex struct {
	Control string `json:"control"`
	Keys    string `json:"keys"`
	Label   string `json:"label,omitempty"`
}

// Extension is blocks in one of the app's own places.
type Extension struct {
	ID     string  `json:"id"`
	Target string  `json:"target"`
	Title  string  `json:"title,omitempty"`
	Icon   string  `json:"icon,omitempty"`
	Blocks []Block `json:"blocks,omitempty"`
}

// Popup is a window that an [Effect] opens.
type Popup struct {
	ID      string    `json:"id"`
	Shape   string    `json:"shape"` // dialog, sheet or drawer
	Title   string    `json:"title,omitempty"`
	Body    string    `json:"body,omitempty"`
	Icon    string    `json:"icon,omitempty"`
	Blocks  []Block   `json:"blocks,omitempty"`
	Actions []Control `json:"actions,omitempty"`
}

// Pigment is how the morph dresses the app.
type Pigment struct {
	Accent   string `json:"accent,omitempty"`
	TintApp  bool   `json:"tintApp,omitzero"`
	Theme    string `json:"theme,omitempty"`
	Backdrop string `json:"backdrop,omitempty"`
	// Decorate gives a style to titlebar, pane, composer or statusbar.
	Decorate map[string]string `json:"decorate,omitempty"`
}

// Pulse is the health of a feed.
type Pulse struct {
	ID     string `json:"id"`
	Status string `json:"status"` // ok, loading, error, blocked or idle
	Error  string `json:"error,omitempty"`
	Count  int    `json:"count"`
	Every  int    `json:"every,omitzero"` // seconds
	Live   bool   `json:"live,omitzero"`  // a socket
	// Rows are here if the morph has a view, which is given them, or if no board or block shows them.
	Rows []Row `json:"rows,omitempty"`
}
