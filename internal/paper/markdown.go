package paper

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/internal/view"
)

// Markdown returns the document in CommonMark, which GitHub reads the same way.
func (d Doc) Markdown() string {
	var m markdown
	m.part("# " + prose(d.Title))
	m.part(prose(d.Subtitle))
	if d.Verdict.Title != "" {
		m.part(strings.TrimSpace("> **" + prose(d.Verdict.Title) + "** " + prose(d.Verdict.Text)))
	}
	var figures Facts
	for _, figure := range d.Figures {
		figures = append(figures, Says(figure.Label, figure.Value))
	}
	m.blocks([]Block{figures})
	for _, section := range append([]Section{{"Warnings", []Block{List(d.Warnings)}}}, d.Sections...) {
		if len(filled(section.Blocks)) > 0 {
			m.part("## " + prose(section.Title))
			m.blocks(section.Blocks)
		}
	}
	return strings.Join(m, "\n\n") + "\n"
}

// markdown is the parts that empty lines will separate.
type markdown []string

func (m *markdown) part(lines ...string) {
	if text := strings.Join(lines, "\n"); text != "" {
		*m = append(*m, text)
	}
}

func (m *markdown) blocks(blocks []Block) {
	for _, block := range filled(blocks) {
		var lines []string
		switch b := block.(type) {
		case Text:
			for _, paragraph := range b.paragraphs() {
				m.part(prose(paragraph))
			}
		case Code:
			fence := backticks(b.shown(), 3)
			lines = []string{fence, b.shown(), fence}
		case List:
			for _, item := range b {
				lines = append(lines, "- "+prose(item))
			}
		case Links:
			for _, name := range b {
				lines = append(lines, fmt.Sprintf("- [%s](<%s>)", prose(name), relative(name)))
			}
		case Facts:
			for _, fact := range b.filled() {
				lines = append(lines, "- **"+prose(fact.Label)+":**"+factInMarkdown(fact))
			}
		case Entry:
			heading := "### " + prose(b.Title)
			if b.Tag != "" {
				heading += " (" + prose(b.Tag) + ")"
			}
			m.part(heading)
			m.blocks(b.Blocks)
		}
		m.part(lines...)
	}
}

func factInMarkdown(f Fact) string {
	values := f.shown()
	for i, v := range values {
		if !f.IsCode {
			values[i] = prose(v)
			continue
		}
		if strings.Trim(v, "` ") != v || v == "" {
			v = " " + v + " "
		}
		values[i] = backticks(v, 1) + v + backticks(v, 1)
	}
	if len(values) > 1 {
		return "\n  - " + strings.Join(values, "\n  - ")
	}
	return " " + values[0]
}

// relative returns a URL that can only lead to a file.
func relative(name string) string { return (&url.URL{Path: "./" + name}).EscapedPath() }

// backticks returns more of them than the text has in a row.
func backticks(text string, least int) string {
	run := 0
	for _, c := range text {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// markup finds what could be read as more than text. The character to escape is
// the last of the match, or of its group.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&$@]" + // anywhere
		`|^(-|\+|\d+[.)])(?:[ -]|$)` + // a list or a rule
		`|(?i:www\.|(?:https?|ftp|mailto|xmpp):)`) // a bare link
})

// prose returns a line that renders as the text.
func prose(text string) string {
	text = view.Squeezed(text)
	var escaped strings.Builder
	from := 0
	for _, match := range markup().FindAllStringSubmatchIndex(text, -1) {
		at := match[1] - 1
		if match[3] > 0 {
			at = match[3] - 1
		}
		if !joinsWords(text, at) {
			escaped.WriteString(text[from:at] + `\`)
			from = at
		}
	}
	return escaped.String() + text[from:]
}

// joinsWords reports whether an underscore is inside a name, where it means nothing.
func joinsWords(text string, at int) bool {
	isWord := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
	return text[at] == '_' && at > 0 && at+1 < len(text) && isWord(text[at-1]) && isWord(text[at+1])
}
