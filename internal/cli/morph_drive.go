package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file has the commands that work a morph. They need no studio, and share
// the store with any that is running.

type morphWork func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error

// working returns a command that works the morph which its first operand names.
func (a *app) working(use, short string, least, most int, work morphWork) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: operands(least, most), ValidArgsFunction: a.completeMorphs,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, err := a.catalog()
			if err != nil {
				return err
			}
			m, err := catalog.Get(args[0]) // before a store is made
			if err != nil {
				return err
			}
			ctx, leave := interruptible(cmd.Context())
			defer leave()
			r, err := a.morphRuntime(ctx)
			if err != nil {
				return err
			}
			return work(ctx, r, m, args[1:])
		},
	}
}

// ifLive refuses work on a morph that is not, which the runtime would only rehearse.
func (a *app) ifLive(work morphWork) morphWork {
	return func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error {
		if !m.IsLive() {
			return a.refuse(m.Unusable())
		}
		return work(ctx, r, m, rest)
	}
}

// refuse ends a command whose input was good, but whose answer is no.
func (a *app) refuse(why error) error {
	a.stderr.line("%v", why)
	return exitFailed
}

func (a *app) morphBoardCommand() *cobra.Command {
	var width int
	cmd := a.working("board ID", "Draw a morph as text, with its pulses up to date", 1, 1, a.ifLive(
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, _ []string) error {
			caughtUp, err := r.CatchUp(ctx, m.ID)
			if caughtUp == nil {
				return a.refuse(err)
			}
			if err := a.printBoard(caughtUp.Screen, width); err != nil {
				return err
			}
			for _, effect := range caughtUp.Effects { // of the triggers that the new rows fired
				a.stderr.line("%s", view.Flat(morphs.Describe(effect)))
			}
			if err != nil {
				return a.refuse(err)
			}
			return nil
		}))
	cmd.Flags().IntVar(&width, "width", 0, "the `columns` to draw in; by default the terminal's, or 100")
	return cmd
}

func (a *app) printBoard(screen *morphs.Screen, width int) error {
	if a.json {
		return report(a.stdout, screen)
	}
	if width <= 0 {
		width, _, _ = term.GetSize(a.stdout.fd)
	}
	a.stdout.text(screen.Tree.In(viewtree.Lane{}).Text(cmp.Or(max(width, 0), 100)))
	if screen.Helper != nil {
		a.stdout.line("%s", screen.Helper)
	}
	if n := len(screen.Morph.Problems); n > 0 {
		a.stderr.line(`the file has %s; see "morphogen morph check %s"`, view.Count(n, "problem"), screen.Morph.ID)
	}
	a.stderr.line(`"morphogen show %s" explains this`, screen.Run)
	return nil
}

