package tools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// A template is text with places for inputs. It is split once, when it is read,
// so that nothing that fills it is ever read as a template.
type template struct {
	literals []string // before, between and after the inputs
	inputs   []string
}

// placeholder matches {{input}}, and {{"{{"}} for the braces themselves.
var placeholder = regexp.MustCompile(`\{\{\s*(?:([\w-]+)|"\{\{")\s*\}\}`)

func parseTemplate(text string) template {
	t, done := template{literals: []string{""}}, 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		t.literals[len(t.inputs)] += text[done:at[0]]
		if done = at[1]; at[2] < 0 {
			t.literals[len(t.inputs)] += "{{"
		} else {
			t.literals, t.inputs = append(t.literals, ""), append(t.inputs, text[at[2]:at[3]])
		}
	}
	t.literals[len(t.inputs)] += text[done:]
	return t
}

func (r *toolReader) template(n document.Node) template {
	t := parseTemplate(r.Text(n))
	for _, name := range t.inputs {
		if r.input(name) == nil {
			r.Add(n.Problem("the tool has no input %q", name).WithHint(document.Suggest(name, r.tool.InputOrder)))
		}
	}
	return t
}

func (r *toolReader) input(name string) *organism.Port {
	if i := organism.PortIndex(r.tool.Inputs, name); i >= 0 {
		return &r.tool.Inputs[i]
	}
	return nil
}

// mentionsInput finds an input in text that is no template.
func (r *toolReader) mentionsInput(text string) bool {
	return slices.ContainsFunc(parseTemplate(text).inputs, func(name string) bool { return r.input(name) != nil })
}

func (t template) isLiteral() bool { return len(t.inputs) == 0 }

// soleInput returns the input's name if the template is nothing else, or "".
func (t template) soleInput() string {
	if len(t.inputs) == 1 && t.literals[0] == "" && t.literals[1] == "" {
		return t.inputs[0]
	}
	return ""
}

// mapLiterals returns t with each of its literals passed through change.
func (t template) mapLiterals(change func(string) string) template {
	t.literals = slices.Clone(t.literals)
	for i, literal := range t.literals {
		t.literals[i] = change(literal)
	}
	return t
}

// fill reports false if an input is missing.
func (t template) fill(inputs value.Value) (string, bool) {
	var filled strings.Builder
	for i, name := range t.inputs {
		input := inputs.Get(name)
		if input.IsZero() {
			return "", false
		}
		filled.WriteString(t.literals[i])
		filled.WriteString(reshape.AsText(input))
	}
	return filled.String() + t.literals[len(t.inputs)], true
}
