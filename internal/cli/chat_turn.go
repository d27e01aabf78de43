package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
)

// awaitTurn waits for a tab's turn, says how it stands, and returns the exit
// status that this calls for.
func (a *app) awaitTurn(ctx context.Context, c *chat.Chat, id string) (chat.Tab, error) {
	tab, err := c.Wait(context.WithoutCancel(ctx), id) // an interrupt pauses it
	if err != nil || tab.Turns == 0 {
		return tab, err
	}
	card := tab.Card()
	a.stderr.line("%s", view.Flat(view.Joined(fmt.Sprintf("the tab %q is %s", tab.Title(), tab.Status), card.Progress, card.Cost, card.Said)))
	run := tab.Run + a.storeFlag
	for _, question := range tab.Questions {
		a.stderr.line("  %s", howToChoose(run, question.Gate, organism.Approve, organism.Reject))
	}
	switch {
	case tab.Status == chat.Paused:
		a.stderr.line(`see "morphogen gates%s", and go on with "morphogen resume %s" or in the studio`, a.storeFlag, run)
		if ctx.Err() != nil {
			return tab, exitInterrupted
		}
		return tab, exitWaiting
	case tab.Run != "":
		a.stderr.line(`see "morphogen show %s"`, run)
	}
	if tab.Status == chat.Failed {
		return tab, exitFailed
	}
	return tab, nil
}

// resumeTurn goes on with a run that is a tab's, so that its transcript does too.
// It reports whether the run is one.
func (a *app) resumeTurn(ctx context.Context, run string, note []byte, f *runFlags, flags *pflag.FlagSet) (isTurn bool, _ error) {
	c, err := chat.New(ctx, chat.Config{Store: a.store})
	if err != nil {
		return true, err
	}
	tab, isTurn := c.TabOf(run)
	if c.Close(); !isTurn || tab.Status != chat.Paused {
		return false, nil
	}
	if err := a.restoreFlags(note, run, flags); err != nil {
		return true, fmt.Errorf("%s: %w", run, err)
	}
	key, err := readSigningKey(f.sign)
	if err != nil {
		return true, err
	}
	ctx, leave := interruptible(ctx)
	defer leave()
	c, finish, err := a.openChatOnce(ctx, flags)
	if err != nil {
		return true, err
	}
	defer finish()
	if err := c.Resume(ctx, tab.ID); err != nil {
		return true, err
	}
	_, status := a.awaitTurn(ctx, c, tab.ID)
	ctx = context.WithoutCancel(ctx)
	r, err := a.receiptOf(ctx, run)
	if err == nil {
		err = a.deliver(ctx, r, f.output, key)
	}
	return true, cmp.Or(err, status)
}
