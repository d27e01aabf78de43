package viewtree

import "github.com/morphogen-go/morphogen/organism/value"

// Outcome is the outputs of an event's run. The tree is not among them, since a
// receipt would then hold it in full: it goes to the tool that shows it.
type Outcome struct {
	// Effects are for the app to carry out, in order.
	Effects []Effect `json:"effects,omitempty"`
	// Raised are signals for the host to deliver next: pulse.changed, pulse.error and timer.done.
	Raised []Event `json:"raised,omitempty"`
	// Fired lists the triggers that fired, whose cooldowns now begin.
	Fired []string `json:"fired,omitempty"`
	// Sources says what each pulse is to fetch, given the state as it now is.
	Sources []Source `json:"sources,omitempty"`
	// WakeAt, in Unix milliseconds, is when a timer or an "ago" next needs a [Tick], if ever.
	WakeAt int64 `json:"wakeAt,omitzero"`
}

// ReadOutcome converts the outputs in a run's receipt.
func ReadOutcome(outputs value.Value) (Outcome, error) { return value.To[Outcome](outputs) }

// Effect is one thing for the app to do. Exactly one of its fields is set.
type Effect struct {
	Notice *Notice `json:"notice,omitempty"`
	Sound  string  `json:"sound,omitempty"`
	Stage  *Stage  `json:"stage,omitempty"`
	Link   string  `json:"link,omitempty"`   // to open in the browser
	Copy   string  `json:"copy,omitempty"`   // to the clipboard
	Attach string  `json:"attach,omitempty"` // an image's URL, for the composer
	Open   string  `json:"open,omitempty"`   // "surface", a popup's id, or "extension:" and an id
	Focus  string  `json:"focus,omitempty"`  // a tab's id
	Layout *Layout `json:"layout,omitempty"`
	Desk   *Desk   `json:"desk,omitempty"`
	Run    *Run    `json:"run,omitempty"`
	// Call and Refresh are for the host, not the screen.
	Call    *Call `json:"call,omitempty"`
	Refresh bool  `json:"refresh,omitzero"` // fetch every pulse now
}

// Notice is a message, which the app starts with the morph's name.
type Notice struct {
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
	Tone   string `json:"tone,omitempty"` // info, success, warn or error
	System bool   `json:"system,omitzero"`
	Prompt string `json:"prompt,omitempty"` // placed in the composer if the notice is clicked
}

// Stage puts a prompt in the composer.
type Stage struct {
	Text string `json:"text"`
	Send bool   `json:"send,omitzero"`
	// Command says that the file itself began the prompt with a slash. Otherwise
	// it is text, whatever it begins with, so that a feed cannot run a command.
	Command bool `json:"command,omitzero"`
	// Offer marks a trigger's: it is placed only in an empty composer, while no turn runs.
	Offer bool `json:"offer,omitzero"`
}

// Layout rearranges the window.
type Layout struct {
	Panes  map[string]bool `json:"panes,omitempty"`
	Centre string          `json:"centre,omitempty"`
}

// Desk opens, or goes back to, the tab of a row.
type Desk struct {
	ID     string   `json:"id"`
	Title  string   `json:"title,omitempty"`
	Prompt string   `json:"prompt,omitempty"` // placed, not sent
	Mode   string   `json:"mode,omitempty"`
	Model  string   `json:"model,omitempty"`
	Skills []string `json:"skills,omitempty"`
	Row    *Row     `json:"row,omitempty"` // for every turn of that tab
}

// Run sets an agent to work in a desk, whose Prompt is then sent. The desk's ID
// is empty if the run has neither a desk nor a row.
type Run struct {
	Desk Desk `json:"desk"`
	// Organism is the digest of the turn, goal loop or team that the morph was sealed with.
	Organism      string `json:"organism,omitempty"`
	Command       bool   `json:"command,omitzero"` // as in a Stage
	Background    bool   `json:"background,omitzero"`
	Stage         bool   `json:"stage,omitzero"`
	Loop          bool   `json:"loop,omitzero"`
	MaxIterations int    `json:"maxIterations,omitzero"`
	Team          []Task `json:"team,omitempty"`
}

// Task is the work of one member of a team.
type Task struct {
	Task  string `json:"task"`
	Agent string `json:"agent,omitempty"`
}

// Call starts the organism of one of the morph's calls. That is a run of its
// own, since it may wait at its gate. Its outputs are an [Outcome] too.
type Call struct {
	Organism string      `json:"organism"` // its digest
	Data     value.Value `json:"data"`     // what fills its holes
}

// Source is the input of the fetch tool. In it and in a [Request], URL and the
// values of Headers still hold {{secret:NAME}} and {{env:NAME}} where the file
// wrote them, and nowhere else: braces in data are percent-encoded.
type Source struct {
	Pulse     string            `json:"pulse"`
	URL       string            `json:"url"`
	Headers   map[string]string `json:"headers,omitempty"`
	Every     int               `json:"every,omitzero"` // seconds
	Limit     int               `json:"limit,omitzero"`
	Mode      string            `json:"mode,omitempty"`     // of a socket: replace or append
	Subscribe value.Value       `json:"subscribe,omitzero"` // text is sent as it is, and anything else as JSON
}

// Reading is the output of the fetch tool. In append mode, Body lists a socket's messages, newest first.
type Reading struct {
	Status string      `json:"status"` // ok, loading, error, blocked or idle
	Body   value.Value `json:"body,omitzero"`
	Error  string      `json:"error,omitempty"`
}

// Request is the input of the call and lookup tools.
type Request struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    value.Value       `json:"body,omitzero"` // text is sent as it is, and anything else as JSON
}

// WriteBack is the input of the tool that sets one field of a file's frontmatter.
type WriteBack struct {
	// Within is the glob of the files:// pulse that the row came from. Path must match it.
	Within string `json:"within"`
	Path   string `json:"path"`
	Field  string `json:"field"`
	Value  string `json:"value"`
}
