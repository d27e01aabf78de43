package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Turn is one message with all that came of it: one run.
type Turn struct {
	Number      int          `json:"number"` // from 1
	Kind        chat.Kind    `json:"kind"`
	Message     string       `json:"message,omitzero"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Mode        chat.Mode    `json:"mode,omitzero"`
	Model       string       `json:"model,omitzero"`
	Morph       string       `json:"morph,omitzero"` // whose run it is

	Run     string     `json:"run,omitzero"` // empty if it failed before it had one
	Status  Status     `json:"status"`
	Error   string     `json:"error,omitzero"`
	Started time.Time  `json:"started"`
	Elapsed int64      `json:"elapsedNs,omitzero"` // in nanoseconds, while a process drove it
	Spend   view.Spend `json:"spend,omitzero"`
	Files   []string   `json:"files,omitempty"` // that its tools changed
	Entries []Entry    `json:"-"`

	// Summary, if there is one, stands for earlier turns from now on.
	Summary *Summary `json:"summary,omitzero"`
	// Lead and Team are those who work on it.
	Lead Role   `json:"lead,omitzero"`
	Team []Role `json:"team,omitempty"`
}

// Cost returns what the turn has spent, as it is shown, or "" if that is unknown.
func (t Turn) Cost() string { return dollars(t.Spend) }

// A Summary is all that the agent is told of the turns up to one.
type Summary struct {
	Text    string `json:"text,omitzero"`
	Through int    `json:"through"`
}

// EntryKind says what an [Entry] is.
type EntryKind string

// The kinds of entry.
const (
	Said      EntryKind = "said"      // Text is the agent's Markdown
	Called    EntryKind = "called"    // Call is set, and Text sums it up in a line
	Reviewed  EntryKind = "reviewed"  // Verdict is set
	Compacted EntryKind = "compacted" // Text is the summary, and Run its run
	Noted     EntryKind = "noted"     // Text is a remark of the app's
)

// An Entry is one thing that happened in a turn.
type Entry struct {
	ID       string    `json:"id"`                // unique in its tab, and fit for an HTML id
	Revision int       `json:"revision,omitzero"` // grows as it changes
	Kind     EntryKind `json:"kind"`
	// By is empty for the tab's own agent, and otherwise such as "Reviewer, round 2".
	By      string        `json:"by,omitzero"`
	Text    string        `json:"text,omitzero"`
	Call    Call          `json:"call,omitzero"`
	Verdict *chat.Verdict `json:"verdict,omitzero"`
	Run     string        `json:"run,omitzero"`
	// Effect names its request in the run.
	Effect string `json:"effect,omitzero"`
}

// A Call is a model's call of a tool. While it is [Asking] it is a question,
// which [Chat.Answer] answers. For [chat.AskUser], the note is the answer.
type Call struct {
	Tool   string      `json:"tool,omitzero"`
	Inputs value.Value `json:"inputs,omitzero"` // by port; exactly what is approved
	// Status is Failed also for a call that was rejected or denied, and Output then says so.
	Status Status `json:"status,omitzero"`
	Reason string `json:"reason,omitzero"` // why a guard asks
	Note   string `json:"note,omitzero"`   // what the user said at its gate
	Output string `json:"output,omitzero"` // cut short; the receipt has it all
	// Gate is its request as the store takes a decision on it.
	Gate value.Value `json:"gate,omitzero"`
}

// A key orders a tab's parts: each turn, and after it that turn's entries.
func (t *Turn) key() string { return fmt.Sprintf("%07d", t.Number) }

func (t *Turn) entryID(index int) string { return fmt.Sprintf("%s-%06d", t.key(), index) }

// Transcript returns a tab's turns, oldest first, with the text that has streamed so far.
func (c *Chat) Transcript(ctx context.Context, id string) ([]Turn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, err := c.turnsOf(ctx, id)
	turns := make([]Turn, len(kept))
	for i, turn := range kept {
		turns[i] = *turn
		if turns[i].Entries = slices.Clone(turn.Entries); turn.Status.IsBusy() && turn.Run == c.tabs[id].Run {
			turns[i].Status = c.tabs[id].Status // which knows whether its process is still there
		}
	}
	return turns, err
}

// turnsOf reads a transcript when it is first needed.
func (c *Chat) turnsOf(ctx context.Context, id string) ([]*Turn, error) {
	if _, known := c.tabs[id]; !known {
		return nil, noTab(id)
	}
	if turns, read := c.transcripts[id]; read {
		return turns, nil
	}
	parts, err := c.Store.TabParts(ctx, id)
	if err != nil {
		return nil, err
	}
	var turns []*Turn
	for _, part := range parts {
		if !strings.Contains(part.Name, "-") {
			var turn Turn
			turn, err = value.To[Turn](part.Value)
			turns = append(turns, &turn)
		} else if len(turns) > 0 {
			var entry Entry
			entry, err = value.To[Entry](part.Value)
			turns[len(turns)-1].Entries = append(turns[len(turns)-1].Entries, entry)
		}
		if err != nil {
			return nil, fmt.Errorf("the tab %s cannot be read: %w", id, err)
		}
	}
	if live := c.live[id]; live != nil && live.turn.Number <= len(turns) {
		turns[live.turn.Number-1] = live.turn
	}
	c.transcripts[id] = turns
	return turns, nil
}
