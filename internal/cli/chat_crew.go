package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

type chatCrew struct {
	engine chatEngine
	errand *errand
	crew   *crew
}

func (c *chatCrew) Close()                  { c.errand.close() }
func (c *chatCrew) Secrets() *secret.Keeper { return c.crew.box.Secrets }

// rosterFor returns a roster whose default is the named model.
func (c *chatCrew) rosterFor(name string) (*roster.Roster, error) {
	r := c.crew.roster
	if name == "" || name == view.Scripted && r.Responses != nil {
		if r.IsEmpty() {
			return nil, chat.ErrNoModel
		}
		return r, nil
	}
	i := slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Model == name })
	}
	if i >= 0 {
		return r.Only(r.Executors[i]), nil
	}
	chosen, err := roster.Named(c.crew.box, name, c.crew.flags.answers.agent)
	return r.Only(chosen), err
}

func (c *chatCrew) describe(name string) chat.Model {
	const usualWindow = 128_000
	r, err := c.rosterFor(name)
	switch {
	case err != nil:
		return chat.Model{Name: name, Unready: err}
	case !r.IsLive():
		return chat.Model{Name: view.Scripted, Window: usualWindow}
	}
	e := &r.Executors[0]
	provider, _, _ := strings.Cut(e.Model, "/")
	window := cmp.Or(e.ContextWindow, map[string]int64{"anthropic": 200_000, "ollama": 32_000}[provider], usualWindow)
	return chat.Model{Name: e.Name, ID: e.Model, Window: window, Unready: r.Unusable(e)}
}

func (c *chatCrew) Tools(ctx context.Context) (entries []tools.Entry, servers []chat.Server) {
	box := c.crew.box
	for i, err := range box.ConnectAll(ctx) {
		servers = append(servers, chat.Server{Name: box.Config.Servers[i].Name, Err: err})
	}
	for _, name := range box.Names() {
		if entry, _ := box.Entry(name); entry.Source != "built in" && !box.IsHeld(name) {
			entries = append(entries, entry)
		}
	}
	return entries, servers
}

func (c *chatCrew) Staff(ctx context.Context, o *organism.Organism, model string) (scheduler.Host, error) {
	r, err := c.rosterFor(model)
	if err != nil {
		return scheduler.Host{}, err
	}
	c.crew.box.Locate = c.locate // for an outside agent
	j, err := c.errand.staffWith(ctx, &crew{c.crew.flags, c.crew.box, r}, o, nil, nil)
	if err != nil {
		return scheduler.Host{}, err
	}
	return j.host, nil
}

func (c *chatCrew) locate(string) (string, error) { return os.Getwd() }

func (c *chatCrew) Govern(ctx context.Context, o *organism.Organism, host *scheduler.Host, s chat.Session) (*organism.Organism, error) {
	layer, err := c.engine.app.agentLayer(ctx)
	if err != nil {
		return nil, err
	}
	session := agentlayer.Session{Mode: string(s.Mode), Prompt: s.Message, Locate: c.locate}
	if s.Desk != nil {
		session.Desk = &agentlayer.Desk{Morph: s.Desk.Morph, ID: s.Desk.ID, Title: s.Desk.Title}
	}
	session.OpenDesk = func(ctx context.Context, d agentlayer.Desk) error {
		_, err := s.Start(ctx, chat.Order{
			Desk: chat.Desk{Morph: d.Morph, ID: d.ID, Title: d.Title}, Prompt: d.Prompt,
			Settings: chat.Settings{Mode: chat.Mode(d.Mode), Model: d.Model, Skills: d.Skills},
		})
		return err
	}
	if s.Resumed {
		return o, layer.Resume(o, host, session)
	}
	return layer.Govern(o, host, session)
}

func (c *chatCrew) Private(ctx context.Context) ([]string, error) {
	layer, err := c.engine.app.agentLayer(ctx)
	if err != nil {
		return nil, err
	}
	return layer.HiddenFiles()
}

func (c *chatCrew) Specialist(ctx context.Context) (chat.Specialist, error) {
	return c.engine.app.specialist(ctx)
}

func (c *chatCrew) Start(ctx context.Context) (*store.Journal, error) {
	return c.errand.startJournal(ctx, launch{note: newLaunchNote(c.errand.flags, c.Secrets())})
}

// Adopt refuses a run that came with a cloned store, since its journal could hold
// any command as approved.
func (c *chatCrew) Adopt(ctx context.Context, run string) (*store.Journal, error) {
	journal, err := c.errand.store.Adopt(ctx, run)
	if err != nil {
		return nil, err
	}
	sealed, err := c.errand.store.Launch(ctx, run)
	if _, signed := c.errand.openSigned(sealed, run); err == nil && !signed {
		err = fmt.Errorf("the run %s began in another store or as another user, so it is not resumed; send the message again", run)
	}
	if err != nil {
		journal.Close()
		return nil, err
	}
	return journal, nil
}

func (c *chatCrew) Drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (*receipt.Receipt, error) {
	j := &job{organism: o, host: host, isSlow: true}
	if c.engine.once {
		defer c.engine.app.watch(ctx, j, c.crew.flags, journal.ID())()
	}
	run, err := drive(ctx, o, j.host, args, journal)
	return run.receipt, cmp.Or(err, run.unsaved)
}
