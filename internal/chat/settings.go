package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/chat"
)

const maxLabel = 48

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
