package chat

import (
	"context"
	"errors"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// An Engine is what a chat asks of the command line, from any goroutine.
type Engine interface {
	// Models lists those that the flags and the config name, the default first.
	Models() []Model
	// Model describes any model by its name, or the default for "".
	Model(name string) Model
	// IsTrusted reports whether the user trusts the project's morphs.
	IsTrusted() bool
	// Hire reads the config afresh, for one run.
	Hire() (Crew, error)
}

// ErrNoModel is why there is no default model.
var ErrNoModel = errors.New("no model is set; choose one with /model PROVIDER/ID, give --model PROVIDER/ID, or name an executor in morphogen.yaml")

// A Model is one that a tab can use.
type Model struct {
	Name   string // as --model takes it
	ID     string // PROVIDER/ID, or "" if it is no provider's
	Window int64  // in tokens
	// Unready says why it cannot be used, and what to set.
	Unready error
}

// A Crew serves one turn.
type Crew interface {
	Secrets() *secret.Keeper
	// Tools returns those of the config, and starts its MCP servers for theirs.
	Tools(ctx context.Context) ([]tools.Entry, []Server)
	// Staff returns a host in which a model answers o's agents. It has no tools.
	Staff(ctx context.Context, o *organism.Organism, model string) (scheduler.Host, error)
	// Govern puts a run under the morphs' agent layer, once its host has its tools.
	Govern(ctx context.Context, o *organism.Organism, host *scheduler.Host, s Session) (*organism.Organism, error)
	// Private lists the files, from the top of the project, that no agent may be shown.
	Private(ctx context.Context) ([]string, error)
	// Specialist returns who works in morph mode.
	Specialist(ctx context.Context) (Specialist, error)

	// Start opens the journal of a new run, and Adopt that of one that is to go on.
	Start(ctx context.Context) (*store.Journal, error)
	Adopt(ctx context.Context, run string) (*store.Journal, error)
	// Drive takes a run as far as it can go, keeps its receipt and closes its journal.
	Drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (*receipt.Receipt, error)
	Close()
}

// A Server is an MCP server that a crew has tried to start.
type Server struct {
	Name string
	Err  error
}

// A Session is what the agent layer is told of a run.
type Session struct {
	Mode    chat.Mode
	Message string
	Desk    *Desk
	Resumed bool // the organism came from a receipt, with the layer that it had
	// Start opens a desk for the agent.
	Start func(context.Context, Order) (Outcome, error)
}

// A Specialist takes the coding agent's place.
type Specialist struct {
	System string
	// Tools are its own. Shared names those of the coding agent's that it has too.
	Tools  []tools.Entry
	Shared []string
	// Borrowed is a name by which morphs know tools. It also has those of the config that answer to it.
	Borrowed string
}
