package chat

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
)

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
