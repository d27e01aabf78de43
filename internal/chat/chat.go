// Package chat keeps the workspace's tabs, desks and transcripts, and runs their
// turns. It draws nothing: what happens goes out on the bus.
//
// All that a tab is stands in the store, so it survives a restart, and several
// processes can share it. Only the one that drives a turn's run writes that turn.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Config is what a chat needs.
type Config struct {
	Store  *store.Store
	Bus    *bus.Bus
	Engine Engine
	Folder string // of the project
	// UserFolders hold the user's own skills and agents.
	UserFolders []string
	// Notes are what the Cellwright remembers.
	Notes notes.Book
	// Unattended lets a turn pause at a gate, in a process that nobody will answer.
	Unattended bool
}

// A Chat is the tabs of one project. It is safe for concurrent use.
type Chat struct {
	Config
	life    context.Context // of the turns
	end     context.CancelFunc
	running sync.WaitGroup

	mu          sync.Mutex
	tabs        map[string]Tab
	synced      int64              // the revision up to which tabs is whole
	transcripts map[string][]*Turn // of the tabs that have been read
	live        map[string]*runner // by tab
}

// ErrNoTab is wrapped by the error for an id that no tab has.
var ErrNoTab = errors.New("there is no such tab")

func noTab(id string) error { return fmt.Errorf("%w: %q", ErrNoTab, id) }

// New reads the tabs. The end of ctx pauses their turns, as Close does.
func New(ctx context.Context, config Config) (*Chat, error) {
	c := &Chat{Config: config, tabs: map[string]Tab{}, transcripts: map[string][]*Turn{}, live: map[string]*runner{}}
	c.life, c.end = context.WithCancel(ctx)
	return c, c.Sync(ctx)
}

// Close pauses the turns that this process is driving, and waits for their receipts.
func (c *Chat) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
}

// Sync takes in what other processes have done. [Chat.Watch] does so by itself.
func (c *Chat) Sync(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sync(ctx)
}

func (c *Chat) sync(ctx context.Context) error {
	changed, err := c.Store.Tabs(ctx, c.synced)
	for _, stored := range changed {
		if c.synced = stored.Revision; stored.Revision == c.tabs[stored.ID].Revision {
			continue
		}
		tab, unread := value.To[Tab](stored.Head)
		if unread != nil {
			c.warn(Tab{}, fmt.Sprintf(`the tab %s is damaged, and is left out; see "morphogen doctor"`, stored.ID))
			continue
		}
		tab.Revision = stored.Revision
		if delete(c.transcripts, stored.ID); tab.ID != "" {
			c.keep(tab)
		} else if deleted, known := c.tabs[stored.ID]; known {
			delete(c.tabs, stored.ID)
			c.publish(deleted, bus.TabChanged, bus.Facts{})
		}
	}
	for _, tab := range c.tabs {
		if c.isOrphan(tab) {
			c.keep(tab)
		}
	}
	return err
}

// isOrphan reports whether a tab's process has died in the middle of a turn.
func (c *Chat) isOrphan(tab Tab) bool {
	return tab.Status.IsBusy() && c.live[tab.ID] == nil && !c.Store.IsOwned(tab.Run)
}

func (c *Chat) keep(tab Tab) {
	if c.isOrphan(tab) {
		tab.Status = Paused
	}
	c.tabs[tab.ID] = tab
	c.publish(tab, bus.TabChanged, bus.Facts{})
}

// A part is a piece of a transcript, as it is stored.
type part func() (value.Member, error)

func partOf[T Turn | Entry](key string, piece *T) part {
	return func() (value.Member, error) {
		v, err := value.From(piece)
		return value.Member{Name: key, Value: v}, err
	}
}

// change edits a tab as the store has it, and then keeps it and some parts.
func (c *Chat) change(ctx context.Context, id string, edit func(*Tab) error, parts ...part) (Tab, error) {
	var tab Tab
	revision, err := c.Store.ChangeTab(ctx, id, func(old store.Tab) (head value.Value, members []value.Member, err error) {
		if !old.Head.IsZero() {
			tab, err = value.To[Tab](old.Head)
		}
		if old.Revision != c.tabs[id].Revision {
			delete(c.transcripts, id)
		}
		if err == nil {
			err = edit(&tab)
		}
		if err == nil && tab.ID == "" {
			err = noTab(id)
		}
		for _, encode := range parts {
			member, unencoded := encode()
			members, err = append(members, member), cmp.Or(err, unencoded)
		}
		if err == nil {
			head, err = value.From(tab)
		}
		return head, members, err
	})
	if err != nil {
		return Tab{}, err
	}
	tab.Revision = revision
	c.keep(tab)
	return c.tabs[id], nil
}

func (c *Chat) publish(tab Tab, kind bus.Kind, facts bus.Facts) {
	c.Bus.Publish(eventOf(tab, kind, facts))
}

func eventOf(tab Tab, kind bus.Kind, facts bus.Facts) bus.Event {
	e := bus.Event{Kind: kind, TabID: tab.ID, Run: tab.Run, Facts: facts}
	if tab.ID != "" {
		e.Tab = tab.Title()
	}
	return e
}

func (c *Chat) warn(tab Tab, text string) { c.publish(tab, bus.Warning, bus.Facts{Text: text}) }

// Tab returns one, open or closed.
func (c *Chat) Tab(id string) (Tab, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tab, known := c.tabs[id]
	return tab, known
}

// Tabs lists the open tabs, in the order in which they were opened.
func (c *Chat) Tabs() []Tab {
	return slices.DeleteFunc(c.all(), func(tab Tab) bool { return tab.Closed })
}

// Sessions lists the tabs that have had a turn, open or closed, the last used first.
func (c *Chat) Sessions() []Tab {
	sessions := slices.DeleteFunc(c.all(), func(tab Tab) bool { return tab.Turns == 0 })
	slices.SortStableFunc(sessions, func(a, b Tab) int { return b.Used.Compare(a.Used) })
	return sessions
}

func (c *Chat) all() []Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.tabs), func(a, b Tab) int { return cmp.Or(a.Opened.Compare(b.Opened), cmp.Compare(a.ID, b.ID)) })
}

// Reviews lists the latest verdicts of every tab, newest first.
func (c *Chat) Reviews() (reviews []Review) {
	for _, tab := range c.all() {
		reviews = append(reviews, tab.Reviews...)
	}
	slices.SortStableFunc(reviews, func(a, b Review) int { return b.At.Compare(a.At) })
	return reviews
}

// Library reads the skills and named agents afresh.
func (c *Chat) Library() *library.Library { return library.Read(c.Folder, c.UserFolders) }
