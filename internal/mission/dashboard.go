package mission

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/receipt"
)

// A panel is a titled list, of which the window may have room for only a part.
type panel struct {
	title, total string
	rows         []string
	keepsEnd     bool
}

// A painter draws the panels of one moment.
type painter struct {
	terminal.Palette
	moment
}

// dashboard has two columns where both can be read.
func (c *control) dashboard(width, height int) []string {
	const twoColumns, gutter = 110, 4
	p := painter{c.Palette, c.moment}
	if width < twoColumns {
		return p.column(width, height, p.phases(width), p.agents(width), p.operator(width), p.changes(width), p.activity(height))
	}
	half := (width - gutter) / 2
	left := p.column(half, height, p.phases(half), p.operator(half), p.changes(half))
	right := p.column(half, height, nil, p.agents(half), p.activity(height))
	lines := make([]string, max(len(left), len(right)))
	copy(lines, left)
	for i, line := range right {
		lines[i] = terminal.Fit(lines[i], half+gutter) + line
	}
	return lines
}

// Status returns the dashboard of a run as lines to print.
func Status(s *board.State, palette terminal.Palette, width int) []string {
	if s.Status == board.Idle {
		return []string{s.Verdict().Title}
	}
	p := painter{palette, moment{State: s}}
	lines := paper.Doc{Title: s.Title(), Subtitle: "run " + s.Run, Verdict: s.Verdict(), Figures: s.Figures()}.Lines(palette, width)
	const most = 200
	lines = append(append(lines, ""), p.column(width, most, p.phases(width), p.agents(width), p.operator(width), p.changes(width))...)
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// column shares the rows below some fixed ones among panels, a row each in turn.
// The earlier panels get their headings first.
func (p painter) column(width, height int, fixed []string, panels ...panel) []string {
	const heading = 2
	lines := fixed
	if lines == nil {
		height++ // for the gap above the first heading, which is not drawn
	}
	panels = slices.DeleteFunc(panels, func(p panel) bool { return len(p.rows) == 0 })
	room, shares := height-len(lines), make([]int, len(panels))
	for i := range panels {
		share := min(len(panels[i].rows), 3, room-heading)
		if share < min(len(panels[i].rows), 2) {
			break
		}
		shares[i], room = share, room-heading-share
	}
	for grew := true; grew; {
		grew = false
		for i := range panels {
			if room > 0 && shares[i] > 0 && shares[i] < len(panels[i].rows) {
				shares[i], room, grew = shares[i]+1, room-1, true
			}
		}
	}
	for i, panel := range panels {
		if shares[i] == 0 {
			continue
		}
		title := p.Paint(terminal.Bold, strings.ToUpper(panel.title)) + "  " + p.Paint(terminal.Faint, panel.total)
		rows := panel.rows
		if hidden := len(rows) - shares[i]; panel.keepsEnd {
			rows = rows[hidden:]
		} else if hidden > 0 {
			rows = append(rows[:shares[i]-1], p.Paint(terminal.Faint, fmt.Sprintf("  and %d more", hidden+1)))
		}
		lines = append(append(lines, "", title), rows...)
	}
	if lines = lines[:min(height, len(lines))]; fixed == nil && len(lines) > 0 {
		lines = lines[1:]
	}
	for i := range lines {
		lines[i] = terminal.Fit(lines[i], width)
	}
	return lines
}

// spinner stands still in a picture that is printed once.
func (p painter) spinner() string {
	if p.elapsed == 0 {
		return p.Paint(terminal.Busy, "●")
	}
	return p.Paint(terminal.Busy, terminal.Spinner(p.elapsed))
}

func (p painter) phases(width int) (rows []string) {
	barWidth := min(24, width/4)
	for _, phase := range p.Phases {
		mark, style := p.Paint(terminal.Faint, "○"), terminal.Faint
		switch phase.Status {
		case board.Done:
			mark, style = p.Paint(terminal.Good, "✓"), terminal.Good
		case board.Running:
			mark, style = p.spinner(), terminal.Busy
		case board.Waiting:
			mark, style = p.Paint(terminal.Wary, "◆"), terminal.Wary
		case board.Failed, board.Aborted:
			mark, style = p.Paint(terminal.Bad, "✗"), terminal.Bad
		case board.Paused:
			mark, style = "‖", terminal.Plain
		}
		done, all := p.Fraction(phase)
		bar := p.Bar(style, done, all, barWidth)
		if phase.Status == board.Running && phase.Name != pipeline.Work && p.elapsed > 0 {
			bar = p.sweep(barWidth)
		}
		row := fmt.Sprintf("%s %-7s %s  %s", mark, board.Capital(phase.Name), bar, p.Paint(style, p.Detail(phase)))
		rows = append(rows, terminal.Spread(row, p.Paint(terminal.Faint, phase.Spent.Dollars()), width))
	}
	return rows
}

// sweep is a bar that shows work, and claims no fraction of it.
func (p painter) sweep(width int) string {
	const length = 3
	span := width - length
	at := int(p.elapsed/terminal.Tick) % (2 * span)
	at = min(at, 2*span-at)
	return p.Paint(terminal.Faint, strings.Repeat("─", at)) + p.Paint(terminal.Busy, strings.Repeat("━", length)) + p.Paint(terminal.Faint, strings.Repeat("─", span-at))
}

// aligned pads the texts to one width, within a limit.
func aligned(texts []string, limit int) []string {
	widest := 0
	for _, text := range texts {
		widest = max(widest, ansi.StringWidth(text))
	}
	for i := range texts {
		texts[i] = terminal.Fit(texts[i], min(widest, limit))
	}
	return texts
}

func (p painter) agents(width int) panel {
	const worrying = 20 * time.Second
	var names []string
	for _, a := range p.Agents {
		names = append(names, strings.TrimSpace(p.Paint(terminal.Bold, view.Flat(a.Role))+" "+view.Flat(a.Task)))
	}
	agents := panel{title: "Agents"}
	for i, name := range aligned(names, width/2) {
		row, times := p.spinner()+" "+name+"  ", ""
		if at := slices.IndexFunc(p.calls, func(c terminal.Call) bool { return c.Path == p.Agents[i].Path }); at >= 0 {
			call := p.calls[at]
			if times = p.Paint(terminal.Faint, view.Elapsed(call.Busy)); call.Silent >= worrying {
				times = p.Paint(terminal.Wary, "quiet for "+view.Elapsed(call.Silent))
			}
			switch {
			case call.Tool != "":
				row += p.Paint(terminal.Busy, call.Tool)
			case call.Said != "":
				row += p.Paint(terminal.Faint, terminal.Tail(call.Said, width-ansi.StringWidth(row+times)-2))
			case p.Agents[i].LastTool != "":
				row += p.Paint(terminal.Faint, "thinking, after "+view.Squeezed(p.Agents[i].LastTool))
			default:
				row += p.Paint(terminal.Faint, "thinking")
			}
		} else if p.elapsed > 0 {
			row += p.Paint(terminal.Faint, "queued")
		}
		agents.rows = append(agents.rows, terminal.Spread(row, times, width))
	}
	if agents.rows == nil && p.elapsed > 0 { // so that the panels below do not jump between calls
		agents.rows = []string{p.Paint(terminal.Faint, "  none at work")}
	}
	return agents
}

func (p painter) changes(width int) panel {
	changes := panel{title: "Changed files", total: view.Joined(view.Count(len(p.Changes), "file"), board.Delta(p.Changes...))}
	for _, c := range p.Changes {
		delta := p.Paint(terminal.Good, fmt.Sprintf("%+6d", c.Added)) + p.Paint(terminal.Bad, fmt.Sprintf(" -%-5d", c.Deleted))
		changes.rows = append(changes.rows, delta+terminal.Tail(view.Flat(c.Path), width-ansi.StringWidth(delta)))
	}
	return changes
}

func (p painter) activity(most int) panel {
	activity := panel{title: "Activity", keepsEnd: true}
	for _, b := range p.news[max(0, len(p.news)-most):] {
		style := b.Tone.Style()
		if b.IsPhase {
			style = terminal.Bold
		}
		activity.rows = append(activity.rows, p.Paint(terminal.Faint, fmt.Sprintf("%7s  ", view.Elapsed(b.at)))+p.Paint(style, b.Text))
	}
	return activity
}

// operator is the panel of the phase that the run has reached.
func (p painter) operator(width int) panel {
	switch p.Phase {
	case pipeline.Spark:
		spark := panel{title: "Spark", rows: p.team()}
		if prd := p.PRD; prd != nil {
			spark.total = view.Joined(view.Count(len(prd.CoreFeatures), "feature"), view.Count(len(prd.Risks), "risk"))
			spark.rows = append(spark.rows, p.bullets(terminal.Plain, "•", prd.CoreFeatures)...)
		}
		return spark
	case pipeline.Design:
		return p.plan()
	case pipeline.Work:
		return p.queue(width)
	case pipeline.Audit:
		return p.review()
	case pipeline.Ship:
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
	case pipeline.Spark:
		return "Next: you read and approve the PRD."
	case pipeline.Design:
		return "Next: you approve the work spec, with its files and commands."
	case pipeline.Work:
		return "Safe failures are retried. Next: the review, once every task is done."
	case pipeline.Audit:
		return "Findings within the scope go back to work. Next: the release."
	case pipeline.Ship:
		return "Next: you approve the release. Nothing is pushed."
	}
	return "Starting."
}
