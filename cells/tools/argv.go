package tools

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// argv is a program and its arguments.
type argv []template

func (r *toolReader) argv(n document.Node) argv {
	var args argv
	for _, item := range n.Items() {
		args = append(args, r.template(item))
	}
	if len(args) == 0 || n.Value.Index(0).Equal(value.Text("")) {
		r.Add(n.Problem("the command is empty"))
	}
	for i, item := range n.Items() {
		switch {
		case args[i].isLiteral():
		case i == 0 || launcher.MatchString(args[i-1].programName()):
			r.Add(item.Problem("an input cannot choose the program"))
		case args[:i].leadToCode(args[i]):
			r.Add(item.Problem("an input here would be run as code").WithHint("pass it as an argument of the script, or on stdin"))
		case args[i-1].isFlag() && slices.ContainsFunc(args[i].inputs, r.isOptional):
			r.Add(item.Problem("without its optional input, this would leave the option before it with no value").
				WithHint("join the two, as in --name={{input}}, or give the input a default"))
		}
	}
	return args
}

func (r *toolReader) isOptional(name string) bool {
	port := r.input(name)
	return port != nil && port.Optional && port.Default.IsZero()
}

// Programs that run their arguments.
var (
	launcher    = regexp.MustCompile(`^(doas|env|nice|nohup|npx|setsid|sudo|uvx|xargs)$`)
	interpreter = regexp.MustCompile(`^((a|ba|c|da|fi|k|tc|z)?sh|[gm]?awk|bun|lua|node|osascript|perl|php|py(thon)?|rscript|ruby|sed)[\d.]*$`)
	codeOption  = regexp.MustCompile(`^(-[a-zA-Z]*[ceEpr]|--(command|eval|expression|print))(=|$)`)
	// A reparser joins all its arguments into a line for a shell.
	reparser = regexp.MustCompile(`^(cmd|powershell|pwsh|ssh|su|watch|wsl|.*\.(bat|cmd))$`)
)

// leadToCode reports whether a program among a would take next as code.
func (a argv) leadToCode(next template) bool {
	for i, arg := range a {
		switch name := arg.programName(); {
		case reparser.MatchString(name):
			return true
		case interpreter.MatchString(name):
			return a[i+1:].awaitScript(next)
		}
	}
	return false
}

// awaitScript is leadToCode for the arguments of an interpreter.
func (a argv) awaitScript(next template) bool {
	if len(a) > 0 && !a[0].isOption() {
		return false // that was the script, and the rest is its own
	}
	awaited := true
	for _, arg := range a {
		awaited = arg.isOption() && (awaited || codeOption.MatchString(arg.literals[0]))
	}
	return awaited || codeOption.MatchString(next.literals[0])
}

func (t template) programName() string {
	if !t.isLiteral() {
		return ""
	}
	return strings.TrimSuffix(path.Base(strings.ToLower(strings.ReplaceAll(t.literals[0], `\`, "/"))), ".exe")
}

func (t template) isOption() bool    { return strings.HasPrefix(t.literals[0], "-") }
func (t template) endsOptions() bool { return t.isLiteral() && t.literals[0] == "--" }

// isFlag reports whether t is an option that may take the next argument as its value.
func (t template) isFlag() bool {
	return t.isOption() && t.isLiteral() && !t.endsOptions() && !strings.Contains(t.literals[0], "=")
}

// fill leaves out an argument whose input is missing.
func (a argv) fill(inputs value.Value) ([]string, error) {
	var args []string
	for i, t := range a {
		arg, complete := t.fill(inputs)
		switch {
		case !complete:
			continue
		case t.isLiteral():
		case strings.ContainsRune(arg, 0):
			return nil, fmt.Errorf("the input %s holds a NUL, which no argument can", strings.Join(t.inputs, " or "))
		case strings.HasPrefix(arg, "-") && !t.isOption() && !slices.ContainsFunc(a[:i], template.endsOptions):
			return nil, fmt.Errorf(`the input %s makes an argument start with "-", like an option; to allow that, put "--" before it in the tool's command`, t.inputs[0])
		}
		args = append(args, arg)
	}
	return args, nil
}
