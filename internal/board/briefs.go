package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// This file holds what a person reads at each gate. A recommendation follows from
// the figures and warnings beside it, and is never a model's.

func figure(label string, n int) paper.Figure {
	return paper.Figure{Label: label, Value: strconv.Itoa(n)}
}

// recommend is for a document in which nothing stands in the way of approval.
func recommend(doc *paper.Doc, reason string) {
	doc.Verdict = paper.Verdict{Tone: paper.Good, Title: "Ready for your approval.", Text: reason}
	if n := len(doc.Warnings); n > 0 {
		doc.Verdict.Tone, doc.Verdict.Title = paper.Wary, "Read the "+strings.TrimPrefix(view.Count(n, "warning"), "1 ")+" first."
	}
}

func prdDoc(idea string, prd pipeline.PRD) paper.Doc {
	doc := paper.Doc{Title: "PRD: " + prd.Title, Figures: []paper.Figure{
		figure("Features", len(prd.CoreFeatures)), figure("Success criteria", len(prd.SuccessCriteria)),
		figure("Constraints", len(prd.Constraints)), figure("Risks", len(prd.Risks)),
	}}
	if len(prd.SuccessCriteria) == 0 {
		doc.Warnings = append(doc.Warnings, "There are no success criteria, so nothing says when the product is good enough.")
	}
	if len(prd.Risks) == 0 {
		doc.Warnings = append(doc.Warnings, "No risk is named.")
	}
	recommend(&doc, "Approve it if this is the product that you meant. The plan comes next, and has a gate of its own.")
	shape := prd.ProductShape
	doc.Add("Your idea", paper.Text(idea))
	doc.Add("Vision", paper.Text(prd.VisionStatement))
	doc.Add("The product", paper.Facts{
		paper.Says("Deliverable", shape.DeliverableType), paper.Says("Runtime", shape.Runtime), paper.Says("Distribution", shape.Distribution),
		paper.Says("You asked for", shape.ExplicitUserIntent), paper.Says("User", prd.TargetUserPersona), paper.Says("Stack", prd.TechnicalStackRecommendation),
	})
	doc.Add("Features", paper.List(prd.CoreFeatures))
	doc.Add("Success criteria", paper.List(prd.SuccessCriteria))
	doc.Add("Constraints", paper.List(prd.Constraints))
	doc.Add("Risks", paper.List(prd.Risks))
	return doc
}

// specDoc takes the scope as it now is, if later gates may have added to it.
func specDoc(plan pipeline.Plan, problems []string, approved ...string) paper.Doc {
	scope, waves := slices.Clone(plan.SharedFiles), Waves(plan.Tasks)
	var order paper.Facts
	var tasks, commands []paper.Block
	for _, t := range plan.Tasks {
		scope, tasks = append(scope, t.Files...), append(tasks, paper.Entry{Title: t.ID, Tag: t.Category + ", " + t.EstimatedComplexity + " complexity", Blocks: taskBlocks(t)})
	}
	for i, wave := range waves {
		order = append(order, paper.Says(fmt.Sprintf("Wave %d", i+1), strings.Join(wave, ", ")))
	}
	for _, command := range plan.Checks {
		commands = append(commands, paper.Code("$ "+command))
	}
	slices.Sort(scope)
	scope = slices.Compact(scope)
	doc := paper.Doc{Title: "Work spec", Warnings: specWarnings(plan, scope), Figures: []paper.Figure{
		figure("Tasks", len(plan.Tasks)), figure("Waves", len(waves)), figure("Paths in scope", len(scope)),
		figure("Checks", len(plan.Checks)),
		{Label: "Effort", Value: plan.EstimatedEffort},
	}}
	recommend(&doc, "Approval lets agents change the files below, and runs the commands below on this machine, with code that the agents write.")
	if len(problems) > 0 {
		doc.Title = "The plan is broken"
		doc.Verdict = paper.Verdict{Tone: paper.Bad, Title: "This plan cannot be run.", Text: "The architect could not repair it. Say what to change, or decline."}
		doc.Warnings = slices.Concat(problems, doc.Warnings)
	}
	doc.Add("Commands that will run", commands...)
	added := slices.DeleteFunc(slices.Clone(approved), func(path string) bool { return slices.Contains(scope, path) })
	doc.Add("Files that may change", paper.Facts{
		paper.Names("Scope", scope...), paper.Names("Shared by all tasks", plan.SharedFiles...), paper.Names("Added at later gates", added...),
	})
	doc.Add("Order", order)
	doc.Add("Tasks", tasks...)
	doc.Add("Architecture", architecture(plan)...)
	doc.Add("Data models", paper.List(plan.DataModels))
	doc.Add("Testing", paper.Text(plan.QAStrategy))
	doc.Add("Risks and mitigations", paper.List(plan.RiskMitigations))
	return doc
}

