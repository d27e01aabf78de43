package agentlayer

import (
	"context"

	"github.com/morphogen-go/morphogen/cells/workspace"
)

// MorphMode is the mode of the Cellwright's tab, which morphs always reach.
const MorphMode = "morph"

// A Session is what the layer needs to know of one run. The zero Session is an
// ordinary one in the project's folder.
type Session struct {
	Mode string // "default" if empty
	// Prompt is what the user said in this turn. Without it, an agent's own
	// prompt and inputs say which files and rows are meant.
	Prompt string
	Desk   *Desk
	// Locate finds the work trees of the run's tools.
	Locate workspace.Locate
	// OpenDesk opens a row's tab, or goes back to it. It is nil where there are no tabs.
	OpenDesk func(context.Context, Desk) error
}

// A Desk is the row of a board that a tab belongs to.
type Desk struct {
	Morph, ID string
	// Title is the row's text, which stands in for a row that has left the board.
	Title string

	// How a new tab for it starts.
	Prompt, Mode, Model string
	Skills              []string
}
