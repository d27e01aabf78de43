package viewtree

import "github.com/morphogen-go/morphogen/cells/hole"

// Block is one block of any kind. A field's comment names the kinds that have it.
type Block struct {
	Kind string `json:"kind"`
	// ID is the block's cell in the graph, and unique in the morph.
	ID string `json:"id"`
	// Control is what a field, notes, checkbox, toggle, slider, timer or kanban sends its events to.
	Control string `json:"control,omitempty"`

	Label   string `json:"label,omitempty"`
	Title   string `json:"title,omitempty"` // callout, frame, view
	Text    string `json:"text,omitempty"`  // text, heading, markdown, callout, code
	Hint    string `json:"hint,omitempty"`
	Icon    string `json:"icon,omitempty"`
	Tone    string `json:"tone,omitempty"`
	Size    string `json:"size,omitempty"`    // s, m or l: text, avatars, and a heading's level
	Variant string `json:"variant,omitempty"` // stats, chart
	Align   string `json:"align,omitempty"`   // kv, buttons
	Mono    bool   `json:"mono,omitzero"`     // text, kv
	Caps    bool   `json:"caps,omitzero"`     // heading
	Boxed   bool   `json:"boxed,omitzero"`    // kv
	Digest  string `json:"digest,omitempty"`  // view: of its code
	Height  int    `json:"height,omitzero"`   // pixels: list, frame, image, view

	Value float64 `json:"value,omitzero"` // progress, from 0 to 100; slider
	Min   float64 `json:"min,omitzero"`   // slider; the pixels of a column of an auto grid
	Max   float64 `json:"max,omitzero"`   // slider; chart, if it is not 0
	Step  float64 `json:"step,omitzero"`  // slider
	Unit  string  `json:"unit,omitempty"` // slider
	On    bool    `json:"on,omitzero"`    // checkbox, toggle

	Input       string `json:"input,omitempty"`       // field: what is stored; select: the label of the chosen option
	Placeholder string `json:"placeholder,omitempty"` // field, notes, select
	Button      string `json:"button,omitempty"`      // field
	Multiline   bool   `json:"multiline,omitzero"`    // field
	Stores      bool   `json:"stores,omitzero"`       // field: it keeps its text, and is not cleared

	Language string `json:"language,omitempty"` // code
	Src      string `json:"src,omitempty"`      // image, frame
	Alt      string `json:"alt,omitempty"`      // image
	Href     string `json:"href,omitempty"`     // image
	Until    string `json:"until,omitempty"`    // countdown: an ISO date and time
	Done     string `json:"done,omitempty"`     // countdown, timer

	Live   Flag      `json:"live,omitempty"`   // levels
	Bars   int       `json:"bars,omitzero"`    // levels
	Values []float64 `json:"values,omitempty"` // levels

	Items    []Item     `json:"items,omitempty"`    // stats, badges, kv, chart, avatars, steps, gallery
	Controls []Control  `json:"controls,omitempty"` // button, buttons, links, and a select's options
	Sections []Section  `json:"sections,omitempty"` // tabs, accordion, grid
	Blocks   []Block    `json:"blocks,omitempty"`   // checklist: its checkboxes
	Columns  int        `json:"columns,omitzero"`   // grid, where 0 is auto; gallery
	Gap      string     `json:"gap,omitempty"`      // grid
	Head     []string   `json:"head,omitempty"`     // table
	Table    [][]string `json:"table,omitempty"`    // table

	Rows    []Row  `json:"rows,omitempty"`   // list
	Select  bool   `json:"select,omitzero"`  // list: a click selects the row
	Virtual bool   `json:"virtual,omitzero"` // list
	Empty   string `json:"empty,omitempty"`  // list, notes, gallery: what to say if there is nothing
	Board   *Board `json:"board,omitempty"`  // kanban
	Notes   []Note `json:"notes,omitempty"`  // notes
	Timer   *Timer `json:"timer,omitempty"`  // timer
}

// Item is one entry of a block that is a list of small things.
type Item struct {
	Label  string  `json:"label,omitempty"` // also a badge's text, a kv's key, an avatar's name
	Value  string  `json:"value,omitempty"` // stats, kv
	Number float64 `json:"number,omitzero"` // a chart's point
	Hint   string  `json:"hint,omitempty"`
	Icon   string  `json:"icon,omitempty"`
	Tone   string  `json:"tone,omitempty"`
	Tag    string  `json:"tag,omitempty"`
	Mono   bool    `json:"mono,omitzero"`
	Href   string  `json:"href,omitempty"`
	Image  string  `json:"image,omitempty"`
	State  string  `json:"state,omitempty"` // a step's: done, active, todo or error

	// Control, unless it is empty, is what pressing the item works, with Row in the event.
	Control string `json:"control,omitempty"`
	Row     string `json:"row,omitempty"`
}

// Section is a tab, a fold of an accordion or a place in a grid.
type Section struct {
	Label  string  `json:"label,omitempty"`
	Hint   string  `json:"hint,omitempty"`
	Icon   string  `json:"icon,omitempty"`
	Open   bool    `json:"open,omitzero"`
	Span   int     `json:"span,omitzero"`
	Blocks []Block `json:"blocks,omitempty"`
}

// Note is one line of a list that the user edits.
type Note struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Done bool   `json:"done,omitzero"`
}

// Timer counts down.
type Timer struct {
	Seconds int   `json:"seconds"`         // in all
	EndsAt  int64 `json:"endsAt,omitzero"` // Unix milliseconds, while it runs
	LeftMs  int64 `json:"leftMs,omitzero"` // while it does not; 0 once it is done
}

// Flag is a template's answer to a question of yes or no.
type Flag string

// On reports whether the flag says yes.
func (f Flag) On() bool { return hole.IsOn(string(f)) }