func specWarnings(plan pipeline.Plan, scope []string) (warnings []string) {
	if len(plan.Checks) == 0 {
		warnings = append(warnings, "There is no check command, so nothing but the peer reviewer will test a task.")
	}
	warnings = append(warnings, scopeWarnings(scope)...)
	for _, o := range Overlaps(plan.Tasks) {
		warnings = append(warnings, o.String()+".")
	}
	return warnings
}

func scopeWarnings(scope []string) (warnings []string) {
	isHidden := func(name string) bool {
		return strings.HasPrefix(name, ".") && !slices.Contains([]string{".", "..", ".gitignore"}, name)
	}
	for _, path := range scope {
		switch {
		case path == "**":
			warnings = append(warnings, "** lets agents change any file of the project.")
		case slices.ContainsFunc(strings.Split(path, "/"), isHidden):
			warnings = append(warnings, path+" is hidden, and other programs, such as CI, may act on it.")
		}
	}
	return warnings
}

func taskBlocks(t pipeline.Task, more ...paper.Fact) []paper.Block {
	return []paper.Block{paper.Text(t.Description), append(paper.Facts{
		paper.Names("Files", t.Files...), paper.Says("After", strings.Join(t.DependsOn, ", ")), {Label: "Done when", Values: t.AcceptanceCriteria},
	}, more...)}
}

func guidance(t pipeline.Progress) paper.Fact {
	return paper.Fact{Label: "Guidance", Values: t.Guidance}
}

func architecture(plan pipeline.Plan) []paper.Block {
	var components paper.Facts
	for _, c := range plan.ComponentTree {
		text := c.Responsibility
		if len(c.DependsOn) > 0 {
			text += " (uses " + strings.Join(c.DependsOn, ", ") + ")"
		}
		components = append(components, paper.Says(c.Name, text))
	}
	return []paper.Block{components, paper.Code(plan.ArchitectureDiagram)}
}

func stuckDoc(reason string, stuck []pipeline.Progress, wanted []string) paper.Doc {
	doc := paper.Doc{Title: "The work is stuck", Verdict: paper.Verdict{Tone: paper.Wary, Title: "It needs your judgment.", Text: sentence(reason)}}
	attempts := 0
	var entries []paper.Block
	for _, t := range stuck {
		attempts += t.Attempts
		entry := paper.Entry{Title: t.Task.ID, Tag: string(t.Status), Tone: paper.Bad}
		var advice string
		if n := len(t.Failures); n > 0 {
			entry.Tag, advice = t.Failures[n-1].Kind, adviceFor(t.Failures[n-1].Kind)
		}
		entry.Blocks = taskBlocks(t.Task, guidance(t), paper.Says("Last result", t.Summary), paper.Says("What to do", advice))
		for _, f := range slices.Backward(t.Failures) {
			entry.Blocks = append(entry.Blocks, paper.Text(fmt.Sprintf("Attempt %d failed with %s:", f.Attempt, f.Kind)), evidence(f))
		}
		if t.Patch != "" {
			entry.Blocks = append(entry.Blocks, paper.Text("Its last patch, which was not taken:"), paper.Code(t.Patch))
		}
		entries = append(entries, entry)
	}
	doc.Figures = []paper.Figure{figure("Stuck tasks", len(stuck)), figure("Attempts", attempts), figure("Files wanted", len(wanted))}
	addWanted(&doc, "Widening", wanted)
	doc.Add("Tasks", entries...)
	return doc
}

func addWanted(doc *paper.Doc, choice string, wanted []string) {
	if len(wanted) > 0 {
		doc.Warnings = append(doc.Warnings, fmt.Sprintf("%s lets agents change %s outside the scope that you approved.", choice, view.Count(len(wanted), "path")))
		doc.Warnings = append(doc.Warnings, scopeWarnings(wanted)...)
		doc.Add("Outside the approved scope", paper.Facts{paper.Names("Wanted", wanted...)})
	}
}

func exceptionDoc(reason string, review pipeline.Review, wanted []string) paper.Doc {
	doc := paper.Doc{
		Title: "The review did not pass", Figures: ReviewFigures(review), Warnings: reviewWarnings(review),
		Verdict: paper.Verdict{Tone: paper.Bad, Title: "Not fit to ship as it is.", Text: sentence(reason)},
	}
	addWanted(&doc, "Revising", wanted)
	addReview(&doc, review)
	return doc
}

// ReviewFigures sum up a review.
func ReviewFigures(review pipeline.Review) []paper.Figure {
	return []paper.Figure{
		{Label: "Review", Value: review.Status},
		{Label: "Score", Value: fmt.Sprintf("%d/10", review.EfficiencyScore)},
		figure("Open findings", len(review.RequiredChanges)+len(review.SecurityIssues)),
	}
}

func isGrave(f pipeline.Finding) bool { return f.Severity == "critical" || f.Severity == "major" }

