package command

import (
	"context"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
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

// Named is an executor that a cell's route can ask for.
type Named struct {
	Name    string
	Execute scheduler.Executor
}

// Route returns an executor of model calls that passes each to the first of
// executors that the cell's route names, or else to the first of all. Provider
// P names "P" and "provider:P"; preset S names "S" and "preset:S". Route returns
// nil if there are no executors.
func Route(executors []Named) scheduler.Executor {
	if len(executors) == 0 {
		return nil
	}
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		route := r.Cell.Model.Route
		i := slices.IndexFunc(executors, func(e Named) bool {
			return e.is("provider:", route.Provider) || e.is("preset:", route.Preset)
		})
		return executors[max(i, 0)].Execute(ctx, r)
	}
}

func (e Named) is(qualifier, wish string) bool {
	return wish != "" && (e.Name == wish || e.Name == qualifier+wish)
}
