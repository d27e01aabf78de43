package paper

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
)

// Style returns the tone's colour on a terminal.
func (t Tone) Style() terminal.Style {
	return [...]terminal.Style{terminal.Plain, terminal.Good, terminal.Wary, terminal.Bad}[t]
}

// Lines returns the whole document for a terminal. It wraps, and cuts nothing.
func (d Doc) Lines(palette terminal.Palette, width int) []string {
	p := &page{Palette: palette, width: width}
	p.wrap("", "", terminal.Bold, view.Squeezed(d.Title))
	p.wrap("", "", terminal.Faint, view.Squeezed(d.Subtitle))
	if d.Verdict.Title != "" {
		bar := p.Paint(d.Verdict.Tone.Style(), "▌ ")
		p.gap()
		p.wrap(bar, bar, terminal.Bold, view.Squeezed(d.Verdict.Title))
		p.wrap(bar, bar, terminal.Plain, view.Squeezed(d.Verdict.Text))
	}
	p.gap()
	p.figures(d.Figures)
	p.gap()
	for _, warning := range d.Warnings {
		p.wrap(p.Paint(terminal.Wary, "! "), "  ", terminal.Wary, view.Squeezed(warning))
	}
	for _, section := range d.Sections {
		p.gap()
		p.wrap("", "", terminal.Bold, strings.ToUpper(view.Squeezed(section.Title)))
		p.blocks("  ", section.Blocks)
	}
	p.gap()
	return p.lines[:max(0, len(p.lines)-1)]
}

type page struct {
	terminal.Palette
	width int
	lines []string
}

func (p *page) gap() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// wrap sets an inert text after a lead, and its further lines after a margin of the same width.
func (p *page) wrap(lead, margin string, style terminal.Style, text string) {
	if text != "" {
		p.set(lead, margin, style, ansi.Hardwrap(ansi.Wrap(text, p.room(margin), ""), p.room(margin), true))
	}
}

// code keeps every space. A line that goes on is marked, so that it cannot pass for two.
func (p *page) code(lead, margin string, style terminal.Style, text string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		if ansi.StringWidth(line) > p.room(margin) {
			line = strings.ReplaceAll(ansi.Hardwrap(line, p.room(margin)-2, true), "\n", "\n↪ ")
		}
		p.set(lead, margin, style, line)
		lead = margin
	}
}

func (p *page) room(margin string) int { return max(4, p.width-ansi.StringWidth(margin)) }

func (p *page) set(lead, margin string, style terminal.Style, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.lines, lead = append(p.lines, lead+p.Paint(style, line)), margin
	}
}

func (p *page) figures(figures []Figure) {
	line := ""
	for _, figure := range figures {
		text := p.Paint(terminal.Faint, view.Squeezed(figure.Label)+" ") + p.Paint(terminal.Bold, view.Squeezed(figure.Value))
		if line != "" && ansi.StringWidth(line+"   "+text) > p.width {
			p.code("", "", terminal.Plain, line)
			line = ""
		}
		line = strings.TrimPrefix(line+"   "+text, "   ")
	}
	if line != "" {
		p.code("", "", terminal.Plain, line)
	}
}

func (p *page) blocks(margin string, blocks []Block) {
	for i, block := range filled(blocks) {
		switch b := block.(type) {
		case Text:
			for _, paragraph := range b.paragraphs() {
				p.wrap(margin, margin, terminal.Plain, paragraph)
			}
		case Code:
			bar := margin + p.Paint(terminal.Faint, "│ ")
			p.code(bar, bar, terminal.Plain, b.shown())
		case List:
			for _, item := range b {
				p.wrap(margin+"• ", margin+"  ", terminal.Plain, view.Squeezed(item))
			}
		case Links:
			p.blocks(margin, []Block{List(b)})
		case Facts:
			p.facts(margin, b.filled())
		case Entry:
			if i > 0 {
				p.gap()
			}
			title := p.Paint(terminal.Bold, view.Squeezed(b.Title))
			if b.Tag != "" {
				title += "  " + p.Paint(b.Tone.Style(), "["+view.Squeezed(b.Tag)+"]")
			}
			p.wrap(margin, margin, terminal.Plain, title)
			p.blocks(margin+"  ", b.Blocks)
		}
	}
}

func (p *page) facts(margin string, facts Facts) {
	widest := 0
	for _, fact := range facts {
		widest = max(widest, ansi.StringWidth(view.Squeezed(fact.Label)))
	}
	for _, fact := range facts {
		label, under := view.Squeezed(fact.Label), margin+strings.Repeat(" ", widest+2)
		lead := margin + p.Paint(terminal.Faint, terminal.Fit(label, widest+2))
		if len(under) > p.width/2 { // the values get lines of their own
			p.wrap(margin, margin, terminal.Faint, label)
			lead, under = margin+"  ", margin+"  "
		}
		for _, v := range fact.shown() {
			if fact.IsCode {
				p.code(lead, under, terminal.Busy, v)
			} else {
				p.wrap(lead, under, terminal.Plain, v)
			}
			lead = under
		}
	}
}
