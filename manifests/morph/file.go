// Package morph reads morph files: one JSON file that adds panels, feeds,
// commands and rules for the agent to the studio.
//
// [Parse] yields a [File] in normal form. Defaults are filled in, shorthands
// are written out, limits are applied, and every reference names a part that
// exists. A broken part is left out and listed in [File.Dropped]; the rest
// works.
//
// The types are the format's one definition. Their "morph" tags drive the
// reader, and the JSON Schema is generated from the tags and the comments:
//
//	required     without a good value, the part that holds the field is dropped
//	strict       optional, but a bad value drops the part that holds the field
//	max=N        characters of text, items of a list or keys of an object
//	bytes=N      bytes of code, which is dropped whole and never shortened
//	range=A:B    a number outside it is moved to the nearer end
//	default=V    the value of a missing field
//	is=a|b       one of these words
//	as=NAME      text of a named format, such as link or color
//	keys=NAME    the format of an object's keys
//	holes        a template may stand in for the word or format
//	literal      the text is no template
//	or=a|b       other spellings of the key
//	plain        text in place of the whole part is read as this field
//	typed        a field of the wrong type in this part drops it, too
//	closed       strict, and an unknown key is a bad value: a misspelt condition must not widen a part
//
// Text that is shown or sent is a template, in which {{holes}} are filled when
// the morph runs. A number or a boolean written where text belongs is read as
// its JSON spelling.
package morph

