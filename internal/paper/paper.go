// Package paper is a document for a person to read, and its forms: Markdown,
// HTML and the lines of a terminal. Every string in it is plain text, whoever
// wrote it, and stays that in each form.
package paper

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
)

// A Doc starts with what a reader most needs, and goes on to the evidence.
type Doc struct {
	Title, Subtitle string
	Verdict         Verdict
	Figures         []Figure
	Warnings        []string
	Sections        []Section
}

// A Tone is how good a piece of news is. The words beside it say so too.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	Good
	Wary
	Bad
)

// A Verdict is an outcome or a recommendation, with its reason.
type Verdict struct {
	Tone        Tone
	Title, Text string
}

// A Figure is a short value to take in at a glance.
type Figure struct{ Label, Value string }

// A Section is a heading and what comes under it.
type Section struct {
	Title  string
	Blocks []Block
}

// Add appends a section, unless it would be empty.
func (d *Doc) Add(title string, blocks ...Block) {
	if blocks = filled(blocks); len(blocks) > 0 {
		d.Sections = append(d.Sections, Section{title, blocks})
	}
}

// A Block is one of the types below.
type Block interface{ isEmpty() bool }

type (
	// Text is prose. Each of its lines is a paragraph.
	Text string
	// Code is shown as it is, in a fixed width.
	Code string
	// List is a list of prose.
	List []string
	// Facts are labelled values.
	Facts []Fact
	// Links are the names of files beside the document.
	Links []string
	// An Entry is one of several things of a kind, such as a task.
	Entry struct {
		Title  string
		Tag    string
		Tone   Tone // of the tag
		Blocks []Block
	}
)

// A Fact is left out if it has no value.
type Fact struct {
	Label  string
	Values []string
	IsCode bool
}

// Says returns a fact in prose.
func Says(label, value string) Fact { return Fact{Label: label, Values: []string{value}} }

// Names returns a fact whose values are paths, ids or commands.
func Names(label string, values ...string) Fact { return Fact{label, values, true} }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (t Text) isEmpty() bool  { return isBlank(string(t)) }
func (c Code) isEmpty() bool  { return isBlank(string(c)) }
func (l List) isEmpty() bool  { return len(l) == 0 }
func (f Facts) isEmpty() bool { return len(f.filled()) == 0 }
func (l Links) isEmpty() bool { return len(l) == 0 }
func (Entry) isEmpty() bool   { return false }

func filled(blocks []Block) []Block { return slices.DeleteFunc(slices.Clone(blocks), Block.isEmpty) }

func (f Facts) filled() Facts {
	return slices.DeleteFunc(slices.Clone(f), func(fact Fact) bool { return isBlank(strings.Join(fact.Values, "")) })
}

// shown returns the values on a line each. One that is code hides none of its characters.
func (f Fact) shown() (values []string) {
	for _, v := range f.Values {
		if f.IsCode {
			values = append(values, view.Flat(v))
		} else {
			values = append(values, view.Squeezed(v))
		}
	}
	return values
}

func (t Text) paragraphs() (paragraphs []string) {
	for line := range strings.Lines(string(t)) {
		if !isBlank(line) {
			paragraphs = append(paragraphs, view.Squeezed(line))
		}
	}
	return paragraphs
}

func (c Code) shown() string {
	return view.Inert(strings.Trim(strings.ReplaceAll(string(c), "\r\n", "\n"), "\n"))
}

// isFence allows a language's name, and nothing that it would be a loss to leave out.
func isFence(line string) bool {
	language, fenced := strings.CutPrefix(line, "```")
	return fenced && len(language) < 12 && strings.Trim(language, "abcdefghijklmnopqrstuvwxyz") == ""
}

// Outline reads the fences and the bullets of someone's Markdown. All else in it stays text.
func Outline(markdown string) (blocks []Block) {
	var code Code
	var list List
	flush := func() { blocks, code, list = append(blocks, code, list), "", nil }
	fenced := false
	for line := range strings.Lines(markdown) {
		switch trimmed := strings.TrimSpace(line); {
		case isFence(trimmed):
			flush()
			fenced = !fenced
		case fenced:
			code += Code(line)
		case strings.HasPrefix(trimmed, "- ") || strings.HasPrefix(trimmed, "* "):
			list = append(list, trimmed[2:])
		case trimmed != "":
			flush()
			blocks = append(blocks, Text(line))
		}
	}
	flush()
	return filled(blocks)
}
