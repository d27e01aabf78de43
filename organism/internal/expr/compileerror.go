package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common"

	"github.com/morphogen-go/morphogen/organism/value"
)

// CompileError says why a source is no expression, and where.
type CompileError struct {
	Line, Column int // from 1; columns count code points
	Reason       string
	Hint         string
	Undeclared   string // the unknown variable, if that is the fault
}

func (e *CompileError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Reason) }

func atStart(reason string) *CompileError { return &CompileError{Line: 1, Column: 1, Reason: reason} }

func at(where common.Location, reason string) *CompileError {
	return &CompileError{Line: max(where.Line(), 1), Column: max(where.Column(), 0) + 1, Reason: reason}
}

// syntaxError rewords what the parser says in terms of its grammar.
func syntaxError(source string, cause *common.Error) *CompileError {
	e := at(cause.Location, cause.Message)
	rest := source[e.offset(source):]
	switch {
	case strings.Contains(cause.Message, "recursion"):
		e.Reason = fmt.Sprintf("the expression is nested deeper than the ceiling of %d levels", maxNesting)
	case strings.TrimSpace(source) == "":
		e.Reason = "the expression is empty"
	case !strings.HasPrefix(cause.Message, "Syntax error"): // a macro's or a literal's own complaint
	case strings.TrimSpace(rest) == "":
		e.Reason = "the expression is cut short"
	case strings.Contains(cause.Message, "token recognition") && (rest[0] == '"' || rest[0] == '\''):
		e.Reason = `this text is not closed, or has an invalid escape; write a pattern as r'\d+'`
	default:
		e.Reason = "unexpected " + value.Text(firstToken(rest)).Excerpt()
		e.Hint = otherLanguages[firstToken(rest)]
	}
	return e
}

// otherLanguages says how CEL spells what Python and SQL spell otherwise.
var otherLanguages = map[string]string{
	"and": "write &&", "or": "write ||", "not": "write !(...)", "is": "write == or !=",
	"if": "write test ? this : that", "=": "compare with ==",
}

// firstToken returns the word that text starts with, or else its first character.
func firstToken(text string) string {
	for i, r := range text {
		if i > 0 && (!isWordRune(r) || !isWordRune(rune(text[0]))) {
			return text[:i]
		}
	}
	return text
}

// offset returns the position of e in source, in bytes.
func (e *CompileError) offset(source string) int {
	line, column := 1, 1
	for i, r := range source {
		if line > e.Line || line == e.Line && column >= e.Column {
			return i
		}
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return len(source)
}

// blamingName explains an error that falls within a name which CEL cannot spell.
func (e *CompileError) blamingName(source string, vars []Var) *CompileError {
	offset := e.offset(source)
	for _, v := range vars {
		if isIdentifier(v.Name) || !wordCovers(source, v.Name, offset) {
			continue
		}
		e.Undeclared = ""
		e.Reason = fmt.Sprintf("%q cannot be a name in an expression; rename the port with _, as in %q", v.Name, asIdentifier(v.Name))
		break
	}
	return e
}

// wordCovers reports whether word stands on its own in source, over offset.
func wordCovers(source, word string, offset int) bool {
	inWord := func(i int) bool { return i >= 0 && i < len(source) && isWordRune(rune(source[i])) }
	for start := max(offset-len(word)+1, 0); start <= offset; start++ {
		if strings.HasPrefix(source[start:], word) && !inWord(start-1) && !inWord(start+len(word)) {
			return true
		}
	}
	return false
}

var reservedWords = []string{
	"as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in",
	"let", "loop", "namespace", "null", "package", "return", "true", "var", "void", "while",
}

func isIdentifier(name string) bool { return name == asIdentifier(name) }

// asIdentifier returns the CEL identifier that is most like name.
func asIdentifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return r
		}
		return '_'
	}, name)
	switch {
	case name == "" || isDigit(rune(name[0])):
		return "_" + name
	case slices.Contains(reservedWords, name):
		return name + "_"
	}
	return name
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordRune(r rune) bool {
	return r == '_' || isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
