// Package system holds the built-in tools: the clock, and the files in folders
// that the user names.
package system

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Tools returns time.now, fs.list, fs.read and fs.write. They may read in the
// folders of both lists, and write in those of the second.
func Tools(read, write []string) []tools.Entry {
	type ports = []organism.Port
	f := folders{read, write}
	path := func(description string) organism.Port {
		return organism.Port{Name: "path", Type: organism.Text, Description: description}
	}
	return []tools.Entry{
		builtIn(now, ready, organism.Tool{
			Name: "time.now", Description: "Tells the date and time.", Effect: organism.Read,
			Outputs: ports{{Name: "now", Type: organism.Text, Description: "The time in UTC, as in 2030-01-31T09:30:00Z."}},
		}),
		builtIn(f.list, f.probe, organism.Tool{
			Name: "fs.list", Description: "Lists the files in a folder, leaving out hidden ones.",
			Effect: organism.Read, MaxOutputBytes: value.MaxSize,
			Inputs: ports{
				path("The folder, relative to the working folder."),
				{Name: "pattern", Type: organism.Text, Optional: true, Description: "Keeps the files whose names match, as in *.pdf, in either case."},
				{Name: "recursive", Type: organism.JSON, Schema: value.MustParse(`{"type":"boolean"}`), Optional: true, Description: "Whether to list the folders below it too."},
			},
			Outputs: ports{{
				Name: "paths", Type: organism.JSON, Schema: value.MustParse(`{"type":"array","items":{"type":"string"}}`),
				Description: "The sorted paths, as fs.read takes them.",
			}},
		}),
		builtIn(f.read, f.probe, organism.Tool{
			Name: "fs.read", Description: "Reads a file.", Effect: organism.Read, MaxOutputBytes: value.MaxSize,
			Inputs: ports{path("The file, relative to the working folder.")},
			Outputs: ports{
				{Name: "file", Type: organism.File, Description: "The file, of whatever kind."},
				{Name: "text", Type: organism.Text, Optional: true, Description: "Its content, if that is text."},
			},
		}),
		builtIn(f.write, ready, organism.Tool{
			Name: "fs.write", Description: "Creates or replaces a file, and makes the folders above it. Give either text or file.",
			Effect: organism.Idempotent,
			Inputs: ports{
				path("Where to write, relative to the working folder."),
				{Name: "text", Type: organism.Text, Optional: true, Description: "The whole content."},
				{Name: "file", Type: organism.File, Optional: true, Description: "A file to copy, as another tool gave it."},
			},
			Outputs: ports{path("Where it was written.")},
		}),
	}
}

// An operation returns the outputs of a tool by port.
type operation func(context.Context, *scheduler.Request) (value.Value, error)

func builtIn(perform operation, probe func() error, tool organism.Tool) tools.Entry {
	execute := func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		outputs, err := perform(ctx, r)
		if err != nil {
			return scheduler.Answer{}, aboutPath(r.Data.Get("path"), err)
		}
		return scheduler.Answer{Output: outputs}, nil
	}
	return tools.Entry{Tool: tool, Execute: execute, Source: "built in", Probe: probe}
}

func ready() error { return nil }

func output(port string, v value.Value) value.Value {
	return value.Object(value.Member{Name: port, Value: v})
}

func now(context.Context, *scheduler.Request) (value.Value, error) {
	return output("now", value.Text(time.Now().UTC().Format(time.RFC3339))), nil
}
