package cli

import (
	"context"
	"fmt"
	"os"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/feed/engine"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// openEngine returns the engine:// feeds, until the command ends.
func (a *app) openEngine(s *store.Store) (*engine.Engine, error) {
	catalog, err := morphs.OpenCatalog(".")
	if err != nil {
		return nil, err
	}
	e := engine.New(engine.Config{
		Catalog: catalog, Store: s, Bus: &a.morphs.bus, Runs: storedRuns{a}, Notes: notesIn(s), UserFolders: library.UserFolders(),
		Servers: func() (names []string, trusted bool, err error) {
			servers, trusted, err := configuredServers()
			for _, server := range servers {
				names = append(names, server.Name)
			}
			return names, trusted, err
		},
	})
	a.cleanups = append(a.cleanups, e.Close)
	return e, nil
}

// configuredServers reads the config afresh, and starts nothing.
func configuredServers() (servers []*mcp.Server, trusted bool, err error) {
	c, err := config.Find("", secret.NewKeeper(os.Environ()))
	if err != nil {
		return nil, false, err
	}
	return c.Servers, !c.Held, nil
}

// viewFrames returns the frames of the runtime's morphs, until the command ends.
func (a *app) viewFrames(runtime *morphs.Runtime, l *launcher, c *chat.Chat, icon func(string) g.Node) *viewframe.Frames {
	frames := viewframe.New(viewframe.Config{
		Morph: viewframe.From(runtime.Catalog), Report: runtime.ReportView, Bus: &a.morphs.bus, Icon: icon,
		Engine: engine.Controls{Engine: a.morphs.engine, Launcher: l, Chat: c},
		Servers: func() ([]*mcp.Server, error) {
			servers, trusted, err := configuredServers()
			if err == nil && !trusted {
				err = fmt.Errorf(`%s is not trusted; read it, and run "morphogen trust"`, config.FileName)
			}
			return servers, err
		},
	})
	a.cleanups = append(a.cleanups, frames.Close)
	return frames
}

func (l *launcher) StartWith(ctx context.Context, manifest string, named value.Value) (string, error) {
	found := l.Inspect(ctx, manifest)[0]
	if found.Err != nil {
		return "", found.Err
	}
	if named.IsZero() {
		named = value.Object()
	}
	args, err := found.Organism.ArgsByName(named)
	if err != nil {
		return "", err
	}
	return l.Start(ctx, manifest, args, nil)
}

// Stop interrupts a run as Ctrl-C would, so it can be resumed.
func (l *launcher) Stop(id string) error {
	stop, driven := l.driven.Load(id)
	if !driven {
		return fmt.Errorf("the studio is not driving the run %s, and cannot stop it", id)
	}
	stop.(func())() //nolint:forcetypeassert // it holds nothing else
	return nil
}
