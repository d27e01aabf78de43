package chat

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/chat"
)

// A Tab is one conversation as it stood at some moment. Its slices and maps are
// not to be changed.
type Tab struct {
	ID string `json:"id"`
	Settings
	Desk   *Desk     `json:"desk,omitzero"`
	Morph  string    `json:"morph,omitzero"` // that opened it, even once it has no desk
	Closed bool      `json:"closed,omitzero"`
	Opened time.Time `json:"opened"`
	Used   time.Time `json:"used"` // when a turn last began or ended
	Turns  int       `json:"turns,omitzero"`
	// Revision changes whenever the tab or its stored transcript does.
	Revision int64 `json:"-"`

	// These are of its latest turn.

	Status    Status     `json:"status,omitzero"`
	Run       string     `json:"run,omitzero"`
	Error     string     `json:"error,omitzero"`
	Said      string     `json:"said,omitzero"` // the start of what the agent last said
	Questions []Question `json:"questions,omitempty"`
	Round     int        `json:"round,omitzero"` // of a goal loop, from 1
	Rounds    int        `json:"rounds,omitzero"`
	Workers   []Worker   `json:"workers,omitempty"`

	Tasks   []bus.Task            `json:"tasks,omitempty"`
	Reviews []Review              `json:"reviews,omitempty"` // the latest few, oldest first
	Context Context               `json:"context,omitzero"`
	Usage   map[string]view.Spend `json:"usage,omitempty"` // by model
}

// A Mode is one of those of the turn's organism.
type Mode = chat.Mode

// Settings are what the user chooses for a tab.
type Settings struct {
	Label  string    `json:"label,omitzero"`
	Mode   chat.Mode `json:"mode,omitzero"`
	Model  string    `json:"model,omitzero"` // the host's default if empty
	Agent  string    `json:"agent,omitzero"` // a named one
	Skills []string  `json:"skills,omitempty"`
}

// A Desk ties a tab to a row of a morph's board.
type Desk struct {
	Morph string `json:"morph"`
	ID    string `json:"id"`
	Title string `json:"title,omitzero"`
	Row   string `json:"row,omitzero"` // the key of the row that it was opened for
}

// Status is how a turn stands.
type Status string

// The statuses. A tab that has had no turn has none.
const (
	Working Status = "working"
	Asking  Status = "asking" // its questions wait for the user
	// Paused is a turn that no process is driving. Answering one of its questions
	// resumes it, as does [Chat.Resume].
	Paused  Status = "paused"
	Done    Status = "done"
	Stopped Status = "stopped"
	Failed  Status = "failed"
)

// IsBusy reports whether some process is driving the turn.
func (s Status) IsBusy() bool { return s == Working || s == Asking }

// A Question is a call that waits at its gate.
type Question struct {
	ID   string `json:"id"` // of its [Entry]
	Text string `json:"text"`
	Gate string `json:"gate"` // as morphogen approve names it
}

// A Worker is one of a team.
type Worker struct {
	Title string `json:"title"` // its agent's name, or the start of its task
	Task  string `json:"task"`
	State Status `json:"state,omitzero"` // Working, Done, Failed or Stopped; none before it begins
	Tool  string `json:"tool,omitzero"`  // the last that it called
	Steps int    `json:"steps,omitzero"`
}

// A Review is one verdict.
type Review struct {
	chat.Verdict `json:",inline"`
	TabID        string    `json:"tabId"`
	Run          string    `json:"run"`
	Round        int       `json:"round,omitzero"`
	At           time.Time `json:"at"`
}

// Context is how much of its model's window a conversation fills, in tokens.
type Context struct {
	Tokens int64 `json:"tokens,omitzero"`
	Window int64 `json:"window,omitzero"`
}

// Percent is from 0 to 100.
func (c Context) Percent() int { return int(min(100, 100*c.Tokens/max(c.Window, 1))) }

// Title returns the label, or what stands for one before the first message.
func (t Tab) Title() string { return cmp.Or(t.Label, "New chat") }

// Spent returns the usage of all its models together.
func (t Tab) Spent() (total view.Spend) {
	for _, spend := range t.Usage {
		total = sum(total, spend)
	}
	return total
}

// Cost returns what the tab has spent, as it is shown, or "" if that is unknown.
func (t Tab) Cost() string { return dollars(t.Spent()) }

func dollars(spend view.Spend) string {
	if !spend.HasCost() || spend.Cost == 0 && spend.Unknown > 0 { // "at least nothing" is no news
		return ""
	}
	return spend.Dollars()
}

func sum(a, b view.Spend) view.Spend {
	return view.Spend{
		Calls: a.Calls + b.Calls, TokensIn: a.TokensIn + b.TokensIn, TokensOut: a.TokensOut + b.TokensOut, Cost: a.Cost + b.Cost,
		Unknown: a.Unknown + b.Unknown, Estimated: a.Estimated + b.Estimated, Unpriced: a.Unpriced + b.Unpriced,
	}
}

// A Card is what a board shows of a desk's work.
type Card struct {
	TabID    string
	Status   Status
	Said     string // what it asks, why it failed, or else what it last said
	Progress string // such as "round 2 of 4 · 1 of 3 workers done", or ""
	Cost     string
}

// Card returns the tab's.
func (t Tab) Card() Card {
	var round, workers, tasks, question string
	if t.Round > 0 {
		round = fmt.Sprintf("round %d of %d", t.Round, t.Rounds)
	}
	if n := len(t.Workers); n > 0 {
		workers = fmt.Sprintf("%d of %s done", count(t.Workers, func(w Worker) bool { return w.State == Done }), view.Count(n, "worker"))
	} else if n := len(t.Tasks); n > 0 {
		tasks = fmt.Sprintf("%d of %s done", n-openTasks(t.Tasks), view.Count(n, "task"))
	}
	if len(t.Questions) > 0 {
		question = t.Questions[0].Text
	}
	return Card{t.ID, t.Status, cmp.Or(question, t.Error, t.Said), view.Joined(round, workers, tasks), t.Cost()}
}

func openTasks(tasks []bus.Task) int {
	return count(tasks, func(task bus.Task) bool { return task.Status != "done" })
}

func count[T any](items []T, holds func(T) bool) int {
	return len(items) - len(slices.DeleteFunc(slices.Clone(items), holds))
}
