package mission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/receipt"
)

// operator is the panel of the phase that the run has reached.
func (p painter) operator(width int) panel {
	switch p.Phase {
	case pipeline.SparkPhase:
		spark := panel{title: "Spark", rows: p.team()}
		if prd := p.PRD; prd != nil {
			spark.total = view.Joined(view.Count(len(prd.CoreFeatures), "feature"), view.Count(len(prd.Risks), "risk"))
			spark.rows = append(spark.rows, p.bullets(terminal.Plain, "•", prd.CoreFeatures)...)
		}
		return spark
	case pipeline.PlanPhase:
		return p.plan()
	case pipeline.WorkPhase:
		return p.queue(width)
	case pipeline.ReviewPhase:
		return p.review()
	case pipeline.ShipPhase:
		return p.release()
	}
	return panel{}
}

func (p painter) bullets(style terminal.Style, mark string, texts []string) (rows []string) {
	for _, text := range texts {
		rows = append(rows, p.Paint(style, mark+" "+view.Squeezed(text)))
	}
	return rows
}

// team is one row: who has had their turn in this round.
func (p painter) team() []string {
	var members []string
	for _, a := range p.Phases[slices.Index(pipeline.Phases, p.Phase)].Team {
		mark := p.Paint(terminal.Bad, "✗")
		switch {
		case a.Status == receipt.StatusCommitted:
			mark = p.Paint(terminal.Good, "✓")
		case a.Status == "" && p.Status == board.Running:
			mark = p.spinner()
		case a.Status == "":
			mark = "○"
		}
		members = append(members, mark+" "+view.Flat(a.Role))
	}
	if members == nil {
		return nil
	}
	return []string{strings.Join(members, "  ")}
}

func (p painter) plan() panel {
	plan := panel{title: "Plan", rows: append(p.team(), p.bullets(terminal.Bad, "✗", p.PlanProblems)...)}
	if p.Plan == nil {
		return plan
	}
	waves := board.Waves(p.Plan.Tasks)
	plan.total = view.Joined(view.Count(len(p.Plan.Tasks), "task"), view.Count(len(waves), "wave"), view.Count(len(p.Plan.Checks), "check"))
	for i, wave := range waves {
		plan.rows = append(plan.rows, p.Paint(terminal.Faint, fmt.Sprintf("  wave %d  ", i+1))+view.Flat(strings.Join(wave, ", ")))
	}
	plan.rows = append(plan.rows, p.overlaps(p.Plan.Tasks)...)
	return plan
}

func (p painter) overlaps(tasks []pipeline.Task) []string {
	var texts []string
	for _, o := range board.Overlaps(tasks) {
		texts = append(texts, o.String())
	}
	return p.bullets(terminal.Wary, "!", texts)
}

func (p painter) queue(width int) panel {
	tasks, queue := slices.Clone(p.Tasks), panel{title: "Work"}
	if failures := p.Failures(); failures > 0 {
		queue.total = view.Count(failures, "failed attempt")
	}
	if p.Gate != nil && p.Gate.Reason() != "" {
		queue.rows = p.bullets(terminal.Wary, "◆", []string{p.Gate.Reason()})
	}
	// The end of a list may be cut, so the tasks that need no watching go there.
	urgency := func(t board.Task) int {
		return slices.Index([]bool{t.Step != "", t.Status == pipeline.Failed, t.Status != pipeline.Done, true}, true)
	}
	slices.SortStableFunc(tasks, func(a, b board.Task) int { return urgency(a) - urgency(b) })
	var ids, labels []string
	var open []pipeline.Task
	for _, t := range tasks {
		label, tone := t.Label()
		mark := [...]string{paper.Neutral: "○", paper.Good: "✓", paper.Wary: "↺", paper.Bad: "✗"}[tone]
		if mark = p.Paint(tone.Style(), mark); t.Step != "" {
			mark = p.spinner()
		}
		ids, labels = append(ids, mark+" "+view.Flat(t.Task.ID)), append(labels, p.Paint(tone.Style(), view.Flat(label)))
		if t.Status != pipeline.Done {
			open = append(open, t.Task)
		}
	}
	ids, labels = aligned(ids, width/4), aligned(labels, width/3)
	for i, t := range tasks {
		queue.rows = append(queue.rows, ids[i]+"  "+labels[i]+"  "+p.Paint(terminal.Faint, view.Squeezed(t.Task.Description)))
	}
	queue.rows = append(queue.rows, p.overlaps(open)...)
	return queue
}

func (p painter) review() panel {
	review := panel{title: "Review", rows: p.team()}
	if p.Review == nil {
		return review
	}
	if review.total = view.Flat(fmt.Sprintf("%s · %d/10", p.Review.Status, p.Review.EfficiencyScore)); len(p.Agents) > 0 {
		review.total = "last round: " + review.total
	}
	review.rows = append(review.rows, p.bullets(terminal.Bad, "✗ security:", p.Review.SecurityIssues)...)
	for _, f := range p.Review.RequiredChanges {
		route := f.Severity
		if f.TaskID != "" {
			route += " → " + f.TaskID
		}
		review.rows = append(review.rows, p.Paint(terminal.Wary, "• "+view.Flat(route))+"  "+view.Squeezed(f.Description))
	}
	return review
}

func (p painter) release() panel {
	release := panel{title: "Release", rows: p.team()}
	if p.Release == nil {
		return release
	}
	release.total = view.Flat(p.Release.Version)
	release.rows = append(release.rows, p.bullets(terminal.Bad, "✗ blocker:", p.Release.Blockers)...)
	for _, check := range p.Release.Checks {
		mark := p.Paint(terminal.Good, "✓ ")
		if !check.Passed {
			mark = p.Paint(terminal.Bad, "✗ ")
		}
		release.rows = append(release.rows, mark+view.Flat(check.Command))
	}
	for _, item := range p.Release.DeploymentChecklist {
		if !item.Done {
			release.rows = append(release.rows, "○ "+view.Squeezed(item.Item))
		}
	}
	return release
}

// hint says when the run will next need its operator.
func (m moment) hint() string {
	switch m.Phase {
	case pipeline.SparkPhase:
		return "Next: you read and approve the PRD."
	case pipeline.PlanPhase:
		return "Next: you approve the work spec, with its files and commands."
	case pipeline.WorkPhase:
		return "Safe failures are retried. Next: the review, once every task is done."
	case pipeline.ReviewPhase:
		return "Findings within the scope go back to work. Next: the release."
	case pipeline.ShipPhase:
		return "Next: you approve the release. Nothing is pushed."
	}
	return "Starting."
}
