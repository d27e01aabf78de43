// Package engine gives morphs the app's own data, as the engine:// feeds, and
// gives their views a few ways to control runs. docs/morph-feeds.md lists the fields.
//
// A morph that is hidden from agents is in no feed, and nor is anything of its
// own, since any other morph could pass that on.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// maxRows is the most that a pulse can show.
const maxRows = 400

// Config is where the data is.
type Config struct {
	// Catalog is the user's, since an agent's would not tell what to leave out.
	Catalog *morphs.Catalog
	Store   *store.Store
	Bus     *bus.Bus
	Runs    Runs
	Notes   notes.Book
	// Servers names the MCP servers of the config, and says whether that is trusted.
	Servers func() (names []string, trusted bool, err error)
	// UserFolders hold the user's own skills and agents.
	UserFolders []string
}

// Runs reads runs as they now stand.
type Runs interface {
	Receipt(ctx context.Context, run string) (*receipt.Receipt, error)
	Waits(ctx context.Context, run string) ([]*scheduler.Request, error)
}

// Engine reads the feeds. It is safe for concurrent use.
type Engine struct {
	config Config
	leave  func()
	// chat only reads: all that a tab is stands in the store.
	chat     func() (*chat.Chat, error)
	progress progressCache

	mu       sync.Mutex
	errors   []errorRow           // newest first
	servers  map[string]bus.Facts // as each was last started
	watchers map[*watcher]bool
	// unwatchStore is set while a feed from the store is watched.
	unwatchStore func()
}

// New returns an engine, which hears of errors from now on.
func New(config Config) *Engine {
	e := &Engine{config: config, servers: map[string]bus.Facts{}, watchers: map[*watcher]bool{}}
	e.chat = sync.OnceValues(func() (*chat.Chat, error) {
		return chat.New(context.Background(), chat.Config{Store: config.Store, Folder: e.project(), UserFolders: config.UserFolders})
	})
	e.leave = config.Bus.Subscribe(e.hear)
	return e
}

// Close ends its listening.
func (e *Engine) Close() { e.leave() }

func (e *Engine) project() string { return e.config.Catalog.Folders().Project }

// A feed is read again when one of its causes happens.
type feed struct {
	read   func(*reader) (value.Value, error)
	causes cause
}

func feedOf[Row any](read func(*reader) ([]Row, error), causes cause) feed {
	return feed{func(r *reader) (value.Value, error) {
		rows, err := read(r)
		if err != nil {
			return value.Value{}, err
		}
		return value.From(rows[:min(len(rows), maxRows)])
	}, causes}
}

func feeds() map[string]feed {
	return map[string]feed{
		"git/changes":        feedOf((*reader).changes, files),
		"git/branches":       feedOf((*reader).branches, files),
		"git/log":            feedOf((*reader).log, files),
		"worktrees":          feedOf((*reader).worktrees, files),
		"diff/changes":       feedOf((*reader).diff, files),
		"tabs/open":          feedOf((*reader).openTabs, stored),
		"desks":              feedOf((*reader).desks, stored),
		"sessions/recent":    feedOf((*reader).sessions, stored),
		"history/recent":     feedOf((*reader).history, stored),
		"memory/recent":      feedOf((*reader).notes, stored),
		"tasks/open":         feedOf((*reader).tasks, stored),
		"review/ledger":      feedOf((*reader).reviews, stored),
		"agents/background":  feedOf((*reader).workers, stored),
		"usage/models":       feedOf((*reader).usage, stored),
		"attention":          feedOf((*reader).attention, stored),
		"orchestration/runs": feedOf((*reader).runs, stored),
		"orchestration/live": feedOf((*reader).liveCells, stored),
		"errors/recent":      feedOf((*reader).recentErrors, stored|faults),
		"agents/custom":      feedOf((*reader).agents, files),
		"skills/installed":   feedOf((*reader).skills, files),
		"mcp/servers":        feedOf((*reader).mcpServers, files|connections),
		"cells/live":         feedOf((*reader).liveMorphs, files|stored),
	}
}

func feedNames() []string { return slices.Sorted(maps.Keys(feeds())) }

// Read returns a feed's rows, as a list.
func (e *Engine) Read(ctx context.Context, name string) (value.Value, error) {
	f, known := feeds()[bare(name)]
	if !known {
		return value.Value{}, lacks(bare(name), "feed", feedNames())
	}
	r, err := e.newReader(ctx)
	if err != nil {
		return value.Value{}, err
	}
	return f.read(r)
}

// bare leaves out a query, which no feed takes.
func bare(name string) string {
	name, _, _ = strings.Cut(name, "?")
	return strings.TrimSuffix(name, "/")
}

// lacks tells what other hosts have and we do not from what is misspelt.
func lacks(name, kind string, known []string) error {
	for _, absent := range [][2]string{
		{"genome", "code map"},
		{"hook", "shell hooks"},
		{"lsp", "language servers"},
		{"link", "councils or messages between agents"},
		{"council", "councils"},
		{"room", "councils"},
		{"routine", "routines"},
		{"job", "shell jobs that outlive a turn"},
		{"advice", "advice"},
	} {
		if strings.Contains(strings.ToLower(name), absent[0]) {
			return fmt.Errorf("this host has no %s", absent[1])
		}
	}
	hint := document.Suggest(name, known)
	if hint != "" {
		hint = "; " + hint
	}
	return fmt.Errorf("this host has no %s %q%s", kind, name, hint)
}

// A reader serves one reading.
type reader struct {
	*Engine
	ctx    context.Context
	morphs []*morphs.Morph
}

func (e *Engine) newReader(ctx context.Context) (*reader, error) {
	listing, err := e.config.Catalog.List()
	if err != nil {
		return nil, err
	}
	return &reader{e, ctx, listing.Morphs}, nil
}

func (r *reader) hidden() []*morphs.Morph {
	return slices.DeleteFunc(slices.Clone(r.morphs), func(m *morphs.Morph) bool { return !m.Hidden })
}

// stamp is to the second, and is empty for no time.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
