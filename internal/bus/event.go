package bus

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// An Event is one thing that has happened. It holds no secret. As JSON, it is
// what a view is given.
type Event struct {
	Kind  Kind   `json:"kind"`
	TabID string `json:"tabId,omitzero"` // empty if it is of the whole workspace
	Tab   string `json:"tab,omitzero"`   // that tab's label
	Run   string `json:"run,omitzero"`   // the id of the run in which it happened
	// Morph, if it is set, is the only morph that may hear the event.
	Morph string `json:"-"`
	Facts `json:",inline"`
}

// Facts are the particulars of an event. Each [Kind] lists those that it has.
type Facts struct {
	Text    string `json:"text,omitzero"`
	Error   string `json:"error,omitzero"`
	Model   string `json:"model,omitzero"`
	Tool    string `json:"tool,omitzero"` // as morphs name it, such as edit_file
	OK      bool   `json:"ok,omitzero"`
	Summary string `json:"summary,omitzero"`

	Cost     string        `json:"cost,omitzero"` // as it is shown, or empty if it is unknown
	Duration time.Duration `json:"-"`
	Files    int           `json:"files,omitzero"`
	Tools    int           `json:"tools,omitzero"`
	Steps    int           `json:"steps,omitzero"`

	Paths []string `json:"paths,omitzero"` // from the top of the project, with forward slashes
	Count int      `json:"count,omitzero"`

	Question  string `json:"question,omitzero"`
	Title     string `json:"title,omitzero"`
	Task      string `json:"task,omitzero"`
	State     string `json:"state,omitzero"`
	Detail    string `json:"detail,omitzero"`
	Verdict   string `json:"verdict,omitzero"`
	Reason    string `json:"reason,omitzero"`
	Iteration int    `json:"iteration,omitzero"`
	Action    string `json:"action,omitzero"`
	Tasks     []Task `json:"tasks,omitzero"`

	// All but Percent are in tokens.
	Percent int   `json:"pct,omitzero"`
	Tokens  int64 `json:"tokens,omitzero"`
	Window  int64 `json:"window,omitzero"`
	Before  int64 `json:"before,omitzero"`
	After   int64 `json:"after,omitzero"`

	Desk string `json:"desk,omitzero"`
	Cell string `json:"cell,omitzero"` // the id of the desk's morph
	Row  string `json:"row,omitzero"`

	Pulse   string `json:"pulse,omitzero"`
	Added   int    `json:"added,omitzero"`
	Removed int    `json:"removed,omitzero"`
}

// A Task is one line of an agent's checklist.
type Task struct {
	Title  string `json:"title"`
	Status string `json:"status"` // pending, active or done
}

// Values returns what fills the holes of a trigger, but for {{name}}.
func (e Event) Values() map[string]string {
	values := map[string]string{"tab": e.Tab}
	for _, name := range e.Kind.counts() { // which the JSON leaves out at zero
		values[name] = "0"
	}
	facts, _ := value.From(e.Facts) // what cannot be JSON fills no hole
	for name, fact := range facts.Members() {
		if fact.Kind() != value.KindList {
			values[name] = cmp.Or(fact.TextOrEmpty(), fact.String())
		}
	}
	if e.Kind == ToolDone {
		values["ok"] = strconv.FormatBool(e.OK)
	}
	if e.Duration > 0 {
		values["duration"] = max(e.Duration.Round(time.Second), time.Second).String()
	}
	if len(e.Paths) > 0 {
		values["path"] = e.Paths[0]
	}
	return values
}

func (k Kind) counts() []string {
	switch k {
	case TurnDone, TurnStopped, TurnFailed:
		return []string{"files", "tools", "steps"}
	case RunDone, RunFailed:
		return []string{"files"}
	case PulseChanged:
		return []string{"added", "removed", "count"}
	}
	return nil
}

// Subject names the value that a trigger's "match" is tried on, if there is one.
func (k Kind) Subject() string {
	family, _, _ := strings.Cut(string(k), ".")
	return map[string]string{
		"file": "path", "files": "path", "tool": "tool", "review": "verdict", "goal": "verdict", "plan": "action",
		"model": "model", "agent": "title", "context": "pct", "run": "desk", "pulse": "pulse", "timer": "timer",
	}[family]
}

// Subjects returns what a trigger's "match" is tried on. One of them must fit.
func (e Event) Subjects() []string {
	switch name := e.Kind.Subject(); name {
	case "":
		return nil
	case "path":
		return e.Paths
	case "pct":
		return []string{strconv.Itoa(e.Percent / 10 * 10)}
	default:
		return []string{e.Values()[name]}
	}
}
