// Package hole fills the {{holes}} of a morph's templates.
//
// A hole is a dot path, then any filters: {{pulses.jira.count | plural:ticket}}.
// What fills a hole is never read as a template, and filling never fails: a
// missing path or an unknown filter makes the hole empty.
//
// The built-in fns run this package, so what it yields for an input is frozen.
package hole

import (
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A Template is text with holes.
type Template struct {
	texts []string // one more than there are holes
	holes []Hole
}

// A Hole is one {{path | filters}}.
type Hole struct {
	// Source is what stands between the braces.
	Source  string
	Path    Path
	filters []filter
}

// Parse reads a template. Braces that are never closed are text.
func Parse(source string) Template {
	var t Template
	for {
		open := strings.Index(source, "{{")
		length := strings.Index(source[max(open, 0):], "}}")
		if open < 0 || length < 0 {
			t.texts = append(t.texts, source)
			return t
		}
		end := open + length
		open = strings.LastIndex(source[:end], "{{")
		t.texts, t.holes = append(t.texts, source[:open]), append(t.holes, parseHole(source[open+2:end]))
		source = source[end+2:]
	}
}

func parseHole(source string) Hole {
	steps := strings.Split(source, "|")
	h := Hole{Source: strings.TrimSpace(source), Path: ParsePath(steps[0])}
	for _, step := range steps[1:] {
		h.filters = append(h.filters, parseFilter(step))
	}
	return h
}

// Holes lists the holes, in order.
func (t Template) Holes() []Hole { return t.holes }

// Prefix returns the text before the first hole.
func (t Template) Prefix() string { return t.texts[0] }

// Paths lists all that the hole reads, its filters included.
func (h Hole) Paths() []Path {
	paths := []Path{h.Path}
	for _, f := range h.filters {
		switch f.name {
		case "pct":
			paths = append(paths, ParsePath(f.rest))
		case "ago", "date":
			paths = append(paths, Path{Now})
		}
	}
	return paths
}

// Uses reports whether the hole has a filter of that name.
func (h Hole) Uses(name string) bool { return h.filterIndex(name) >= 0 }

func (h Hole) filterIndex(name string) int {
	for i, f := range h.filters {
		if f.name == name {
			return i
		}
	}
	return -1
}

// Shuffle returns the options of the hole's shuffle, if it has one, and the
// template of the value that the choice follows.
func (h Hole) Shuffle() (subject string, options []string) {
	i := h.filterIndex("shuffle")
	if i < 0 {
		return "", nil
	}
	return "{{" + strings.Join(strings.Split(h.Source, "|")[:i+1], "|") + "}}", h.filters[i].args
}

// IsCredential reports whether the hole is {{secret:NAME}} or {{env:NAME}}.
func (h Hole) IsCredential() bool {
	kind, name, _ := strings.Cut(h.Source, ":")
	return (kind == "secret" || kind == "env") && name != "" && !strings.ContainsAny(name, "{}| ")
}

// The keys of a scope that holes do not name.
const (
	// State is the morph's state, which {{state.KEY}} reads.
	State = "@state"
	// Now is {ms, offset}: the Unix time, and the seconds that local time is east of UTC.
	Now = "@now"
	// Shuffled gives the choice of a shuffle by its hole's Source. For a hole
	// that it lacks, the value and Seed decide.
	Shuffled = "@shuffled"
	Seed     = "@seed"
	// Defer names a root, such as "lane", whose holes are left for [FillDeferred].
	Defer = "@defer"
)

// A deferred hole stands between two noncharacters, which data is stripped of.
const deferOpen, deferClose = "\uFDD0", "\uFDD1"

// Clean removes from data what would make it look like a deferred hole.
func Clean(v value.Value) value.Value {
	if cleaned := clean(v.String()); len(cleaned) < v.Size() {
		v, _ = value.Parse([]byte(cleaned)) // absent if two keys have become one
	}
	return v
}

func clean(s string) string {
	if strings.IndexByte(s, deferOpen[0]) < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, deferOpen, ""), deferClose, "")
}

