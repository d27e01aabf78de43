package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// yamlRewordings put the library's commonest complaints in a user's terms. Any
// other is passed on as it is.
var yamlRewordings = []struct{ theirs, message, hint string }{
	{"tab character", tabMessage, tabHint},
	{"max depth", value.ErrTooDeep.Error(), ""},
	{"mapping values are not allowed", "a colon is not expected here", `check the indentation, and put text that holds ": " in quotes`},
	{"expected key", "expected a key", "check the indentation, and that quotes enclose the whole of a text"},
	{"expected '-' indicator", "expected an item of the list", "check the indentation"},
	{"expected ':'", "expected a colon after the key", `write "key: value", with a space after the colon`},
	{"expected ',' or ']'", "expected a comma or ]", ""},
	{"expected ',' or '}'", "expected a comma or }", ""},
	{"cannot start any token", "text cannot start with this character", "put it in quotes"},
	{"unexpected end of stream", "a quote is never closed", ""},
	{"unknown escape character", "invalid escape", `write a backslash as \\, or use single quotes`},
	{"invalid Unicode character escape", "broken Unicode: the escape names no character", `write the character itself, or \U and eight hex digits`},
	{"unknown anchor", "the alias names no earlier anchor", "put text that starts with * in quotes"},
}

const (
	tabMessage = "YAML cannot be indented with tabs"
	tabHint    = "use spaces"
)

// misplacedSpace matches up to a no-break space that indents a line or follows
// its key, as in text that was copied from a web page.
var misplacedSpace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ -]*(?:[\w-]+:)?\x{a0}`) })

func yamlSyntaxProblem(name string, text []byte, err error) Problem {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return position{}.problem(name, err.Error())
	}
	at := position{failure.Mark.Line, failure.Mark.Column}
	if isTabIndent(text, at) {
		return at.problem(name, tabMessage).WithHint(tabHint)
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) {
		return at.problem(name, "the file starts with a Markdown fence").WithHint("remove the lines that start with ```")
	}
	if space := misplacedSpace().FindIndex(text); space != nil {
		if found := positionAt(text, space[1]-len("\u00a0")); found.line <= at.line {
			return found.problem(name, "YAML does not take a no-break space for a space").WithHint("type an ordinary one")
		}
	}
	p := at.problem(name, failure.Message)
	for _, r := range yamlRewordings {
		if strings.Contains(failure.Message, r.theirs) {
			p.Message, p.Hint = r.message, r.hint
			break
		}
	}
	// What was left open is often noticed only lines later.
	if start := failure.ContextMark.Line; start != 0 && start != at.line && !strings.Contains(failure.ContextMsg, "block") {
		p.Message += fmt.Sprintf(" (in what starts on line %d)", start)
	}
	return p
}

// isTabIndent reports whether at is a tab with only white space before it.
func isTabIndent(text []byte, at position) bool {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; number == at.line {
			indent := len(line) - len(bytes.TrimLeft(line, " \t"))
			return 0 < at.column && at.column <= indent && line[at.column-1] == '\t'
		}
	}
	return false
}
