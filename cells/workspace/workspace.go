// Package workspace holds the tools with which a model reads and changes the
// files of one work tree.
//
// Each call names its tree, and an agent cell binds that input so that the model
// cannot. The host says where a tree is, so a receipt holds no absolute path.
// Every tool can be called again after a crash, and does its work only once.
package workspace

import (
	"context"
	"fmt"
	"sync"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// The names of the tools.
const (
	Read   = "workspace.read"
	List   = "workspace.list"
	Search = "workspace.search"
	Edit   = "workspace.edit"
	Write  = "workspace.write"
	Delete = "workspace.delete"
)

// maxResultBytes bounds the text in one result, so that several fit in a view.
const maxResultBytes = 32 << 10

// Locate returns the folder of the work tree that has this name.
type Locate func(tree string) (dir string, err error)

// Tools returns the six tools, which find their trees through locate.
func Tools(locate Locate) []tools.Entry {
	type ports = []organism.Port
	count, flag := value.MustParse(`{"type":"integer"}`), value.MustParse(`{"type":"boolean"}`)
	positive, texts := count.With("minimum", value.Int(1)), value.MustParse(`{"type":"array","items":{"type":"string"}}`)
	text := func(name, description string) organism.Port {
		return organism.Port{Name: name, Type: organism.Text, Description: description}
	}
	data := func(name string, schema value.Value, description string) organism.Port {
		return organism.Port{Name: name, Type: organism.JSON, Schema: schema, Description: description}
	}
	optional := func(p organism.Port) organism.Port {
		p.Optional = true
		return p
	}
	file, changed := text("path", "The file, relative to the top of the project, as in src/main.go."), text("path", "The file.")
	within := optional(text("path", "A folder or file to keep to, relative to the top of the project. By default, all of it."))
	glob := optional(text("glob", "Keeps the files that match, as in *.go or src/**/*.{ts,tsx}. One without a slash matches names at any depth."))
	return []tools.Entry{
		locate.entry((*tree).read, organism.Tool{
			Name: Read, Effect: organism.Read, Description: "Reads a text file, or some of its lines. A long file comes in parts.",
			Inputs: ports{
				file, optional(data("start", positive, "The first line to read, from 1.")),
				optional(data("lines", positive, "The most lines to read.")),
			},
			Outputs: ports{
				text("text", "The lines."), data("total", count, "How many lines the file has."),
				optional(data("next", count, "The line to start from for the rest, if there is more.")),
			},
		}),
		locate.entry((*tree).list, organism.Tool{
			Name: List, Effect: organism.Read, Description: "Finds files by name, at any depth. It leaves out what .gitignore does.",
			Inputs: ports{within, glob},
			Outputs: ports{
				data("paths", texts, "The files. If there are too many, those nearest the top."),
				optional(data("omitted", count, "How many more there are. Narrow the path or the glob to see them.")),
			},
		}),
		locate.entry((*tree).search, organism.Tool{
			Name: Search, Effect: organism.Read, Description: "Finds the lines that match a pattern. It leaves out what .gitignore does.",
			Inputs: ports{
				text("pattern", "A regular expression, in RE2 syntax. Start it with (?i) to ignore case."), within, glob,
				optional(data("literal", flag, "Whether the pattern is plain text instead.")),
			},
			Outputs: ports{data("matches", texts, "Each as path:line:text."), optional(text("note", "What was not searched, if anything."))},
		}),
		locate.entry((*tree).edit, organism.Tool{
			Name: Edit, Effect: organism.Idempotent, Description: "Replaces one passage of a file, and leaves the rest as it is. Prefer it to writing a whole file.",
			Inputs: ports{
				file, text("old", "The passage exactly as it stands, indentation included. It must occur only once, so take in the lines around it if need be."),
				text("new", "What takes its place."), optional(data("all", flag, "Whether to replace it wherever it occurs.")),
			},
			Outputs: ports{changed},
		}),
		locate.entry((*tree).write, organism.Tool{
			Name: Write, Effect: organism.Idempotent, Description: "Creates a text file and the folders above it, or replaces all of one.",
			Inputs: ports{file, text("text", "The whole content.")}, Outputs: ports{changed},
		}),
		locate.entry((*tree).remove, organism.Tool{
			Name: Delete, Effect: organism.Idempotent, Description: "Deletes one file.", Inputs: ports{file}, Outputs: ports{changed},
		}),
	}
}

// changing lets one change go at a time. Cells may share a tree, and of two that
// had loaded a file together, the later would undo the other's edit.
var changing sync.Mutex

// An operation returns the outputs of a tool by port.
type operation func(*tree, context.Context, *scheduler.Request) (value.Value, error)

func (locate Locate) entry(perform operation, tool organism.Tool) tools.Entry {
	tool.Inputs = append(tool.Inputs, organism.Port{Name: "tree", Type: organism.Text, Description: "The name of the work tree."})
	execute := func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		t, err := locate.open(r.Data.Get("tree").TextOrEmpty())
		if err != nil {
			return scheduler.Answer{}, err
		}
		defer t.root.Close()
		if tool.Effect != organism.Read {
			changing.Lock()
			defer changing.Unlock()
		}
		outputs, err := perform(t, ctx, r)
		if path := r.Data.Get("path"); err != nil && !path.IsZero() {
			return scheduler.Answer{}, fmt.Errorf("%s: %w", path.Excerpt(), confined.WithoutPath(err))
		}
		return scheduler.Answer{Output: outputs}, confined.WithoutPath(err)
	}
	return tools.Entry{Tool: tool, Execute: execute, Source: "built in", Probe: func() error { return nil }}
}

func pathIn(r *scheduler.Request) string { return r.Data.Get("path").TextOrEmpty() }

func isSet(r *scheduler.Request, flag string) bool { return r.Data.Get(flag).Equal(value.Bool(true)) }
