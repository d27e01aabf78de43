package mission

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
)

// This file draws what is around a page: the header, the tabs and the footer.

func (c *control) View() tea.View {
	v := tea.NewView(strings.Join(c.lines(), "\n"))
	v.AltScreen = true
	return v
}

func (c *control) isCramped() bool { return c.width < 40 || c.height < 12 }

func (c *control) painter() painter { return painter{Palette: c.Palette, moment: c.moment} }

// lines draws the whole window.
func (c *control) lines() []string {
	if c.isCramped() {
		return []string{terminal.Fit("The window is too small.", c.width)}
	}
	width := c.width - 2
	header, footer := c.header(width), c.footer(width)
	height := max(1, c.height-len(header)-len(footer)-1)
	var body []string
	var position string
	switch c.page {
	case dashboardPage:
		body = c.painter().dashboard(width, height)
	case cellsPage:
		body = c.tree(c.Palette, width, height)
	case gatePage:
		body, position = c.ballot.scroll.window(c.ballot.lines(c.Palette, min(width, measure)), height)
	case specPage, recoveryPage:
		body, position = c.reports.window(c.reportLines(min(width, measure)), height)
	}
	lines := slices.Concat(header, body, make([]string, height-len(body)), []string{c.rule("", position, width)}, footer)
	for i, line := range lines {
		lines[i] = strings.TrimRight(" "+terminal.Fit(line, width), " ")
	}
	return lines[:min(len(lines), c.height)]
}

// measure is the longest line of prose that is easy to read.
const measure = 110

func (c *control) reportLines(width int) (lines []string) {
	docs := c.RecoveryReports()
	if c.page == specPage {
		docs = []paper.Doc{c.WorkSpec()}
	}
	for i, doc := range docs {
		if i > 0 {
			lines = append(lines, "", c.rule("", "", width), "")
		}
		lines = append(lines, doc.Lines(c.Palette, width)...)
	}
	return lines
}

func (c *control) header(width int) []string {
	var tabs strings.Builder
	for _, p := range c.pages() {
		style := terminal.Plain
		if p == c.page {
			style = terminal.Invert
		}
		tabs.WriteString(c.Paint(style, " "+string(p)+" "))
	}
	return []string{c.painter().banner(width), c.rule(tabs.String(), "", width), ""}
}

func (c *control) rule(left, right string, width int) string {
	if left != "" {
		left += " "
	}
	if right != "" {
		right = " " + right
	}
	return left + c.Paint(terminal.Faint, strings.Repeat("─", max(0, width-ansi.StringWidth(left+right)))+right)
}

func (c *control) footer(width int) []string {
	b, style := c.ballot, terminal.Faint
	hint, keys := c.hint(), []string{"tab", "next page", "o", "browser", "q", "pause"}
	if c.page == specPage || c.page == recoveryPage {
		keys = append([]string{"↑↓ space", "scroll"}, keys...)
	}
	if b != nil && !b.cast {
		hint, style, keys[len(keys)-1] = b.gate.Kind.Subject()+" waits for you: tab leads to the gate.", terminal.Wary, "later"
	}
	var above []string
	if c.page == gatePage && b.choice != nil {
		prompt := c.Paint(terminal.Bold, "Note: ")
		above = strings.Split(ansi.Wrap(c.Paint(terminal.Bold, view.Flat(b.choice.Title)+"? ")+b.choice.Effect, width, ""), "\n")
		above = append(above, prompt+terminal.Tail(view.Flat(b.note), width-ansi.StringWidth(prompt)-1)+c.Paint(terminal.Invert, " "))
		hint, keys = "", []string{"enter", "confirm", "esc", "go back"}
	} else if c.page == gatePage {
		if c.actions.GateURL != "" {
			above = strings.Split(ansi.Hardwrap(c.Paint(terminal.Faint, "Also at ")+c.actions.GateURL, width, true), "\n")
		}
		hint, keys = "", b.keys()
	}
	if c.message != "" {
		hint, style = c.message, terminal.Wary
	}
	if hint != "" {
		above = append(above, c.Paint(style, hint))
	}
	return append(above, c.legend(keys, width)...)
}

// legend sets pairs of a key and its meaning, on as many lines as they need.
func (c *control) legend(keys []string, width int) []string {
	lines := []string{""}
	for pair := range slices.Chunk(keys, 2) {
		entry, last := c.Paint(terminal.Bold, pair[0])+" "+pair[1], &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = entry
		case ansi.StringWidth(*last+entry)+3 <= width:
			*last += "   " + entry
		default:
			lines = append(lines, entry)
		}
	}
	return lines
}