import (
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// runtimeVersion is the version of the format that this package reads, which a
// morph's minRuntime is compared with.
const runtimeVersion = 2

// File is a morph.
type File struct {
	// ID is the name of the file, without its folder and extension.
	ID string `json:"-"`
	// Dropped lists what was left out or changed, in the order of the source.
	// Each has the code [Dropped] or [Adjusted].
	Dropped document.Problems `json:"-"`
	// Written is the file as it was written, which is what a signature covers.
	Written value.Value `json:"-"`

	// SchemaVersion is 1.
	SchemaVersion int `json:"schemaVersion"`
	// Name is shown on the morph's card and starts its notices. The default is the file's name.
	Name        string `json:"name" morph:"max=60"`
	Description string `json:"description" morph:"max=240"`
	// Accent is a color such as #60a5fa.
	Accent string `json:"accent" morph:"as=color"`
	Icon   string `json:"icon" morph:"max=200,or=glyph"`
	// Enabled is the file's own switch, which the user's settings override.
	Enabled *bool `json:"enabled"`
	// MinRuntime is the oldest runtime that can run the morph.
	MinRuntime int `json:"minRuntime"`
	// FallbackText is shown in place of the morph by a runtime older than minRuntime.
	FallbackText string     `json:"fallbackText" morph:"max=400"`
	Requires     *Requires  `json:"requires"`
	When         *When      `json:"when"`
	Vars         Vars       `json:"vars" morph:"max=24"`
	Source       *Source    `json:"source"`
	Signature    *Signature `json:"signature"`

	// State holds starting values: text, numbers and booleans, and lists of text for the keys that notes, append and remove work on.
	State      map[string]value.Value `json:"state" morph:"max=32,as=state,keys=key"`
	Pulses     []Pulse                `json:"pulses" morph:"max=8"`
	Helper     *Helper                `json:"helper"`
	Surface    *Surface               `json:"surface"`
	Extensions []Extension            `json:"extensions" morph:"max=6"`
	Popups     []Popup                `json:"popups" morph:"max=6"`
	Status     *Status                `json:"status"`
	// Toolbar lists buttons for the title bar. A label is the button's tooltip.
	Toolbar []Action `json:"toolbar" morph:"max=6"`
	// Palette lists entries for the command palette.
	Palette []Action `json:"palette" morph:"max=12"`
	// Welcome lists suggestions for an empty tab.
	Welcome  []Action  `json:"welcome" morph:"max=6"`
	Commands []Command `json:"commands" morph:"max=6"`
	Reflexes []Reflex  `json:"reflexes" morph:"max=8"`
	Triggers []Trigger `json:"triggers" morph:"max=12"`
	// Intents are the actions that a view can run by name.
	Intents map[string]Action `json:"intents" morph:"max=16,keys=key"`
	Pigment *Pigment          `json:"pigment"`

	Instructions Instructions `json:"instructions"`
	Rules        []Rule       `json:"rules" morph:"max=24"`
	Lookups      []Lookup     `json:"lookups" morph:"max=6"`
	Guards       []Guard      `json:"guards" morph:"max=12"`

	doc     *document.Document
	options options
}

// Requires is what a morph needs of the app. Where it is not met, the morph loads switched off.
type Requires struct {
	// Empryo is a range of Empryo's versions. It is not checked here.
	Empryo string `json:"empryo"`
	// Morphogen is a range of versions: ">=1.2", "^1.2.0", or two bounds with a space between them.
	Morphogen string   `json:"morphogen" morph:"as=versions"`
	Platforms []string `json:"platforms" morph:"as=platform"`
	// Hosts lists kinds of app, such as desktop.
	Hosts []string `json:"hosts"`
}

// When lists conditions. A morph sleeps unless all of them hold.
type When struct {
	// Branch is a glob over the name of the git branch.
	Branch string `json:"branch" morph:"as=glob"`
	// Files lists paths or globs that must all exist in the project.
	Files []string `json:"files" morph:"max=16,as=glob,or=exists"`
	// OS lists macos, linux or windows, one of which must be running.
	OS []string `json:"os" morph:"as=platform,or=platform|platforms"`
	// Env lists environment variables that must all be set.
	Env  []string `json:"env" morph:"max=16"`
	Days Days     `json:"days" morph:"or=weekdays"`
	// Time is a window of local time, such as 09:00-17:30. It may pass midnight.
	Time string `json:"time" morph:"as=window,or=hours|between"`
}

// Days lists days of the week: mon to sun, weekdays or weekends. None means every day.
type Days []string

// Vars lists a morph's settings. An object that maps each name to its default, or to its other fields, is read too.
type Vars []Var

// Var is a setting, which {{var:NAME}} reads anywhere in the file.
type Var struct {
	Name        string `json:"name" morph:"required,as=name,plain"`
	Label       string `json:"label" morph:"max=60"`
	Desc        string `json:"desc" morph:"max=240,or=description|hint"`
	Placeholder string `json:"placeholder" morph:"max=120"`
	// Default is used until the user gives a value. With neither, the morph's pulses wait.
	Default *string `json:"default"`
}

// Source records where an installed morph came from.
type Source struct {
	URL         string `json:"url"`
	Fingerprint string `json:"fingerprint"`
	// At is the time of the installation, in RFC 3339.
	At string `json:"at"`
}

// Signature is an Ed25519 signature over all but signature, source, enabled and state.
type Signature struct {
	Alg string `json:"alg"`
	// Key is the public key: SPKI DER, in base64.
	Key string `json:"key"`
	Sig string `json:"sig"`
}

// Pulse is a feed whose items become rows.
type Pulse struct {
	ID string `json:"id" morph:"required,as=key"`
	// URL is https://, wss://, http:// or ws:// to this machine, engine://FEED or files://GLOB. Only {{var:NAME}} may stand in its host.
	URL string `json:"url" morph:"required,as=feed"`
	// Every is the seconds between fetches: 15 to 3600, or from 3 for a source on this machine.
	Every int `json:"every" morph:"default=60"`
	// Root is the dot path to the list in the response.
	Root string `json:"root"`
	// Map makes a row of each item. Its templates read the item.
	Map Row `json:"map" morph:"required,typed"`
	// Sort names a field of the items to sort by, before they are mapped. A leading - reverses it.
	Sort string `json:"sort"`
	// Limit is the most rows to keep: up to 120 from a remote host and 400 from any other source. The default is 40 from a remote host and 400 from any other source.
	Limit   int     `json:"limit"`
	Headers Headers `json:"headers" morph:"strict,max=16,keys=header"`
	// Mode says whether a socket's message is the whole list or one more row.
	Mode string `json:"mode" morph:"is=replace|append,default=replace"`
	// Subscribe is sent when a socket opens: text as it is, anything else as JSON.
	Subscribe value.Value `json:"subscribe"`
	// Paint is false for rows that are data only, which the board does not draw.
	Paint bool `json:"paint" morph:"default=true"`
}

// Headers are sent with a request. A value may hold {{secret:NAME}} and {{env:NAME}}. Host, cookie, origin and referer are refused.
type Headers map[string]string

// Helper is a local program that runs while the morph is on.
type Helper struct {
	// Run is bun, node, python3, python or deno, then a script in the project, then plain arguments.
	Run  string `json:"run" morph:"required,as=helper"`
	Port int    `json:"port" morph:"range=1:65535"`
	Hint string `json:"hint" morph:"max=240"`
}

// Surface is a morph's own panel.
type Surface struct {
	Title    string `json:"title" morph:"max=120"`
	Subtitle string `json:"subtitle" morph:"max=120"`
	Body     string `json:"body" morph:"max=400"`
	Icon     string `json:"icon" morph:"max=200"`
	// Place is where the panel goes. The default is tab for a panel with things to do, and side for one that is only read.
	Place string `json:"place" morph:"is=tab|side|sidebar|float|dock|canvas"`
	// Slot is a part of the app that the panel can replace.
	Slot   string `json:"slot" morph:"is=transcript|composer|empty"`
	Chrome string `json:"chrome" morph:"is=card|plain|bare,default=card"`
	Header bool   `json:"header" morph:"default=true"`
	Footer bool   `json:"footer" morph:"default=true"`
	// Board is none for rows that are data only.
	Board  string `json:"board" morph:"is=auto|none,default=auto"`
	Layout string `json:"layout" morph:"is=board|grid|rows|free,default=board"`
	// Virtual draws only the rows that are in view.
	Virtual bool `json:"virtual"`
	// Backdrop is a picture behind the panel.
	Backdrop string `json:"backdrop" morph:"as=image,holes"`
	Blocks   Blocks `json:"blocks" morph:"max=24"`
	// Rail is a column on the left of a canvas.
	Rail Blocks `json:"rail" morph:"max=24"`
	// Inspector is a column on the right of a canvas, about the selected card.
	Inspector Blocks `json:"inspector" morph:"max=24"`
	// Items are rows of the board, beside those of the pulses.
	Items   []Row    `json:"items" morph:"max=400"`
	Actions []Action `json:"actions" morph:"max=8"`
}

// Extension adds blocks to a place in the app. It is off until the user turns it on.
type Extension struct {
	ID     string `json:"id" morph:"required,as=slug"`
	Target string `json:"target" morph:"required,is=workspace.tab|titlebar.after|work.header|work.footer|files.after|pane.header|chat.header|chat.footer|composer.before|composer.after|context.before|tools.before|tools.after|status.after"`
	Title  string `json:"title" morph:"max=120"`
	Icon   string `json:"icon" morph:"max=200"`
	Blocks Blocks `json:"blocks" morph:"max=12"`
}

// Popup is a window that any control opens by its id.
type Popup struct {
	ID      string   `json:"id" morph:"required,as=key"`
	Title   string   `json:"title" morph:"max=120"`
	Body    string   `json:"body" morph:"max=400"`
	Icon    string   `json:"icon" morph:"max=200"`
	Shape   string   `json:"shape" morph:"is=dialog|sheet|drawer,default=dialog"`
	Blocks  Blocks   `json:"blocks" morph:"max=12"`
	Actions []Action `json:"actions" morph:"max=6"`
}

// Status is a chip in the status bar.
type Status struct {
	Text string `json:"text" morph:"required,max=400"`
	Icon string `json:"icon" morph:"max=200,or=glyph"`
	Tone string `json:"tone" morph:"as=tone,holes"`
	Effects
}

// Command is a /command in the composer, which sends its prompt and what was typed after it.
type Command struct {
	Name   string `json:"name" morph:"required,as=command"`
	Desc   string `json:"desc" morph:"required,max=240,or=description"`
	Prompt string `json:"prompt" morph:"required,max=8000"`
}

// Reflex is a keyboard shortcut.
type Reflex struct {
	// Keys is two of mod, shift and alt, or alt alone, then a letter or digit: mod+shift+1.
	Keys  string `json:"keys" morph:"required,as=keys"`
	Label string `json:"label" morph:"max=120"`
	Effects
}

// Trigger reacts to an event. It never sends a prompt or starts a run.
type Trigger struct {
	On string `json:"on" morph:"required,is=turn.start|turn.done|turn.stopped|turn.failed|tool.call|tool.done|file.edited|agent.asks|agent.step|agent.done|agent.failed|review.done|goal.done|run.done|run.failed|plan.reviewed|compaction.done|context.changed|model.changed|idle|session.start|files.changed|error|tab.open|tab.close|window.focus|window.blur|pulse.changed|pulse.error|clock|timer.done|cell.held"`
	// Match is a glob over the event's paths, tool, verdict, action, model, title, desk, level or timer.
	Match string `json:"match" morph:"strict"`
	// Pulse narrows a pulse event to one pulse.
	Pulse string `json:"pulse" morph:"strict,as=pulse"`
	// At is the local time of a clock trigger, such as 09:30.
	At   string `json:"at" morph:"strict,as=clock"`
	Days Days   `json:"days" morph:"strict"`
	// After is the minutes without a turn before an idle trigger fires.
	After int `json:"after" morph:"range=1:240,default=15"`
	// Cooldown is the least seconds between two firings.
	Cooldown int `json:"cooldown" morph:"range=5:3600,default=30"`
	Notice
	// Stage is a prompt, placed only in an empty composer while no turn runs.
	Stage string   `json:"stage" morph:"max=8000"`
	State *StateOp `json:"state"`
	// Call is sent without asking.
	Call *Call `json:"call"`
	// Open is surface, the id of a popup, or extension:ID.
	Open string `json:"open" morph:"as=open"`
}

// Pigment restyles the app while the morph is on.
type Pigment struct {
	// TintApp gives the app the morph's accent.
	TintApp bool `json:"tintApp" morph:"default=true"`
	// Accent stands in for the morph's accent.
	Accent string `json:"accent" morph:"as=color,holes"`
	// Theme is the id of a theme.
	Theme string `json:"theme" morph:"max=400"`
	// Backdrop is a picture behind the chat.
	Backdrop string    `json:"backdrop" morph:"as=image,holes"`
	Decorate *Decorate `json:"decorate"`
}

// Decorate gives a style to parts of the app.
type Decorate struct {
	Titlebar  string `json:"titlebar" morph:"is=edge|glow|pulse|sheen|none,holes"`
	Pane      string `json:"pane" morph:"is=edge|glow|pulse|sheen|none,holes"`
	Composer  string `json:"composer" morph:"is=edge|glow|pulse|sheen|none,holes"`
	Statusbar string `json:"statusbar" morph:"is=edge|glow|pulse|sheen|none,holes"`
}

// Instructions maps a mode, or * for every mode, to what the agent is told. Plain text stands for every mode.
type Instructions map[string]string

// Rule is an instruction that reaches the agent when all of its conditions match.
type Rule struct {
	Text string   `json:"text" morph:"required,literal,max=4000,plain"`
	When RuleWhen `json:"when" morph:"closed"`
}

// RuleWhen lists a rule's conditions.
type RuleWhen struct {
	// Paths lists globs over the files that the turn mentions.
	Paths []string `json:"paths" morph:"strict,max=24,as=glob"`
	Mode  []string `json:"mode" morph:"strict,is=default|plan|architect|auto|socratic|challenge|morph"`
	// Branch is a glob over the name of the git branch.
	Branch string `json:"branch" morph:"strict,as=glob"`
	// Desk keeps the rule to the tabs of desks.
	Desk bool `json:"desk" morph:"strict"`
}

// Lookup is an HTTP GET that the agent can call.
type Lookup struct {
	Name string `json:"name" morph:"required,as=key"`
	Desc string `json:"desc" morph:"max=400,or=description"`
	// URL has a hole for each parameter. Only {{var:NAME}} may stand in its host.
	URL     string  `json:"url" morph:"required,as=request"`
	Params  []Param `json:"params" morph:"max=6"`
	Headers Headers `json:"headers" morph:"strict,max=16,keys=header"`
	// Root is the dot path to the list in the response.
	Root string `json:"root"`
	// Map names the only fields that reach the model, as rows.
	Map *Row `json:"map" morph:"strict,typed"`
	// Pick lists the dot paths of the only fields that reach the model.
	Pick []string `json:"pick" morph:"strict,max=32"`
}

// Param is a parameter of a lookup.
type Param struct {
	Name string `json:"name" morph:"required,as=key,plain"`
	Desc string `json:"desc" morph:"max=240,or=description"`
}

// Guard is checked before each matching tool call.
type Guard struct {
	// Tool is a name or a glob.
	Tool string `json:"tool" morph:"required"`
	// Match is a glob or a /regex/ over the command, path or URL. Without it, every call of the tool matches.
	Match    string `json:"match" morph:"strict,literal"`
	Decision string `json:"decision" morph:"required,is=deny|ask"`
	Reason   string `json:"reason" morph:"max=400"`
	// Taint is a glob over hosts, which keeps the guard to calls that carry data from one of them.
	Taint string `json:"taint" morph:"strict"`
}
