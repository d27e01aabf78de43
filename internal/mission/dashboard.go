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
	isTight bool // leaves no gap between panels
}

// twoColumns is the width from which both can be read.
const twoColumns = 110

func (p painter) dashboard(width, height int) []string {
	const gutter = 4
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
	p := painter{Palette: palette, moment: moment{State: s}}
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
	gap := []string{""}
	if p.isTight {
		gap = nil
	}
	lines, heading := fixed, len(gap)+1
	if lines == nil {
		height += len(gap) // for the one above the first heading, which is not drawn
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
		lines = slices.Concat(lines, gap, []string{title}, rows)
	}
	if lines = lines[:min(height, len(lines))]; fixed == nil && len(lines) > 0 {
		lines = lines[len(gap):]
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

// banner has the lamp, the title and the totals.
func (p painter) banner(width int) string {
	lamp := "○ READY"
	switch p.Status {
	case board.Running:
		lamp = p.Paint(terminal.Busy, "● BUSY")
	case board.Waiting:
		lamp = p.Paint(terminal.Wary, "◆ WAITING")
	case board.Paused:
		lamp = "‖ PAUSED"
	case board.Failed:
		lamp = p.Paint(terminal.Bad, "✗ FAILED")
	}
	totals := view.Joined(p.Cost(), p.Spent.Tokens())
	if p.elapsed > 0 {
		totals = view.Joined(totals, view.Elapsed(p.elapsed))
	}
	if ansi.StringWidth(totals) > width/2 {
		totals = p.Cost()
	}
	return terminal.Spread(p.Paint(terminal.Bold, lamp)+"  "+p.Paint(terminal.Bold, view.Squeezed(p.Title())), totals, width)
}

func (p painter) mark(phase board.Phase) (string, terminal.Style) {
	switch phase.Status {
	case board.Done:
		return p.Paint(terminal.Good, "✓"), terminal.Good
	case board.Running:
		return p.spinner(), terminal.Busy
	case board.Waiting:
		return p.Paint(terminal.Wary, "◆"), terminal.Wary
	case board.Failed, board.Aborted:
		return p.Paint(terminal.Bad, "✗"), terminal.Bad
	case board.Paused:
		return "‖", terminal.Plain
	}
	return p.Paint(terminal.Faint, "○"), terminal.Faint
}

func (p painter) phases(width int) (rows []string) {
	barWidth := min(24, width/4)
	for _, phase := range p.Phases {
		mark, style := p.mark(phase)
		done, all := p.Fraction(phase)
		bar := p.Bar(style, done, all, barWidth)
		if phase.Status == board.Running && phase.Name != pipeline.WorkPhase && p.elapsed > 0 {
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
		} else if tool := p.Agents[i].LastTool; tool != "" { // only the driver knows whether that call is over
			row += p.Paint(terminal.Faint, "last called "+view.Squeezed(tool))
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
