package cli

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/cellwright"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/shot"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// layerState is what the runs of one invocation share of the agent layer.
type layerState struct {
	mu         sync.Mutex // also held to make the catalog and the runtime, since runs do so as they go
	layer      *agentlayer.Layer
	cellwright *cellwright.Cellwright
}

// agentLayer returns the layer of the project in the working folder. It is nil
// where the user has no config folder, and so can have approved nothing.
func (a *app) agentLayer(context.Context) (*agentlayer.Layer, error) {
	a.layer.mu.Lock()
	defer a.layer.mu.Unlock()
	if folder, _ := os.UserConfigDir(); a.layer.layer != nil || folder == "" {
		return a.layer.layer, nil
	}
	catalog, err := a.catalog()
	if os.Getenv(agentVariable) != "" { // whose catalog would not know what to hide
		catalog, err = morphs.OpenCatalog(".")
	}
	if err != nil {
		return nil, err
	}
	a.layer.layer = agentlayer.New(agentlayer.Config{Catalog: catalog, Store: a.dir, Runtime: a.sharedRuntime, Shoot: a.shoot})
	return a.layer.layer, nil
}

// requireLayer is agentLayer for a command that has no other job.
func (a *app) requireLayer(ctx context.Context) (*agentlayer.Layer, error) {
	if _, err := a.catalog(); err != nil {
		return nil, err
	}
	return a.agentLayer(ctx)
}

func (a *app) sharedRuntime(ctx context.Context) (*morphs.Runtime, error) {
	a.layer.mu.Lock()
	defer a.layer.mu.Unlock()
	return a.morphRuntime(ctx)
}

func (a *app) shoot(ctx context.Context, screen *morphs.Screen, widths string) ([]agentlayer.Picture, error) {
	runtime, err := a.sharedRuntime(ctx)
	if err != nil {
		return nil, err
	}
	return shot.Take(ctx, runtime, screen, widths)
}

// govern puts a new run under the agent layer.
func (a *app) govern(ctx context.Context, c *crew, j *job) error {
	layer, err := a.agentLayer(ctx)
	if err == nil {
		j.organism, err = layer.Govern(j.organism, &j.host, agentlayer.Session{Locate: c.box.Locate})
	}
	return err
}

// governAgain gives a run that has begun the layer that it began with.
func (a *app) governAgain(ctx context.Context, c *crew, j *job, past *receipt.Receipt) error {
	had, err := organism.ReadLayer(past.Host.Get("layer"))
	if err != nil {
		return err
	}
	layer, err := a.agentLayer(ctx)
	if err != nil {
		return err
	}
	j.organism = j.organism.Under(had)
	return layer.Resume(j.organism, &j.host, agentlayer.Session{Locate: c.box.Locate})
}

// enforcer returns what puts a worker's runs under the guards of its own folder and user.
func (a *app) enforcer(ctx context.Context, c *crew) (func(*scheduler.Host), error) {
	layer, err := a.agentLayer(ctx)
	if err != nil {
		return nil, err
	}
	return layer.Enforcer(agentlayer.Session{Locate: c.box.Locate})
}

// refuseIfGuarded keeps a run from leaving for workers, which would not apply this project's guards.
func (a *app) refuseIfGuarded(ctx context.Context, o *organism.Organism) error {
	layer, err := a.agentLayer(ctx)
	if err != nil {
		return err
	}
	guarded, err := layer.Restrains(o)
	if guarded {
		return errors.New("your morphs guard this run's agents, and their guards do not go with it to Temporal's workers; leave out --temporal")
	}
	return err
}

// specialist returns the Cellwright, who works in morph mode.
func (a *app) specialist(ctx context.Context) (chat.Specialist, error) {
	runtime, err := a.sharedRuntime(ctx)
	if err != nil {
		return chat.Specialist{}, err
	}
	a.layer.mu.Lock()
	defer a.layer.mu.Unlock()
	if a.layer.cellwright == nil {
		a.layer.cellwright = cellwright.New(runtime.Catalog, runtime.Feeds, notesIn(runtime.Store))
	}
	return a.layer.cellwright.Specialist(), nil
}

func notesIn(s *store.Store) notes.Book { return notes.Book{Store: s, Key: config.UserKey} }
