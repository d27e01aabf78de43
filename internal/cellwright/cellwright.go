// Package cellwright is the agent that builds morphs, in a tab of its own.
//
// It is the organism of a chat's turn with other tools. It reads the project,
// writes only morph files and their helpers, and sees its work through the
// cells tool. It has no shell, and no way to approve or switch on a morph.
package cellwright

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
	turn "github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

//go:embed craft.md
var craft string

// Cellwright holds the tools of morph mode. It is safe for concurrent use.
type Cellwright struct {
	catalog *morphs.Catalog // as an agent may have it
	client  *feed.Client
	notes   notes.Book

	mu      sync.Mutex          // lets one change go at a time
	earlier map[string][][]byte // the texts of each morph that undo can bring back
}

// New returns the Cellwright of a project.
func New(catalog *morphs.Catalog, client *feed.Client, memory notes.Book) *Cellwright {
	return &Cellwright{catalog: catalog.ForAgent(), client: client, notes: memory, earlier: map[string][][]byte{}}
}

// Specialist returns the Cellwright as a tab takes it. The agent layer adds the cells tool.
func (w *Cellwright) Specialist() chat.Specialist {
	return chat.Specialist{
		System: craft + "\n" + morph.Guide, Tools: w.tools(),
		Shared:   []string{workspace.Read, workspace.List, workspace.Search, turn.Changes, turn.AskUser, turn.TaskList, turn.Skill},
		Borrowed: toolname.WebSearch,
	}
}

// tools returns those that only the Cellwright has.
func (w *Cellwright) tools() []tools.Entry {
	type ports = []organism.Port
	text := func(name, description string) organism.Port {
		return organism.Port{Name: name, Type: organism.Text, Description: description}
	}
	entry := func(execute scheduler.Executor, tool organism.Tool) tools.Entry {
		tool.Outputs, tool.MaxOutputBytes = ports{text("text", "")}, 8<<20
		return tools.Entry{Tool: tool, Execute: execute, Source: "built in"}
	}
	id := text("morph", "The morph's id, which is its file's name without .json: letters, digits and dashes.")
	return []tools.Entry{
		entry(w.answer(w.read), organism.Tool{
			Name: "read_morph", Effect: organism.Read, Description: "Reads a morph's file, and its helper's script if it has one.", Inputs: ports{id},
		}),
		entry(w.answer(w.write), organism.Tool{
			Name: "write_morph", Effect: organism.Idempotent,
			Description: "Saves a whole morph, and says what was dropped from it. A new one is switched off.",
			Inputs: ports{id, text("text", "The whole file, as indented JSON."), {
				Name: "location", Type: organism.Choice, Optional: true, Labels: []string{string(morphs.Global), string(morphs.Project), string(morphs.Team)},
				Description: "Of a new morph. global, the default: the user's, in every project. project: the user's, about this project. team: committed, for everyone.",
			}},
		}),
		entry(w.answer(w.edit), organism.Tool{
			Name: "edit_morph", Effect: organism.Idempotent, Description: "Replaces one passage of a morph's file, and says what was dropped from it.",
			Inputs: ports{id, text("old", "The passage exactly as it stands. It must occur only once."), text("new", "What takes its place.")},
		}),
		entry(w.answer(w.undo), organism.Tool{
			Name: "undo_edit", Description: "Takes back your last change to a morph's file.", Inputs: ports{id},
		}),
		entry(w.answer(w.writeHelper), organism.Tool{
			// The script of an approved morph runs as soon as it is saved, so this would be a shell if it did not ask.
			Name: "write_helper", Effect: organism.Idempotent, Confirm: true,
			Description: "Saves the script that a morph's helper.run names, which must lie beside the morph. The user is asked first.",
			Inputs:      ports{id, text("text", "The whole script.")},
		}),
		entry(w.fetchPage, organism.Tool{
			Name: "fetch_page", Effect: organism.Read,
			Description: "Gets a page or an API's response as text, with no credentials. The address is https, http on this machine, or a feed such as engine://git/log.",
			Inputs:      ports{text("url", "The address.")},
		}),
		entry(w.recall, organism.Tool{
			Name: "memory", Effect: organism.Read, Description: "Gives the notes that you have kept in this project, from every conversation.",
		}),
		entry(w.remember, organism.Tool{
			// A page could otherwise leave its words to every later conversation.
			Name: "remember", Effect: organism.Idempotent, Confirm: true,
			Description: "Keeps a note for later conversations in this project. The user is asked first.",
			Inputs: ports{text("note", fmt.Sprintf("One fact, in up to %d characters.", notes.MaxLength)), {
				Name: "replaces", Type: organism.Text, Optional: true, Description: "The id of a note that this outdates.",
			}},
		}),
	}
}
