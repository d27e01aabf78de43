package board

import (
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// Listen has each further event that a person would care about told in one inert
// line, starting with the phase. listen must not call the record.
func (r *Record) Listen(listen func(news string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listen = listen
	r.tellPhase()
}

func (r *Record) tell(format string, args ...any) {
	if r.listen != nil {
		r.listen(view.Squeezed(fmt.Sprintf(format, args...)))
	}
}

func (r *Record) tellPhase() {
	switch phase := r.phase(r.state.Phase); {
	case phase == nil:
	case phase.Round > 1:
		r.tell("== %s, round %d", phase.Name, phase.Round)
	default:
		r.tell("== %s", phase.Name)
	}
}

func (r *Record) tellTurn(agent Agent, failure *organism.Failure) {
	if agent.Status == receipt.StatusCommitted {
		r.tell("%s has answered", agent.Role)
	} else if failure != nil {
		r.tell("%s failed: %v", agent.Role, failure)
	}
}

func (r *Record) tellReview() {
	if review := r.state.Review; review != nil {
		r.tell("the verdict is %s, with %s", review.Status, view.Count(len(review.RequiredChanges), "finding"))
	}
}

func (r *Record) tellResult(before, after pipeline.Progress) {
	id := after.Task.ID
	for _, failure := range after.Failures[min(len(before.Failures), len(after.Failures)):] {
		r.tell("%s, attempt %d: %s: %.160s", id, failure.Attempt, failure.Kind, append(slices.Clip(failure.Evidence), "")[0])
	}
	if after.Status == pipeline.Done && before.Status != pipeline.Done {
		r.tell("%s is done and merged: %s, %s", id, view.Count(len(after.Changes), "file"), Delta(after.Changes...))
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
