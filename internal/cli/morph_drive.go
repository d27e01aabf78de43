package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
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
	a.stderr.line(`"morphogen show %s" explains this`, screen.Run+a.storeFlag)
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
		a.stderr.line(`"morphogen approve %s confirm --choice approve --resume" sends it`, r.Waiting[0].Run+a.storeFlag)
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
