package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Controls is a view's host.engine. It has no way to answer a gate.
type Controls struct {
	*Engine
	Launcher Launcher
	// Chat is the one that drives this process's turns.
	Chat *chat.Chat
}

// Launcher sets runs going, and stops those that it drives.
type Launcher interface {
	// StartWith takes arguments by their names in the manifest's interface.
	StartWith(ctx context.Context, manifest string, args value.Value) (run string, err error)
	Redo(ctx context.Context, from, manifest, cell string) (run string, err error)
	Resume(ctx context.Context, run string) error
	Stop(run string) error
}

const (
	oneRun = "orchestration/run"
	start  = "orchestration/start"
	stop   = "orchestration/stop"
	resume = "orchestration/resume"
	redo   = "orchestration/redo"
)

// Queries are the feeds, and one run by its id.
func (c Controls) Queries() []string { return append(feedNames(), oneRun) }

// Query returns a feed's rows, or a run with its nodes.
func (c Controls) Query(ctx context.Context, name string, args value.Value) (value.Value, error) {
	if name != oneRun {
		return c.Read(ctx, name)
	}
	r, run, err := c.find(ctx, args)
	if err != nil {
		return value.Value{}, err
	}
	p, err := r.replay(run, true)
	if err != nil {
		return value.Value{}, err
	}
	return value.From(struct {
		runRow `json:",inline"`
		Nodes  []cellRow `json:"nodes"`
	}{r.rowOf(run, p), p.cells})
}

// find takes only a whole id, since "last" or a prefix could mean another run by the time that the user has confirmed.
func (c Controls) find(ctx context.Context, args value.Value) (*reader, store.Run, error) {
	id := args.Get("id").TextOrEmpty()
	if id == "" {
		return nil, store.Run{}, errors.New("give the run as {id}")
	}
	r, err := c.newReader(ctx)
	if err != nil {
		return nil, store.Run{}, err
	}
	_, private, err := r.owners()
	if err != nil {
		return nil, store.Run{}, err
	}
	found, err := c.config.Store.Search(ctx, store.Search{IDs: []string{id}, Limit: 1})
	if err == nil && (len(found) == 0 || private(found[0])) {
		err = fmt.Errorf("there is no run %q", id)
	}
	if err != nil {
		return nil, store.Run{}, err
	}
	return r, found[0], nil
}

// Actions lists what a view can ask for.
func (c Controls) Actions() []string { return []string{start, stop, resume, redo} }

// Describe says what an action would do, or why it cannot be done.
func (c Controls) Describe(ctx context.Context, name string, args value.Value) (string, error) {
	deed, _, err := c.plan(ctx, name, args)
	return deed, err
}

// Act does it, and returns the {id} of the run that is then meant.
func (c Controls) Act(ctx context.Context, name string, args value.Value) (value.Value, error) {
	_, do, err := c.plan(ctx, name, args)
	if err != nil {
		return value.Value{}, err
	}
	id, err := do()
	return value.Object().With("id", value.Text(id)), err
}

func (c Controls) plan(ctx context.Context, name string, args value.Value) (deed string, do func() (run string, err error), err error) {
	if !slices.Contains(c.Actions(), name) {
		return "", nil, lacks(name, "action", c.Actions())
	}
	if name == start {
		manifest, err := filepath.Localize(args.Get("manifest").TextOrEmpty())
		if _, isManifest := organism.IsManifestName(manifest); err != nil || !isManifest {
			return "", nil, errors.New("give the path of a manifest in this project as {manifest}")
		}
		return "run " + manifest, func() (string, error) { return c.Launcher.StartWith(ctx, manifest, args.Get("args")) }, nil
	}
	_, run, err := c.find(ctx, args)
	if err != nil {
		return "", nil, err
	}
	tab, isTurn := c.Chat.TabOf(run.ID)
	which := fmt.Sprintf("the run %q", run.Title)
	switch {
	case name == redo && isTurn:
		return "", nil, errors.New("a chat's turn is not redone; send its message again")
	case name == redo:
		return "redo " + which, func() (string, error) { return c.Launcher.Redo(ctx, run.ID, "", args.Get("cell").TextOrEmpty()) }, nil
	case !isUnfinished(run):
		return "", nil, fmt.Errorf("%s has ended", which)
	case name == stop && isTurn:
		return "stop " + which, func() (string, error) { return run.ID, c.Chat.Stop(ctx, tab.ID) }, nil
	case name == stop:
		return "stop " + which, func() (string, error) { return run.ID, c.Launcher.Stop(run.ID) }, nil
	case isTurn:
		return "resume " + which, func() (string, error) { return run.ID, c.Chat.Resume(ctx, tab.ID) }, nil
	}
	return "resume " + which, func() (string, error) { return run.ID, c.Launcher.Resume(ctx, run.ID) }, nil
}
