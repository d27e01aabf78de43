package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// A Report is a document that has a file.
type Report struct {
	Name string
	File string // below the folder, with forward slashes
	Doc  paper.Doc
}

const (
	specFile  = "work-spec.md"
	finalFile = "final-report.md"
)

// Reports lists those that the run has come to so far.
func (s *State) Reports() (reports []Report) {
	if s.Plan != nil {
		reports = append(reports, Report{"Work spec", specFile, s.WorkSpec()})
	}
	for _, t := range s.Tasks {
		if len(t.Failures) > 0 {
			reports = append(reports, Report{"Recovery of " + t.Task.ID, RecoveryFile(t.Task.ID), s.recoveryReport(t)})
		}
	}
	if s.HasEnded() {
		reports = append(reports, Report{"Final report", finalFile, s.finalReport(reports)})
	}
	return reports
}

// RecoveryReports has one for each task that has failed, those that have not recovered first.
func (s *State) RecoveryReports() (docs []paper.Doc) {
	for _, recovered := range []bool{false, true} {
		for _, t := range s.Tasks {
			if len(t.Failures) > 0 && t.hasRecovered() == recovered {
				docs = append(docs, s.recoveryReport(t))
			}
		}
	}
	return docs
}

// WorkSpec is the plan, which the run must have, and whether it is approved.
func (s *State) WorkSpec() paper.Doc {
	doc := specDoc(*s.Plan, s.PlanProblems, s.Scope...)
	doc.Subtitle = s.Title()
	switch {
	case s.decided(specGate, "approve"):
		doc.Verdict = paper.Verdict{Tone: paper.Good, Title: "Approved."}
	case len(s.PlanProblems) == 0:
		doc.Verdict = paper.Verdict{Tone: paper.Wary, Title: "Not approved.", Text: "To change it, revise it at its gate: an edit to this file has no effect."}
	}
	return doc
}

func adviceFor(kind string) string {
	switch kind {
	case "NO_EFFECT":
		return "The attempt changed nothing. If that happens again, the work may be there already, or the task may need to say which edit it wants."
	case "VERIFICATION_FAILED":
		return "A promised file was left unchanged, or a check or commit hook failed. If the evidence blames the command and not the code, plan again with another."
	case "REVIEW_REJECTED":
		return "The peer reviewer asked for changes. If engineer and reviewer keep disagreeing, settle it in a note."
	case "REVIEW_FORMAT_INVALID":
		return "The peer reviewer gave no verdict that could be read. If that happens again, give the role another model."
	case "TOOL_FAILURE":
		return "The agent or its model failed. Such faults often pass; if this one stays, check the provider with \"morphogen doctor\"."
	case "MERGE_CONFLICT":
		return "The change collides with one that was merged before it. Another attempt starts from the merged branch."
	case "SCOPE_VIOLATION":
		return "The attempt changed a file that was not approved, and was thrown away. Widen the scope only if the task needs that file."
	case "SCOPE_EXPANSION":
		return "The engineer asks for files outside the approved scope. Widen it, or say in a note how to do without them."
	case "TASK_UNDERSPECIFIED":
		return "The engineer could not tell what is wanted. Answer it in a note, or plan again with \"morphogen pipeline reset plan\"."
	case "CLI_LAUNCH_FAILURE":
		return "The agent's program could not be started. Install it or choose another, and retry."
	case "AUTH_OR_QUOTA_FAILURE":
		return "The provider refused the key, or the credit is spent. Mend that, and retry."
	case "DEPENDENCY_BLOCKED":
		return "A task that this one needs is not done. This one goes on once that has recovered."
	}
	return "Read the evidence, and retry with a note if it shows what to do."
}

func evidence(f pipeline.Failure) paper.Block { return paper.Code(strings.Join(f.Evidence, "\n")) }

// hasRecovered is for a task that has failed. It stays true if a review reopens the task.
func (t Task) hasRecovered() bool {
	return t.Status == pipeline.Done || t.Attempts > t.Failures[len(t.Failures)-1].Attempt
}

