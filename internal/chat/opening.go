package chat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// This file opens, closes and deletes tabs.

// Open opens a new tab.
func (c *Chat) Open(ctx context.Context, s Settings) (Tab, error) {
	if err := c.check(Settings{}, &s); err != nil {
		return Tab{}, err
	}
	s.Model = cmp.Or(s.Model, c.lastChosenModel())
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open(ctx, Tab{Settings: s})
}

func (c *Chat) open(ctx context.Context, fresh Tab) (Tab, error) {
	now := time.Now()
	fresh.ID, fresh.Opened, fresh.Used = store.NewRunID(), now, now
	tab, err := c.change(ctx, fresh.ID, func(tab *Tab) error {
		*tab = fresh
		return nil
	})
	if err == nil {
		c.publish(tab, bus.TabOpen, bus.Facts{})
	}
	return tab, err
}

// CloseTab stops a tab's turn, and releases its desk. It stays among the sessions.
func (c *Chat) CloseTab(ctx context.Context, id string) error {
	if err := c.Stop(ctx, id); err != nil {
		return err
	}
	return c.setClosed(ctx, id, true, bus.TabClose)
}

// Delete closes a tab, and removes it for good with its transcript and its runs.
func (c *Chat) Delete(ctx context.Context, id string) error {
	if err := c.CloseTab(ctx, id); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	turns, _ := c.turnsOf(ctx, id) // one that cannot be read can still be deleted
	var runs []string
	for _, turn := range turns {
		runs = append(runs, turn.Run)
		for _, entry := range turn.Entries {
			runs = append(runs, entry.Run)
		}
	}
	if err := c.Store.EmptyTab(ctx, id, slices.DeleteFunc(runs, func(run string) bool { return run == "" })); err != nil {
		return err
	}
	// A head with no id stays, to tell other processes.
	if _, err := c.Store.ChangeTab(ctx, id, func(store.Tab) (value.Value, []value.Member, error) { return value.Object(), nil, nil }); err != nil {
		return err
	}
	return c.sync(ctx)
}

// Reopen opens a closed tab again.
func (c *Chat) Reopen(ctx context.Context, id string) error {
	return c.setClosed(ctx, id, false, bus.TabOpen)
}

func (c *Chat) setClosed(ctx context.Context, id string, closed bool, kind bus.Kind) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tab, known := c.tabs[id]; known && tab.Closed == closed {
		return nil
	}
	tab, err := c.change(ctx, id, func(tab *Tab) error {
		if tab.Closed, tab.Desk = closed, nil; !closed {
			tab.Opened = time.Now()
		}
		return nil
	})
	if err == nil {
		delete(c.transcripts, id)
		c.publish(tab, kind, bus.Facts{})
	}
	return err
}
