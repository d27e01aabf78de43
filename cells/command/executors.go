package command

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ReadExecutors reads an object from name to shell command. The commands are in
// the order in which they were written, and run in the working folder.
func ReadExecutors(doc *document.Document) ([]Command, error) {
	check := document.Checker{Code: string(organism.ParseFailed)}
	root := doc.Root()
	if !check.Object(root) {
		return nil, check.Problems.Err()
	}
	var commands []Command
	for _, name := range root.WrittenKeys() {
		if name == "$schema" {
			continue
		}
		n := root.Get(name)
		line := check.Text(n)
		if n.Value.Kind() == value.KindText && strings.TrimSpace(line) == "" {
			check.Add(n.Problem("the command is empty"))
		}
		commands = append(commands, Command{Name: name, Shell: line})
	}
	if err := check.Problems.Err(); err != nil {
		return nil, err
	}
	return commands, nil
}
