package board

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// This file holds the words in which every projection says how a run stands.

// Verdict says how the run stands.
func (s *State) Verdict() paper.Verdict {
	say := func(tone paper.Tone, title, format string, args ...any) paper.Verdict {
		return paper.Verdict{Tone: tone, Title: title, Text: fmt.Sprintf(format, args...)}
	}
	switch s.Status {
	case Idle:
		return say(paper.Neutral, "No pipeline has begun in this project.", "")
	case Shipped:
		return say(paper.Good, "Shipped "+s.Outcome.Version+".", "It is on the branch %s. Nothing was merged or pushed.", s.Outcome.Branch)
	case Aborted:
		return say(paper.Bad, "Not shipped.", "%s", sentence(s.Outcome.Reason))
	case Failed:
		return say(paper.Bad, "Failed in "+cmp.Or(string(s.Phase), "the start")+".", "%s: %v", s.Failure.Path, &s.Failure.Failure)
	case Waiting:
		return say(paper.Wary, "Waiting for you.", "%s needs a decision.", s.Gate.Kind.Subject())
	case Paused:
		return say(paper.Neutral, "Paused in "+cmp.Or(string(s.Phase), "the start")+".", "No process is driving the run, and nothing is lost.")
	}
	return say(paper.Neutral, "Running.", "")
}

// Capital returns a phase's name as a heading.
func Capital(phase pipeline.Phase) string {
	return strings.ToUpper(string(phase[:1])) + string(phase[1:])
}

// sentence makes one of a reason that a manifest gives, which starts with a word of ours or a task's id.
func sentence(reason string) string {
	if reason == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(reason)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(reason[size:], ".") + "."
}

// A Step is what a person can do next.
type Step struct {
	To      string `json:"to"`
	Command string `json:"command"`
}

// Next is empty while the run needs nobody.
func (s *State) Next() Step {
	switch s.Status {
	case Idle:
		return Step{"To begin", `morphogen pipeline run "IDEA"`}
	case Shipped:
		return Step{"To merge it", "git merge " + s.Outcome.Branch}
	case Aborted:
		return Step{"To go back to where it ended", "morphogen pipeline reset " + string(s.Phase)}
	case Failed:
		return Step{"Once that is mended, to go on", "morphogen pipeline run"}
	case Waiting:
		return Step{"To read it and decide", "morphogen pipeline run"}
	case Paused:
		return Step{"To go on", "morphogen pipeline run"}
	}
	return Step{}
}

// Figures are the run's totals.
func (s *State) Figures() (figures []paper.Figure) {
	if len(s.Tasks) > 0 {
		figures = append(figures, paper.Figure{Label: "Tasks done", Value: fmt.Sprintf("%d of %d", s.Count(pipeline.Done), len(s.Tasks))},
			figure("Files", len(s.Changes)), paper.Figure{Label: "Lines", Value: Delta(s.Changes...)})
	}
	if tokens := s.Spent.Tokens(); tokens != "" {
		figures = append(figures, paper.Figure{Label: "Used", Value: tokens})
	}
	return append(figures, paper.Figure{Label: "Cost", Value: s.Cost()})
}

// Label says how a task stands, in a few words.
func (t Task) Label() (string, paper.Tone) {
	switch {
	case t.Step == "merge":
		return "merging", paper.Neutral
	case t.Step != "" && t.Attempts > 0:
		return fmt.Sprintf("%s, attempt %d", t.Step, t.Attempts+1), paper.Neutral
	case t.Step != "":
		return t.Step, paper.Neutral
	case t.Status == pipeline.Done && t.Attempts > 1:
		return fmt.Sprintf("done in %d attempts", t.Attempts), paper.Good
	case t.Status == pipeline.Done:
		return "done", paper.Good
	case t.Status == pipeline.Accepted:
		return "to be merged", paper.Neutral
	case t.Status == pipeline.Failed && len(t.Failures) > 0:
		return t.Failures[len(t.Failures)-1].Kind, paper.Bad
	case t.Status == pipeline.Failed || t.Status == pipeline.Blocked:
		return string(t.Status), paper.Bad
	case t.Rework:
		return "reopened by review", paper.Wary
	}
	return "queued", paper.Neutral
}

// Fraction is all or nothing for any phase but the work, since no other can know
// how much is left.
func (s *State) Fraction(p Phase) (done, all int) {
	switch {
	case p.Name == pipeline.WorkPhase && len(s.Tasks) > 0:
		return s.Count(pipeline.Done), len(s.Tasks)
	case p.Status == Done:
		return 1, 1
	}
	return 0, 1
}

// Detail says in words how far a phase has come.
func (s *State) Detail(p Phase) string {
	var text string
	switch {
	case p.Name == pipeline.WorkPhase && len(s.Tasks) > 0:
		text = fmt.Sprintf("%d/%s", s.Count(pipeline.Done), view.Count(len(s.Tasks), "task"))
		if p.Status != Running && p.Status != Done {
			text += ", " + string(p.Status)
		}
	case p.Status == Todo && p.Round > 0:
		return "after the rework"
	case p.Status == Todo:
		return ""
	case p.Status == Done && p.Name == pipeline.ReviewPhase && s.Review != nil && s.overridden():
		text = "overridden"
	case p.Status == Done && p.Name == pipeline.ShipPhase:
		text = "shipped"
	case p.Status == Done:
		text = "approved"
	default:
		text = string(p.Status)
	}
	return text + p.again()
}

func (p Phase) again() string {
	if p.Round > 1 {
		return fmt.Sprintf(", round %d", p.Round)
	}
	return ""
}

func (s *State) overridden() bool { return s.decided(exceptionGate, "accept") }