func (s *State) recoveryReport(t Task) paper.Doc {
	last, safety := t.Failures[len(t.Failures)-1], "no: a person must decide"
	if last.Safe {
		safety = "yes"
	}
	doc := paper.Doc{
		Title: "Recovery: " + t.Task.ID, Subtitle: s.Title(),
		Verdict: paper.Verdict{Tone: paper.Bad, Title: last.Kind + ".", Text: adviceFor(last.Kind)},
		Figures: []paper.Figure{
			{Label: "Failure", Value: last.Kind}, {Label: "Safe to retry", Value: safety}, figure("Attempts", t.Attempts), {Label: "Task", Value: string(t.Status)},
		},
	}
	if t.hasRecovered() {
		doc.Verdict = paper.Verdict{Tone: paper.Good, Title: "Recovered.", Text: fmt.Sprintf("Attempt %d passed. Nothing needs doing.", t.Attempts)}
	}
	doc.Add(fmt.Sprintf("Evidence of attempt %d", last.Attempt), evidence(last))
	doc.Add("The task", taskBlocks(t.Task, guidance(t.Progress))...)
	doc.Add("Latest result", paper.Text(t.Summary), paper.Facts{paper.Names("Commit", t.Commit), paper.Names("Wanted outside the scope", t.Wanted...)})
	doc.Add("Files that it changed", changeFacts(t.Changes), paper.Code(t.Patch))
	doc.Add("Checks", checkEntries(t.Checks)...)
	var earlier []paper.Block
	for _, f := range slices.Backward(t.Failures[:len(t.Failures)-1]) {
		earlier = append(earlier, paper.Entry{Title: fmt.Sprintf("Attempt %d", f.Attempt), Tag: f.Kind, Tone: paper.Bad, Blocks: []paper.Block{evidence(f)}})
	}
	doc.Add("Earlier failures", earlier...)
	return doc
}

func (s *State) finalReport(others []Report) paper.Doc {
	doc := paper.Doc{Title: s.Title(), Subtitle: "Final report of the pipeline's run " + s.Run, Verdict: s.Verdict(), Figures: s.Figures()}
	if s.Scripted > 0 {
		doc.Warnings = []string{"This run has " + view.Count(s.Scripted, "scripted answer") + ", which no model gave."}
	}
	if s.PRD != nil {
		doc.Add("Overview", paper.Text(s.PRD.VisionStatement), paper.List(s.PRD.CoreFeatures))
	}
	if s.Status == Shipped {
		doc.Add("To merge it", paper.Code(s.Next().Command))
	}
	// The notes of a release that was declined would read as if it had happened.
	if release := s.Release; s.Status == Shipped && release != nil {
		doc.Warnings = append(doc.Warnings, releaseWarnings(*release, s.overridden())...)
		doc.Add("Quickstart", paper.Outline(release.Quickstart)...)
		doc.Add("Release", paper.Facts{
			paper.Says("Version", s.Outcome.Version), paper.Names("Branch", s.Outcome.Branch), paper.Names("Commit", s.Outcome.Commit),
		})
		doc.Add("Changelog", paper.Outline(release.Changelog)...)
		doc.Add("Checks", checkEntries(release.Checks)...)
		addOperations(&doc, *release)
	}
	var tasks []paper.Block
	for _, t := range s.Tasks {
		label, tone := t.Label()
		tasks = append(tasks, paper.Entry{Title: t.Task.ID, Tag: label, Tone: tone, Blocks: []paper.Block{paper.Text(t.Task.Description), paper.Facts{paper.Says("Result", t.Summary)}}})
	}
	doc.Add("Implementation", tasks...)
	doc.Add("Changed files", changeFacts(s.Changes))
	if s.Plan != nil {
		doc.Add("Architecture", architecture(*s.Plan)...)
	}
	if s.Review != nil {
		doc.Figures, doc.Warnings = append(doc.Figures, ReviewFigures(*s.Review)...), append(doc.Warnings, reviewWarnings(*s.Review)...)
		addReview(&doc, *s.Review)
	}
	var decisions paper.List
	for _, d := range s.Decisions {
		decisions = append(decisions, d.String())
	}
	doc.Add("Decisions", decisions)
	links := paper.Links{stateFile, ReceiptFile}
	for _, report := range others {
		links = append(links, report.File)
	}
	doc.Add("Artifacts", links)
	return doc
}