// FillDeferred fills the deferred holes in all the text of a value.
func FillDeferred(v value.Value, scope Scope) value.Value {
	var filled []byte
	for rest := v.String(); rest != ""; {
		text, after, _ := strings.Cut(rest, deferOpen)
		filled = append(filled, text...)
		var quoted string
		if quoted, rest, _ = strings.Cut(after, deferClose); quoted != "" {
			source, _ := value.Parse([]byte(`"` + quoted + `"`))
			text := value.Text(parseHole(source.TextOrEmpty()).Fill(scope)).String()
			filled = append(filled, text[1:len(text)-1]...)
		}
	}
	if whole, err := value.Parse(filled); err == nil {
		return whole
	}
	return v
}

// maxText bounds what one template yields, in bytes.
const maxText = 256 << 10

// Fill returns the text with its holes filled.
func (t Template) Fill(scope Scope) string {
	if t.isLoneHole() {
		return shortenBytes(t.holes[0].fillOrDefer(scope), maxText)
	}
	return t.fillWith(func(h Hole, _ string) string { return h.fillOrDefer(scope) })
}

func (t Template) isLoneHole() bool { return len(t.holes) == 1 && t.texts[0] == "" && t.texts[1] == "" }

// fillWith gives fill each hole, and the text so far.
func (t Template) fillWith(fill func(h Hole, before string) string) string {
	if len(t.holes) == 0 {
		return t.texts[0]
	}
	var text strings.Builder
	text.Grow(len(t.texts[0]) + 32*len(t.holes))
	text.WriteString(t.texts[0])
	for i, h := range t.holes {
		if text.Len() > maxText {
			break
		}
		filled, after := fill(h, text.String()), t.texts[i+1]
		if strings.HasPrefix(after, "%") && h.Uses("pct") {
			filled = strings.TrimSuffix(filled, "%")
		}
		text.WriteString(filled)
		text.WriteString(after)
	}
	return shortenBytes(text.String(), maxText)
}

func (h Hole) fillOrDefer(scope Scope) string {
	v := scope.Get(h.Path)
	if v.IsZero() && len(h.Path) > 1 && scope.Get(Path{Defer}).TextOrEmpty() == h.Path[0] {
		return deferOpen + h.Source + deferClose
	}
	return h.show(v, scope)
}

// Fill returns the text that takes the hole's place.
func (h Hole) Fill(scope Scope) string { return h.show(scope.Get(h.Path), scope) }

func (h Hole) show(v value.Value, scope Scope) string {
	text := Render(v)
	for i := range h.filters {
		var known bool
		if text, known = h.apply(i, text, scope); !known {
			return ""
		}
	}
	return clean(text)
}

// Render returns a value as a hole shows it. Null is empty, a list is its items
// with commas between them, and an object is its text if it has one, or else JSON.
func Render(v value.Value) string {
	switch v.Kind() {
	case value.KindAbsent, value.KindNull:
		return ""
	case value.KindText:
		return v.TextOrEmpty()
	case value.KindList:
		var items []string
		for item := range v.Items() {
			items = append(items, Render(item))
		}
		return strings.Join(items, ", ")
	}
	if text, ok := v.Get("text").Text(); ok {
		return text
	}
	return v.String()
}

// IsOn reads filled-in text as yes or no.
func IsOn(text string) bool {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "false", "0", "no", "off", "null":
		return false
	}
	return true
}

// Shorten cuts text to at most n characters, of which the last is then an ellipsis.
func Shorten(text string, n int) string {
	if len(text) <= n || utf8.RuneCountInString(text) <= n {
		return text
	}
	return withEllipsis(string([]rune(text)[:max(n-1, 0)]))
}

func shortenBytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return withEllipsis(strings.ToValidUTF8(text[:max(n-len("…"), 0)], ""))
}

func withEllipsis(start string) string {
	if open := strings.LastIndex(start, deferOpen); open > strings.LastIndex(start, deferClose) {
		start = start[:open]
	}
	return start + "…"
}
