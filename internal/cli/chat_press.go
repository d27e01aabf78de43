package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
)

// workPressed opens the desks that a press asks for, and does its runs in their
// tabs, where a studio shows them. An agent's press starts nothing. It returns
// the exit status that the runs call for.
func (a *app) workPressed(ctx context.Context, flags *pflag.FlagSet, pressed *morphs.Report) (status error) {
	var orders []chat.Order
	for _, effect := range pressed.Effects {
		if order, ok := chat.OrderOf(pressed.Morph, effect); ok && os.Getenv(shell.AgentVariable) == "" {
			orders = append(orders, order)
		}
	}
	if len(orders) == 0 {
		return nil
	}
	c, finish, err := a.openChatOnce(ctx, flags)
	if err != nil {
		return err
	}
	defer finish()
	for _, order := range orders {
		outcome, err := c.Start(ctx, order)
		tab, _ := c.Tab(outcome.Tab)
		switch {
		case err != nil:
			err = a.refuse(err)
		case outcome.Report != "":
			a.stderr.text(outcome.Report + "\n")
		case tab.Turns == 0 || !order.Send || outcome.Stage != "" || outcome.Command != "":
			a.stderr.line("the tab %q is open in the studio", view.Flat(tab.Title()))
		default:
			if tab, err = a.awaitTurn(ctx, c, tab.ID); tab.Run != "" {
				pressed.Runs = append(pressed.Runs, tab.Run)
			}
		}
		status = cmp.Or(status, err)
	}
	return status
}
