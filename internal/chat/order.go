package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// An Order is a morph's desk or run. The tab is always the coding agent's.
type Order struct {
	// Desk names the tab to go back to. Without an ID, the tab is a new one.
	Desk Desk
	// Settings are those of a new tab, and of any tab that is set to work. A model
	// or skill that cannot be had is left out, with a warning.
	Settings Settings
	Prompt   string
	// Send sets the tab to work. Without it, the prompt is for a new tab's composer.
	Send bool
	// Command says that the morph wrote the prompt as a /command. Other prompts are text.
	Command bool

	Loop   bool
	Rounds int
	Team   []Assignment
}

// An Assignment is a worker's task, and the named agent that takes it, if any.
type Assignment struct{ Task, Agent string }

// OrderOf returns the order in one of a morph's effects, if that is a desk or a run.
func OrderOf(morph string, effect viewtree.Effect) (Order, bool) {
	var order Order
	desk := effect.Desk
	if run := effect.Run; run != nil {
		desk, order = &run.Desk, Order{Send: !run.Stage, Command: run.Command, Loop: run.Loop, Rounds: run.MaxIterations}
		for _, task := range run.Team {
			order.Team = append(order.Team, Assignment(task))
		}
	}
	if desk == nil {
		return order, false
	}
	order.Desk, order.Prompt = Desk{Morph: morph, ID: desk.ID, Title: desk.Title}, desk.Prompt
	if desk.Row != nil {
		order.Desk.Row = desk.Row.Key
	}
	order.Settings = Settings{Mode: Mode(desk.Mode), Model: desk.Model, Skills: desk.Skills}
	return order, true
}

func (c *Chat) deskTab(morph, desk string) (Tab, bool) {
	for _, tab := range c.tabs {
		if tab.Desk != nil && tab.Desk.Morph == morph && tab.Desk.ID == desk {
			return tab, true
		}
	}
	return Tab{}, false
}

// Start opens a desk's tab or goes back to it, and sets it to work if the order
// says so. If only the work cannot begin, the outcome stages the prompt.
func (c *Chat) Start(ctx context.Context, order Order) (Outcome, error) {
	s, remarks := c.obtainable(order.Settings)
	tab, isNew, err := c.seat(ctx, order, s)
	if err != nil {
		return Outcome{}, err
	}
	for _, remark := range remarks {
		c.warn(tab, remark)
	}
	staged := Outcome{Tab: tab.ID, Stage: order.Prompt}
	if !order.Send {
		if !isNew && tab.Turns > 0 {
			staged.Stage = ""
		}
		return staged, nil
	}
	if tab.Status.IsBusy() {
		return Outcome{Tab: tab.ID}, errBusy(tab)
	}
	if !isNew {
		err = c.Configure(ctx, tab.ID, func(own *Settings) {
			own.Mode, own.Model = s.Mode, cmp.Or(s.Model, own.Model)
			own.Skills = slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Skills, s.Skills))))
		})
	}
	r := request{
		tab: tab.ID, Message: Message{Text: order.Prompt, FromMorph: true}, morph: order.Desk.Morph, remarks: remarks,
		kind: chat.ShapeOf(s.Mode, order.Loop, order.Rounds, len(order.Team) > 0).Kind, rounds: order.Rounds, team: order.Team,
	}
	var outcome Outcome
	if name, args, ok := ParseCommand(order.Prompt); err == nil && ok && order.Command {
		r.Text = args
		if outcome, err = c.command(ctx, r, name); errors.Is(err, ErrNoCommand) {
			return staged, nil
		}
	} else if err == nil {
		err = c.begin(ctx, r)
	}
	if err != nil {
		return staged, err
	}
	outcome.Tab = cmp.Or(outcome.Tab, tab.ID)
	return outcome, nil
}

// allowMorph refuses a mode with which one click would let a clone's prompt change any file.
func (c *Chat) allowMorph(mode chat.Mode) error {
	if mode == chat.Auto && !c.Engine.IsTrusted() {
		return errors.New("edits ask first, since a morph gets auto mode only in a project that you trust")
	}
	return nil
}

// obtainable leaves out what a morph asks for and cannot have.
func (c *Chat) obtainable(s Settings) (_ Settings, remarks []string) {
	mode, err := chat.ParseMode(string(cmp.Or(s.Mode, chat.Default)))
	if s.Mode = mode; err != nil {
		s.Mode, remarks = chat.Default, append(remarks, err.Error())
	}
	if err := c.allowMorph(s.Mode); err != nil {
		s.Mode, remarks = chat.Default, append(remarks, err.Error())
	}
	if s.Model != "" {
		if err := c.Unready(s.Model); err != nil {
			s.Model, remarks = "", append(remarks, fmt.Sprintf("the tab's own model answers in place of %s: %v", quoted(s.Model), err))
		}
	}
	if len(s.Skills) > 0 {
		shelves := c.Library()
		s.Skills = slices.DeleteFunc(slices.Clone(s.Skills), func(name string) bool {
			_, err := shelves.Skill(name)
			if err != nil {
				remarks = append(remarks, err.Error())
			}
			return err != nil
		})
	}
	return s, remarks
}

func (c *Chat) seat(ctx context.Context, order Order, s Settings) (_ Tab, isNew bool, _ error) {
	desk := &Desk{order.Desk.Morph, valid(order.Desk.ID), brief(order.Desk.Title, 200), order.Desk.Row}
	s.Label, s.Model = brief(cmp.Or(s.Label, desk.Title, desk.ID), maxLabel), cmp.Or(s.Model, c.lastChosenModel())
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.sync(ctx); err != nil {
		return Tab{}, false, err
	}
	if strings.TrimSpace(desk.ID) == "" {
		desk = nil
	} else if tab, open := c.deskTab(desk.Morph, desk.ID); open {
		return tab, false, nil
	}
	tab, err := c.open(ctx, Tab{Settings: s, Desk: desk, Morph: order.Desk.Morph})
	return tab, true, err
}
