package morph

import "github.com/morphogen-go/morphogen/organism/value"

// Action is a control: a label, and what pressing it does.
type Action struct {
	Label string `json:"label" morph:"max=120"`
	// Icon is the name of a Lucide icon.
	Icon string `json:"icon" morph:"max=200,or=glyph"`
	Hint string `json:"hint" morph:"max=240,or=desc"`
	Tone string `json:"tone" morph:"as=tone,holes"`
	Effects
}

// Effects is what a control does.
type Effects struct {
	// Prompt is placed in the composer. One that starts with / is a command.
	Prompt string `json:"prompt" morph:"max=8000"`
	// Send sends the prompt at once.
	Send bool `json:"send"`
	// Href is a link to open in the browser.
	Href string `json:"href" morph:"as=link,holes"`
	// Copy is text for the clipboard.
	Copy string `json:"copy" morph:"max=8000"`
	// Attach is an image to attach to the composer.
	Attach string `json:"attach" morph:"as=attachment,holes"`
	// Open is surface, the id of a popup, or extension:ID.
	Open string `json:"open" morph:"as=open"`
	// Tab is the id of a tab to focus.
	Tab    string   `json:"tab"`
	State  *StateOp `json:"state"`
	Call   *Call    `json:"call" morph:"strict"`
	Run    *Run     `json:"run" morph:"strict"`
	Desk   *Desk    `json:"desk"`
	Layout *Layout  `json:"layout"`
	// Refresh fetches the morph's pulses now.
	Refresh bool `json:"refresh"`
	Notice
}

// Notice tells the user something.
type Notice struct {
	// Notify is the text of a notice, which follows the morph's name.
	Notify       string `json:"notify" morph:"max=400"`
	NotifyTone   string `json:"notifyTone" morph:"is=info|success|warn|error"`
	NotifyDetail string `json:"notifyDetail" morph:"max=400"`
	// NotifySystem also notifies through the operating system when the window is not in front.
	NotifySystem bool `json:"notifySystem" morph:"or=system"`
	// Sound names a sound: chime, ping, success, warn or error. Any other name plays the chime.
	Sound string `json:"sound" morph:"as=sound"`
}

// StateOp changes a morph's state. Its parts apply in this order.
type StateOp struct {
	// Set gives keys their values. Text is a template.
	Set    map[string]value.Value `json:"set" morph:"max=32,as=state,keys=key"`
	Inc    *Inc                   `json:"inc"`
	Toggle *Toggle                `json:"toggle"`
	Append *Append                `json:"append"`
	Remove *Remove                `json:"remove"`
}

// Inc adds to a number. Plain text stands for the key.
type Inc struct {
	Key string  `json:"key" morph:"required,as=key,plain"`
	By  float64 `json:"by" morph:"default=1"`
}

// Toggle flips a boolean. Plain text stands for the key.
type Toggle struct {
	Key string `json:"key" morph:"required,as=key,plain"`
}

// Append adds an item to the end of a list.
type Append struct {
	Key   string `json:"key" morph:"required,as=key"`
	Value string `json:"value" morph:"default={{value}},or=text"`
}

// Remove takes an item out of a list, by value or by index. With neither, it removes the key. Plain text stands for the key.
type Remove struct {
	Key   string `json:"key" morph:"required,as=key,plain"`
	Value string `json:"value"`
	// Index counts from 0.
	Index string `json:"index" morph:"as=number,holes"`
}

// Call is a request to the morph's own API. The board is refreshed after it.
type Call struct {
	// URL is https://, or http:// to this machine. Only {{var:NAME}} may stand in its host.
	URL     string  `json:"url" morph:"required,as=request"`
	Method  string  `json:"method" morph:"strict,is=GET|POST|PUT|PATCH|DELETE,default=POST"`
	Headers Headers `json:"headers" morph:"strict,max=16,keys=header"`
	// Body is sent as it is if it is text, and otherwise as JSON. All text in it is a template.
	Body value.Value `json:"body"`
	// Confirm asks the user before the request is sent. Text stands for the question.
	Confirm bool `json:"confirm" morph:"default=true"`
	// Question is what the user is asked.
	Question string `json:"question" morph:"max=400"`
	// Done is a notice for when the request has succeeded.
	Done string `json:"done" morph:"max=400"`
}

