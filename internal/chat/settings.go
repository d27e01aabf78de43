package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/store"
)

const maxLabel = 48

// Open opens a new tab.
func (c *Chat) Open(ctx context.Context, s Settings) (Tab, error) {
	if err := c.check(Settings{}, &s); err != nil {
		return Tab{}, err
	}
	s.Model = cmp.Or(s.Model, c.lastChosenModel())
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open(ctx, s, nil)
}

func (c *Chat) open(ctx context.Context, s Settings, desk *Desk) (Tab, error) {
	id, now := store.NewRunID(), time.Now()
	tab, err := c.change(ctx, id, func(tab *Tab) error {
		*tab = Tab{ID: id, Settings: s, Desk: desk, Opened: now, Used: now}
		return nil
	})
	if err == nil {
		c.publish(tab, bus.TabOpen, bus.Facts{})
	}
	return tab, err
}

// lastChosenModel spares a user whose host has no default from choosing in each tab.
func (c *Chat) lastChosenModel() string {
	if c.Engine.Model("").Unready == nil {
		return ""
	}
	for _, tab := range slices.Backward(c.all()) {
		if tab.Model != "" && c.Unready(tab.Model) == nil {
			return tab.Model
		}
	}
	return ""
}

// Configure changes a tab's settings, from its next turn on.
func (c *Chat) Configure(ctx context.Context, id string, edit func(*Settings)) error {
	old, known := c.Tab(id)
	if !known {
		return noTab(id)
	}
	s := old.Settings
	s.Skills = slices.Clone(s.Skills)
	edit(&s)
	if err := c.check(old.Settings, &s); err != nil {
		return err
	}
	model := c.Engine.Model(s.Model).Name
	c.mu.Lock()
	defer c.mu.Unlock()
	tab, err := c.change(ctx, id, func(tab *Tab) error {
		if s.Label == old.Label { // a first message may have given it one meanwhile
			s.Label = tab.Label
		}
		tab.Settings = s
		return nil
	})
	if err == nil && s.Model != old.Model {
		c.publish(tab, bus.ModelChanged, bus.Facts{Model: model})
	}
	return err
}

// check tidies new settings, and refuses those that cannot be used.
func (c *Chat) check(old Settings, s *Settings) (err error) {
	if s.Label = brief(s.Label, maxLabel); s.Mode != chat.Morph {
		s.Mode, err = chat.ParseMode(string(cmp.Or(s.Mode, chat.Default)))
	}
	if s.Model != old.Model && s.Model != "" {
		err = errors.Join(err, c.Unready(s.Model))
	}
	if s.Agent != old.Agent && s.Agent != "" {
		_, missing := c.Library().Agent(s.Agent)
		err = errors.Join(err, missing)
	}
	for _, name := range s.Skills {
		if !slices.Contains(old.Skills, name) {
			_, missing := c.Library().Skill(name)
			err = errors.Join(err, missing)
		}
	}
	return err
}

// CloseTab stops a tab's turn, and releases its desk. It stays among the sessions.
func (c *Chat) CloseTab(ctx context.Context, id string) error {
	if err := c.Stop(ctx, id); err != nil {
		return err
	}
	return c.setClosed(ctx, id, true, bus.TabClose)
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

// Models lists those to pick from: the host's, and then any that a tab was given.
func (c *Chat) Models() []Model {
	models := c.Engine.Models()
	for _, tab := range c.all() {
		if tab.Model != "" && !slices.ContainsFunc(models, func(m Model) bool { return m.Name == tab.Model }) {
			models = append(models, c.Engine.Model(tab.Model))
		}
	}
	return models
}

// Unready says what to set before a model, or the default for "", can answer. It is nil if nothing.
func (c *Chat) Unready(model string) error { return c.Engine.Model(model).Unready }

// ShortName returns the name of a model without its provider's.
func (m Model) ShortName() string {
	name := cmp.Or(m.ID, m.Name)
	return name[strings.LastIndexByte(name, '/')+1:]
}

// A Use is what one model has used, in all tabs.
type Use struct {
	Model string
	view.Spend
}

// Usage lists the models that have answered, by name.
func (c *Chat) Usage() (uses []Use) {
	totals := map[string]view.Spend{}
	for _, tab := range c.all() {
		for model, spend := range tab.Usage {
			totals[model] = sum(totals[model], spend)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		uses = append(uses, Use{model, totals[model]})
	}
	return uses
}

// brief returns the start of a text, on one line.
func brief(text string, runes int) string {
	text = clip(text, 8*runes)
	return clip(view.Squeezed(text), runes)
}

// clip returns valid text of at most so many characters.
func clip(text string, runes int) string {
	seen, end := 0, 0
	for i := range text {
		if seen++; seen == runes {
			end = i
		} else if seen > runes {
			return valid(text[:end]) + "…"
		}
	}
	return valid(text)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func quoted(text string) string { return fmt.Sprintf("%q", brief(text, 60)) }
