package chat

import (
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
)

// A markdownTable holds its lines, the two of the head first.
type markdownTable []string

func table(headings ...string) *markdownTable {
	t := new(markdownTable)
	t.add(headings...)
	*t = append(*t, strings.Repeat("|---", len(headings))+"|")
	return t
}

func (t *markdownTable) add(texts ...string) {
	for i, text := range texts {
		texts[i] = escaped(brief(text, 300))
	}
	*t = append(*t, "| "+strings.Join(texts, " | ")+" |")
}

func (t *markdownTable) report(ifEmpty string, problems ...error) Outcome {
	report := strings.Join(*t, "\n")
	if len(*t) == 2 {
		report = escaped(ifEmpty)
	}
	for _, problem := range problems {
		report += "\n\nLeft out: " + escaped(view.Squeezed(problem.Error()))
	}
	return Outcome{Report: report}
}

// escaped keeps text from being read as Markdown.
func escaped(text string) string {
	var safe strings.Builder
	for _, c := range text {
		if strings.ContainsRune("\\`*_[]<>|&~", c) {
			safe.WriteByte('\\')
		}
		safe.WriteRune(c)
	}
	return safe.String()
}
