// Package chattest gives tests a chat whose model is a loopback server, without
// the command line.
package chattest

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/openai"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// The engine's models. The first is its default.
const (
	Model      = "test/first"
	OtherModel = "test/second"
)

// New returns a chat that is closed when the test ends. url is that of a
// [modeltest.Server], or "" for a chat with no model.
func New(tb testing.TB, folder string, s *store.Store, events *bus.Bus, url string) *chat.Chat {
	return Open(tb, chat.Config{Store: s, Bus: events, Folder: folder, Engine: &Engine{Store: s, URL: url}})
}

// Open is [New] for any config.
func Open(tb testing.TB, config chat.Config) *chat.Chat {
	tb.Helper()
	c, err := chat.New(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(c.Close)
	return c
}

// Await returns a tab once it has one of some statuses.
func Await(tb testing.TB, c *chat.Chat, id string, statuses ...chat.Status) chat.Tab {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		tab, _ := c.Tab(id)
		switch {
		case slices.Contains(statuses, tab.Status):
			return tab
		case tab.Status == chat.Failed || time.Now().After(deadline):
			tb.Fatalf("the tab is %s, and not %v: %s", tab.Status, statuses, tab.Error)
		}
	}
}

// An Engine is its own crew. A token in costs $0.001, and one out $0.002.
type Engine struct {
	Store  *store.Store
	URL    string
	Window int64 // 100,000 if zero

	Trusted bool
	Keeper  *secret.Keeper
	Extra   []tools.Entry
	Servers []chat.Server
	Hidden  []string
	// Layer, unless it is nil, governs each run.
	Layer func(*organism.Organism, *scheduler.Host, chat.Session) (*organism.Organism, error)
}

// Models implements [chat.Engine].
func (e *Engine) Models() []chat.Model {
	if e.URL == "" {
		return nil
	}
	return []chat.Model{e.Model(Model), e.Model(OtherModel)}
}

// Model implements [chat.Engine].
func (e *Engine) Model(name string) chat.Model {
	if name == "" {
		name = Model
	}
	m := chat.Model{Name: name, ID: name, Window: 100_000}
	switch {
	case e.URL == "":
		return chat.Model{Unready: chat.ErrNoModel}
	case name != Model && name != OtherModel:
		m.Unready = errors.New("its key is not set")
	case e.Window > 0:
		m.Window = e.Window
	}
	return m
}

// IsTrusted implements [chat.Engine].
func (e *Engine) IsTrusted() bool { return e.Trusted }

// Hire implements [chat.Engine].
func (e *Engine) Hire() (chat.Crew, error) { return crew{e}, nil }

type crew struct{ *Engine }

func (crew) Close()                                      {}
func (c crew) Secrets() *secret.Keeper                   { return c.Keeper }
func (c crew) Private(context.Context) ([]string, error) { return c.Hidden, nil }

func (c crew) Tools(context.Context) ([]tools.Entry, []chat.Server) {
	return slices.Clone(c.Extra), c.Servers
}

func (c crew) Staff(_ context.Context, _ *organism.Organism, name string) (scheduler.Host, error) {
	client := openai.New(model.Endpoint{Name: name, Model: name, BaseURL: c.URL})
	return scheduler.Host{
		Model: c.Keeper.Guard(client.Execute), Prices: receipt.Prices{name: {Input: 1000 * organism.Dollar, Output: 2000 * organism.Dollar}},
	}, nil
}

func (c crew) Govern(_ context.Context, o *organism.Organism, host *scheduler.Host, s chat.Session) (*organism.Organism, error) {
	if c.Layer == nil {
		return o, nil
	}
	return c.Layer(o, host, s)
}

func (c crew) Specialist(context.Context) (chat.Specialist, error) {
	return chat.Specialist{System: "You build morphs.", Tools: c.Extra, Shared: []string{"workspace.read"}}, nil
}

func (c crew) Start(ctx context.Context) (*store.Journal, error) {
	return c.Store.Start(ctx, store.NewRunID(), "", nil)
}

func (c crew) Adopt(ctx context.Context, run string) (*store.Journal, error) {
	return c.Store.Adopt(ctx, run)
}

func (crew) Drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (*receipt.Receipt, error) {
	defer journal.Close()
	host.RunID, host.Journal = journal.ID(), journal
	r, err := scheduler.Run(ctx, o, args, host)
	if r == nil {
		return nil, err
	}
	return r, errors.Join(err, journal.Finish(context.WithoutCancel(ctx), o.Manifest, r))
}