// Run sets the coding agent to work in a tab of its own. Plain text stands for the prompt.
type Run struct {
	Prompt string `json:"prompt" morph:"required,max=8000,plain"`
	// Label names the tab.
	Label string `json:"label" morph:"max=120"`
	// Desk is the id of the desk to work at.
	Desk   string   `json:"desk" morph:"max=240"`
	Model  string   `json:"model" morph:"max=200"`
	Mode   string   `json:"mode" morph:"strict,is=default|plan|architect|auto|socratic|challenge"`
	Skills []string `json:"skills" morph:"max=12"`
	// Background leaves the screen as it is.
	Background bool `json:"background" morph:"default=true"`
	// Stage places the prompt in the tab's composer, and does not send it.
	Stage bool `json:"stage"`
	// Loop has a coder and a reviewer take turns until the reviewer says PASS.
	Loop          bool `json:"loop"`
	MaxIterations int  `json:"maxIterations" morph:"range=1:20,default=5"`
	// Team lists workers that run in parallel.
	Team []Worker `json:"team" morph:"max=8"`
}

// Worker is a member of a team. Plain text stands for the task.
type Worker struct {
	Task string `json:"task" morph:"required,max=8000,plain"`
	// Agent is the name of a custom agent.
	Agent string `json:"agent" morph:"max=120"`
}

// Desk is a tab that is tied to a row. Plain text stands for the id.
type Desk struct {
	ID    string `json:"id" morph:"required,max=240,plain"`
	Label string `json:"label" morph:"max=120"`
	// Prompt is placed in the new tab's composer.
	Prompt string   `json:"prompt" morph:"max=8000"`
	Model  string   `json:"model" morph:"max=200"`
	Mode   string   `json:"mode" morph:"strict,is=default|plan|architect|auto|socratic|challenge"`
	Skills []string `json:"skills" morph:"max=12"`
}

// Layout shows and hides the window's panes. One that is left out does not change.
type Layout struct {
	Sidebar  *bool `json:"sidebar"`
	Context  *bool `json:"context"`
	Map      *bool `json:"map"`
	Terminal *bool `json:"terminal"`
	Browser  *bool `json:"browser"`
	Cells    *bool `json:"cells"`
	Canvas   *bool `json:"canvas"`
	Graph    *bool `json:"graph"`
	Plan     *bool `json:"plan"`
	Router   *bool `json:"router"`
	Split    *bool `json:"split"`
	// Centre is what fills the middle.
	Centre string `json:"centre" morph:"is=chat|canvas|graph|plan|router|browser|map|cells,or=center"`
}

// Row is a row of a board or list, or the templates that make one of a pulse's item. Any other key is a named fact, except that a run, call, state, open or copy becomes one of the row's actions.
type Row struct {
	ID     string `json:"id" morph:"max=400"`
	Text   string `json:"text" morph:"required,max=2000,plain"`
	Detail string `json:"detail" morph:"max=2000"`
	Badge  string `json:"badge" morph:"max=400"`
	// Tag is a small uppercase chip at the row's end.
	Tag   string `json:"tag" morph:"max=400"`
	Group string `json:"group" morph:"max=400"`
	Lane  string `json:"lane" morph:"max=400"`
	// Progress is from 0 to 100.
	Progress string `json:"progress" morph:"as=number,holes"`
	Tone     string `json:"tone" morph:"as=tone,holes"`
	Icon     string `json:"icon" morph:"max=400"`
	Image    string `json:"image" morph:"as=image,holes"`
	Mono     bool   `json:"mono"`
	// Promoted highlights the row when it arrives.
	Promoted string `json:"promoted" morph:"as=flag,holes"`
	Href     string `json:"href" morph:"as=link,holes"`
	// Prompt is placed in the composer: in that of the desk, if the row has one.
	Prompt string `json:"prompt" morph:"max=8000"`
	Send   string `json:"send" morph:"as=flag,holes"`
	// Attach is an image to attach to the composer. True stands for the row's image.
	Attach string `json:"attach" morph:"as=attachment,holes"`
	Desk   *Desk  `json:"desk"`
	// Tab is the id of a tab to focus.
	Tab string `json:"tab"`
	// Actions are the row's own buttons, of which up to 4 may start a run.
	Actions []Action `json:"actions" morph:"max=8"`
	// Fields are named facts: up to 24, each of up to 2 KB.
	Fields map[string]string `json:"fields"`
}
