package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// News is an event that a person would care about, in one inert line.
type News struct {
	Text    string
	Tone    paper.Tone
	IsPhase bool // one begins
}

// Listen has all further news told, starting with the phase. listen must not call the record.
func (r *Record) Listen(listen func(News)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listen = listen
	r.tellPhase()
}

func (r *Record) tell(tone paper.Tone, format string, args ...any) {
	r.send(News{Text: view.Squeezed(fmt.Sprintf(format, args...)), Tone: tone})
}

func (r *Record) send(news News) {
	if r.listen != nil && !r.retells {
		r.listen(news)
	}
}

func (r *Record) tellPhase() {
	if phase := r.phase(r.state.Phase); phase != nil {
		r.send(News{Text: strings.ToUpper(string(phase.Name)) + phase.again(), IsPhase: true})
	}
}

func (r *Record) tellTurn(agent Agent, failure *organism.Failure) {
	if agent.Status == receipt.StatusCommitted {
		r.tell(paper.Neutral, "%s has answered", agent.Role)
	} else if failure != nil {
		r.tell(paper.Bad, "%s failed: %v", agent.Role, failure)
	}
}

func (r *Record) tellReview() {
	if review := r.state.Review; review != nil {
		tone := paper.Wary
		if review.Status == "APPROVED" {
			tone = paper.Good
		}
		r.tell(tone, "the verdict is %s, with %s", review.Status, view.Count(len(review.RequiredChanges), "finding"))
	}
}

func (r *Record) tellResult(before, after pipeline.Progress) {
	id := after.Task.ID
	for _, failure := range after.Failures[min(len(before.Failures), len(after.Failures)):] {
		r.tell(paper.Bad, "%s, attempt %d: %s: %.160s", id, failure.Attempt, failure.Kind, append(slices.Clip(failure.Evidence), "")[0])
	}
	if after.Status == pipeline.Done && before.Status != pipeline.Done {
		r.tell(paper.Good, "%s is done and merged: %s, %s", id, view.Count(len(after.Changes), "file"), Delta(after.Changes...))
	}
}

// Who is empty if that is not known.
func (d Decision) Who() string {
	if d.Scripted {
		return view.Scripted
	}
	return d.By
}

func (d Decision) String() string {
	text := d.Gate.Title() + ": " + d.Choice
	if who := d.Who(); who != "" {
		text += " (" + who + ")"
	}
	if d.Note != "" {
		text += ". " + d.Note
	}
	return text
}