func reviewWarnings(review pipeline.Review) (warnings []string) {
	for _, issue := range review.SecurityIssues {
		warnings = append(warnings, "Security: "+issue)
	}
	if grave := slices.DeleteFunc(slices.Clone(review.RequiredChanges), func(f pipeline.Finding) bool { return !isGrave(f) }); len(grave) > 0 {
		warnings = append(warnings, "The review leaves "+view.Count(len(grave), "critical or major finding")+" open.")
	}
	return warnings
}

// Findings are the changes that a review asks for.
func Findings(review pipeline.Review) (findings []paper.Block) {
	for _, f := range review.RequiredChanges {
		entry := paper.Entry{Title: f.TaskID, Tag: f.Severity, Blocks: []paper.Block{paper.Text(f.Description), paper.Facts{paper.Names("Files", f.Files...)}}}
		if f.TaskID == "" {
			entry.Title = "No task in particular"
		}
		if isGrave(f) {
			entry.Tone = paper.Bad
		}
		findings = append(findings, entry)
	}
	return findings
}

func addReview(doc *paper.Doc, review pipeline.Review) {
	doc.Add("Open findings", Findings(review)...)
	doc.Add("Review", paper.Facts{
		paper.Says("Audit", review.TechnicalAudit), paper.Says("Tests", review.TestCoverageAssessment), paper.Says("As a user", review.UserPerspectiveFeedback),
	})
}

// releaseDoc has no review at the gate of a release that is blocked.
func releaseDoc(release pipeline.Release, review *pipeline.Review, overridden bool) paper.Doc {
	doc := paper.Doc{Title: "Release " + release.Version, Figures: []paper.Figure{
		figure("Files", len(release.Changes)), {Label: "Lines", Value: Delta(release.Changes...)}, checksFigure(release.Checks),
	}}
	doc.Warnings = releaseWarnings(release, overridden)
	if review != nil {
		doc.Figures, doc.Warnings = append(doc.Figures, ReviewFigures(*review)...), append(doc.Warnings, reviewWarnings(*review)...)
	}
	recommend(&doc, "Approval puts it on the pipeline's branch, with its version and changelog. Nothing is merged or pushed.")
	if len(release.Blockers) > 0 {
		doc.Title += " is blocked"
		doc.Verdict = paper.Verdict{Tone: paper.Bad, Title: "This release cannot be approved.", Text: "Revise it once the blockers are gone, or decline."}
	}
	doc.Add("Changelog", paper.Outline(release.Changelog)...)
	doc.Add("Changed files", changeFacts(release.Changes))
	doc.Add("Checks", checkEntries(release.Checks)...)
	if review != nil {
		addReview(&doc, *review)
	}
	doc.Add("Quickstart", paper.Outline(release.Quickstart)...)
	addOperations(&doc, release)
	where := paper.Facts{paper.Names("For the branch", release.Branch), paper.Names("Commit", release.Commit)}
	if release.Commit != "" {
		where = append(where, paper.Names("To read it", fmt.Sprintf("git diff HEAD...%.12s", release.Commit)))
	}
	doc.Add("Where it is", where)
	return doc
}

func releaseWarnings(release pipeline.Release, overridden bool) (warnings []string) {
	for _, blocker := range release.Blockers {
		warnings = append(warnings, "Blocker: "+blocker)
	}
	if overridden {
		warnings = append(warnings, "The review did not pass, and a person overrode it.")
	}
	if len(release.Checks) == 0 {
		warnings = append(warnings, "No check was run on this release.")
	}
	return warnings
}

func addOperations(doc *paper.Doc, release pipeline.Release) {
	var checklist paper.List
	for _, item := range release.DeploymentChecklist {
		if item.Done {
			checklist = append(checklist, "Done: "+item.Item)
		} else {
			checklist = append(checklist, "To do: "+item.Item)
		}
	}
	doc.Add("Checklist", checklist)
	doc.Add("Rollback", paper.Text(release.RollbackPlan))
	doc.Add("After the release", paper.Text(release.PostReleaseNotes))
}

func changeFacts(changes []pipeline.Change) (facts paper.Facts) {
	for _, c := range changes {
		facts = append(facts, paper.Names(Delta(c), c.Path))
	}
	return facts
}

func checksFigure(checks []pipeline.CheckResult) paper.Figure {
	passed := 0
	for _, c := range checks {
		if c.Passed {
			passed++
		}
	}
	return paper.Figure{Label: "Checks passed", Value: fmt.Sprintf("%d of %d", passed, len(checks))}
}

func checkEntries(checks []pipeline.CheckResult) (entries []paper.Block) {
	for i, c := range checks {
		entry := paper.Entry{Title: fmt.Sprintf("Check %d", i+1), Tag: "passed", Tone: paper.Good, Blocks: []paper.Block{paper.Code("$ " + c.Command + "\n" + c.Output)}}
		if !c.Passed {
			entry.Tag, entry.Tone = "failed: "+c.Status, paper.Bad
		}
		entries = append(entries, entry)
	}
	return entries
}
