package studio

import (
	"context"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// The studio runs and decides nothing itself. These are what it asks of the
// command line, and each may be called from several goroutines.

// Reader reads runs as they now stand.
type Reader interface {
	// Receipt returns a run's receipt; for one that has not ended, the receipt so far.
	Receipt(ctx context.Context, run string) (*receipt.Receipt, error)
	// Waits returns the gates of a run that has not ended, and its writes that have no answer.
	Waits(ctx context.Context, run string) ([]*scheduler.Request, error)
}

// Decider settles what waits for a person.
type Decider interface {
	// Decide answers a gate. The first answer stands.
	Decide(ctx context.Context, run string, gate *scheduler.Request, answer value.Value, note string) error
	// Resolve says what became of a write.
	Resolve(ctx context.Context, run string, write *scheduler.Request, fate Fate) error
}

// Fate is what became of a write in doubt. One field is set.
type Fate struct {
	Result  value.Value // it happened, and gave these outputs
	Failure string      // it failed, for this reason
	Retry   bool        // it did not happen
}

// Launcher sets runs going. They outlive the context of the call, which returns
// once the run is in the store.
type Launcher interface {
	// Inspect loads manifests as a run would.
	Inspect(ctx context.Context, manifests ...string) []Inspection
	// Start takes arguments by cell and port, and the paths of files by argument name.
	Start(ctx context.Context, manifest string, args value.Value, files map[string]string) (run string, err error)
	// Redo reuses the answers of a run, but for those of a cell, if one is named.
	// Without a manifest it uses the run's own.
	Redo(ctx context.Context, from, manifest, cell string) (run string, err error)
	// Resume goes on with a run that has not ended. If some process is driving it,
	// that is only done should the process leave without a decision that has been made.
	Resume(ctx context.Context, run string) error
}

// Inspection is what loading a manifest found.
type Inspection struct {
	Organism *organism.Organism // nil if it did not load
	// Err is why it did not load, or else why it cannot run.
	Err      error
	Warnings []string
	Files    []string // on which all this depends
}
