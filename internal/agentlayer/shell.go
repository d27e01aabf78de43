package agentlayer

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// addCommand adds a shell's line as it is written, and each command in it as
// the shell would run it: without quotes, and with single spaces.
func (r *reading) addCommand(line string) {
	const deepest = 4 // of sh -c within sh -c
	r.texts = append(r.texts, line)
	for lines, depth := []string{line}, 0; len(lines) > 0 && depth < deepest; depth++ {
		var inner []string
		for _, line := range lines {
			for _, words := range commandsIn(line) {
				r.commands = append(r.commands, words)
				inner = append(inner, r.addWords(words)...)
			}
		}
		lines = inner
	}
	slices.Sort(r.texts)
	r.texts = slices.Compact(r.texts)
}

// addWords adds the spellings of one command, and returns the lines that it hands to another shell.
func (r *reading) addWords(words []string) (lines []string) {
	const furthest = 12 // that a wrapper's own words may reach
	r.texts = append(r.texts, strings.Join(words, " "))
	starts := 1
	if isWrapper(path.Base(words[0])) { // whose flags we do not know, so any word may be the program
		starts = min(len(words), furthest)
	}
	for i := range starts {
		program, operands := path.Base(words[i]), words[i+1:]
		r.texts = append(r.texts, strings.Join(append([]string{program}, operands...), " "))
		switch program {
		case "eval":
			lines = append(lines, strings.Join(operands, " "))
		case "sh", "bash", "zsh", "dash", "ksh":
			lines = append(lines, operands...)
		}
	}
	return lines
}

func isWrapper(program string) bool {
	switch program {
	case "sudo", "doas", "env", "command", "exec", "nohup", "nice", "time", "timeout", "xargs", "stdbuf", "setsid", "watch", "find":
		return true
	}
	return false
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// commandsIn returns the words of each simple command, and the targets of
// redirections as commands of their own. A line that is not Bash is split roughly.
func commandsIn(line string) (commands [][]string) {
	parser := parsers.Get().(*syntax.Parser) //nolint:forcetypeassert // the pool holds nothing else
	defer parsers.Put(parser)
	parsed, err := parser.Parse(strings.NewReader(line), "")
	if err != nil {
		return roughCommands(line)
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		var words []string
		switch node := node.(type) {
		case *syntax.CallExpr:
			for _, word := range node.Args {
				words = append(words, unquoted(line, word.Parts))
			}
		case *syntax.Redirect:
			words = []string{node.Op.String(), unquoted(line, node.Word.Parts)}
		}
		if len(words) > 0 {
			commands = append(commands, words)
		}
		return true
	})
	return commands
}

func roughCommands(line string) (commands [][]string) {
	line = strings.NewReplacer(`"`, "", `'`, "").Replace(line)
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		if words := strings.Fields(part); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// unquoted leaves a variable as it is written, since only the shell knows its
// value. The commands in a substitution are found by themselves.
func unquoted(line string, parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquoted(line, part.Parts))
		case *syntax.ParamExp:
			word.WriteString(line[part.Pos().Offset():part.End().Offset()])
		default:
			word.WriteString("$()")
		}
	}
	return word.String()
}
