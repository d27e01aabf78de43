package cli

import (
	"bufio"
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

type pressFlags struct {
	value string
	yes   bool
}

func (a *app) morphPressCommand() *cobra.Command {
	var f pressFlags
	var cmd *cobra.Command
	cmd = a.working("press ID TARGET [NAME=VALUE...]", "Work a control as a click would, and say what changed", 2, math.MaxInt, a.ifLive(
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error {
			pairs, err := readPairs(rest[1:])
			if err != nil {
				return err
			}
			with := viewtree.Event{Values: scalars(pairs)}
			if cmd.Flags().Changed("value") {
				with.Value = value.Text(f.value)
			}
			pressed, err := r.Press(ctx, m.ID, rest[0], with)
			if err == nil {
				err = a.confirmCalls(ctx, r, pressed, f.yes)
			}
			var status error
			if err == nil {
				status = a.workPressed(ctx, cmd.Flags(), pressed)
			}
			return cmp.Or(a.printReport(pressed, err), status)
		}))
	new(jobFlags).addFlags(cmd)
	cmd.Long = `TARGET is the name of an intent, the label of a control, the text of a row, or
"ROW > ACTION", where the action may be a column to move a card to. A timer takes
"> start", pause or reset, and a note "> check" or delete.

NAME=VALUE fills an intent's holes. A run is done in its desk's tab,
with the flags for models and tools. What else the control asks of the studio, such
as a prompt, is printed. The exit status is 3 if a call or a run waits for you.`
	cmd.Example = `  morphogen morph press sprint Ticket --value PROJ-142
  morphogen morph press specs "Dark mode > doing"
  morphogen morph press tracker "Login loops > Close" --yes`
	flags := cmd.Flags()
	flags.StringVar(&f.value, "value", "", "the `text` of a field or of a new note, a slider's number, or a toggle's true or false")
	flags.BoolVar(&f.yes, "yes", false, "confirm a call that asks first")
	return cmd
}

// confirmCalls answers the calls that wait, if there is anyone to ask.
func (a *app) confirmCalls(ctx context.Context, r *morphs.Runtime, pressed *morphs.Report, yes bool) error {
	if !yes && (!a.stderr.isTerminal || !stdinIsTerminal() || os.Getenv(agentVariable) != "") {
		return nil
	}
	for _, call := range slices.Clone(pressed.Waiting) {
		send := yes
		if !yes {
			a.stderr.text(view.Flat(call.String()) + " [y/N] ")
			answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
			send = slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
		}
		ended, err := r.Confirm(ctx, call.Run, send)
		if ended != nil {
			pressed.Extend(ended)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
