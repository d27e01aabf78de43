package agentlayer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Screen returns a call's result without the lines that come from a hidden morph,
// as those of a search through the whole project may. What came from a URL it
// notes, for the guards that ask about taint.
func (l *Layer) Screen(c Call, result value.Value) (value.Value, error) {
	now, err := l.standing()
	if err != nil {
		return value.Value{}, err
	}
	if err := now.taint(c.Inputs.Get("url").TextOrEmpty(), result); err != nil {
		return value.Value{}, err
	}
	if r := (reading{tools: toolname.Of(c.Tool)}); len(now.privacy.marks) == 0 || r.is(toolname.Read, toolname.Edit, cellsTool) {
		return result, nil
	}
	return now.privacy.redact(result), nil
}

func (p *privacy) redact(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindText:
		var kept strings.Builder
		for line := range strings.Lines(v.TextOrEmpty()) {
			slashed := filepath.ToSlash(line)
			if !slices.ContainsFunc(p.marks, func(mark string) bool { return strings.Contains(slashed, filepath.ToSlash(mark)) }) {
				kept.WriteString(line)
			}
		}
		return value.Text(kept.String())
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			if rest := p.redact(item); rest.Equal(item) || !rest.Equal(value.Text("")) {
				items = append(items, rest)
			}
		}
		return value.List(items...)
	case value.KindObject:
		for name, member := range v.Members() {
			v = v.With(name, p.redact(member))
		}
	}
	return v
}

// marksOf returns the lines and texts of a morph's file that are too long to be anyone's.
func marksOf(text []byte) (marks []string) {
	const longLine, longText = 24, 12
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); len(line) >= longLine {
			marks = append(marks, line)
		}
	}
	written, _ := value.Parse(text) // of a broken file, the lines must do
	for text := range stringsIn(written) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= longText {
				marks = append(marks, line)
			}
		}
	}
	return marks
}