func (a *app) morphDebugCommand() *cobra.Command {
	return a.working("debug ID", "Say what a morph is: its structure, what was dropped, each feed, and its reach", 1, 1,
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, _ []string) error {
			inspection, err := r.Debug(ctx, m.ID)
			switch {
			case err != nil:
				return err
			case a.json:
				return report(a.stdout, inspection)
			}
			a.stdout.text(inspection.String())
			return nil
		})
}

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
	if !yes && (!a.stderr.isTerminal || !term.IsTerminal(int(os.Stdin.Fd())) || os.Getenv(agentVariable) != "") {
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

// printReport says what happened before any error.
func (a *app) printReport(r *morphs.Report, failure error) error {
	if r == nil {
		return failure
	}
	if !a.json {
		if failure == nil || len(r.Runs) > 0 {
			a.stdout.text(r.String())
		}
		if len(r.Runs) > 0 {
			a.stderr.line("stored as %s", some(r.Runs))
		}
	} else if err := report(a.stdout, r); err != nil {
		return err
	}
	switch {
	case failure != nil:
		return a.refuse(failure)
	case len(r.Waiting) > 0:
		a.stderr.line(`"morphogen approve %s confirm --choice approve --resume" sends it`, r.Waiting[0].Run)
		return exitWaiting
	case r.FellShort():
		return exitFailed
	}
	return nil
}

// resumeMorphCall is resume for the run of a morph's call.
func (a *app) resumeMorphCall(ctx context.Context, run string) error {
	r, err := a.morphRuntime(ctx)
	if err != nil {
		return err
	}
	return a.printReport(r.Resume(ctx, run))
}

func readPairs(operands []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, operand := range operands {
		name, text, found := strings.Cut(operand, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("%q is no NAME=VALUE", operand)
		}
		if err := value.Text(operand).Check(); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		pairs[name] = text
	}
	return pairs, nil
}

func scalars(pairs map[string]string) (object value.Value) {
	for name, text := range pairs {
		object = object.With(name, morphs.Scalar(text))
	}
	return object
}

func (a *app) morphSimulateCommand() *cobra.Command {
	cmd := a.working("simulate ID EVENT [NAME=VALUE...]", "Raise an event for a morph's triggers, which really fire", 2, math.MaxInt, a.ifLive(
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error {
			values, err := readPairs(rest[1:])
			if err != nil {
				return err
			}
			return a.printReport(r.Simulate(ctx, m.ID, rest[0], values))
		}))
	cmd.Example = "  morphogen morph simulate watcher review.done verdict=FAIL reason=untested"
	return cmd
}

func (a *app) morphSetCommand() *cobra.Command {
	var unset bool
	cmd := a.working("set ID KEY=VALUE... [everywhere]", "Set a morph's vars, or keys of its state", 2, math.MaxInt,
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error {
			scope := morphs.Here
			if last := len(rest) - 1; last > 0 && rest[last] == string(morphs.Everywhere) {
				scope, rest = morphs.Everywhere, rest[:last]
			}
			if unset {
				return a.unsetVars(r.Catalog, m, scope, rest)
			}
			pairs, err := readPairs(rest)
			if err != nil {
				return err
			}
			return a.setMorph(ctx, r, m, scope, pairs)
		})
	cmd.Long = `A KEY that the morph declares among its vars is set for this project, or everywhere.
Any other is a key of its state. There, numbers, true and false keep their types,
and text in double quotes is always text.`
	cmd.Example = "  morphogen morph set sprint done=3\n  morphogen morph set tracker HOST=jira.example.com everywhere"
	cmd.Flags().BoolVar(&unset, "unset", false, "remove the values of the vars that are named")
	return cmd
}

func (a *app) setMorph(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, scope morphs.Scope, pairs map[string]string) error {
	vars := map[string]string{}
	for _, v := range m.Vars {
		if text, given := pairs[v.Name]; given {
			vars[v.Name] = text
			delete(pairs, v.Name)
		}
	}
	switch {
	case len(pairs) > 0 && scope == morphs.Everywhere:
		return fmt.Errorf("only vars can be set everywhere; the state of %s is each project's own", m.ID)
	case len(pairs) > 0 && !m.IsLive():
		return a.refuse(m.Unusable())
	}
	for name, text := range vars {
		if err := r.Catalog.SetVar(m.ID, scope, name, text); err != nil {
			return err
		}
	}
	if len(pairs) == 0 {
		return a.printStanding(r.Catalog, m.ID)
	}
	return a.printReport(r.SetState(ctx, m.ID, scalars(pairs)))
}

func (a *app) unsetVars(catalog *morphs.Catalog, m *morphs.Morph, scope morphs.Scope, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(m.Vars, func(v morphs.Var) bool { return v.Name == name }) {
			return fmt.Errorf("%s has no var %q", m.ID, name)
		}
		if err := catalog.ClearVar(m.ID, scope, name); err != nil {
			return err
		}
	}
	return a.printStanding(catalog, m.ID)
}

func (a *app) morphWatchCommand() *cobra.Command {
	var duration time.Duration
	cmd := a.working("watch ID", "Keep a morph going for a while, and print what it hears and does", 1, 1, a.ifLive(
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, _ []string) error {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			if duration > 0 {
				defer time.AfterFunc(duration, stop).Stop()
			}
			quiet := true
			err := r.Watch(ctx, m.ID, func(moment morphs.Moment) {
				if quiet = false; !a.json {
					a.stdout.line("%s", view.Flat(moment.String()))
				} else if report(a.stdout, moment) != nil {
					stop()
				}
				if a.stdout.flush() != nil {
					stop()
				}
			})
			if quiet && err == nil {
				a.stderr.line("nothing happened")
			}
			return err
		}))
	cmd.Flags().DurationVar(&duration, "for", 5*time.Second, "how `long` to watch; 0 for until Ctrl-C")
	return cmd
}

func (a *app) morphEventsCommand() *cobra.Command {
	return a.working("events ID", `List a morph's stored events, calls and lookups, for "morphogen show"`, 1, 1,
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, _ []string) error {
			runs, err := r.History(ctx, m.ID)
			if err != nil {
				return err
			}
			return a.printRuns(ctx, runs, false)
		})
}
