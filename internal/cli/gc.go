package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/store"
)

const keepHelp = "give --keep a number of runs, such as 100, or an age, such as 30d or 12h"

func (a *app) gcCommand() *cobra.Command {
	var keep string
	var dryRun, killed bool
	cmd := &cobra.Command{
		Use:   "gc {--keep N|DURATION | --temporal ADDRESS}",
		Short: "Remove old runs, and what only they needed",
		Long: `Remove old runs and what only they needed, and give the space back. A run that
is running, waits or can be resumed stays, and so do all slots.

With --temporal, remove from the blob store what no workflow that the server still
has can need. One gc sets such blobs aside, and another removes them an hour later.`,
		Example: "  morphogen gc --keep 30d --dry-run",
		Args:    operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.mirror != nil {
				return a.collectBlobs(cmd, dryRun)
			}
			kept, err := parseKeep(keep)
			if err != nil {
				return err
			}
			garbage, err := readStore(a, func(s *store.Store) (store.Garbage, error) {
				if killed {
					if err := a.cancelKilled(cmd.Context(), kept); err != nil {
						return store.Garbage{}, err
					}
				}
				return s.Collect(cmd.Context(), kept, dryRun)
			})
			if err != nil {
				return err
			}
			return a.printGarbage(garbage, dryRun)
		},
	}
	cmd.Flags().StringVar(&keep, "keep", "", "keep the newest `N` runs, or those begun within a duration such as 30d")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would go, and remove nothing")
	cmd.Flags().BoolVar(&killed, "killed", false, "also remove the old runs that were killed, and could be resumed")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "killed")
	return cmd
}

func (a *app) collectBlobs(cmd *cobra.Command, dryRun bool) error {
	if cmd.Flags().Changed("keep") || cmd.Flags().Changed("killed") {
		return errors.New("--keep and --killed are for the local store; on Temporal, the namespace's retention says which runs are kept")
	}
	g, err := a.mirror.Collect(cmd.Context(), dryRun)
	if err != nil {
		return err
	} else if a.json {
		return report(a.stdout, g)
	}
	removed, setAside := "removed", "set aside"
	if dryRun {
		removed, setAside = "would remove", "would set aside"
	}
	a.stdout.line("%s %s: %s", removed, view.Count(g.Removed.Blobs, "blob"), humanize.IBytes(uint64(g.Removed.Bytes)))
	if g.SetAside.Blobs > 0 {
		a.stdout.line("%s %s, for another gc to remove in an hour: %s", setAside, view.Count(g.SetAside.Blobs, "blob"), humanize.IBytes(uint64(g.SetAside.Bytes)))
	}
	return nil
}

// cancelKilled ends the killed runs that are too old to keep, and goes on past one that it cannot end.
func (a *app) cancelKilled(ctx context.Context, kept store.Keep) error {
	garbage, err := a.store.Collect(ctx, kept, true)
	for _, id := range garbage.Killed {
		if err := a.cancel(ctx, id); err != nil {
			a.stderr.line("warning: the run %s stays: %v", id, err)
		}
	}
	return err
}

func parseKeep(text string) (store.Keep, error) {
	if text == "" {
		return store.Keep{}, errors.New("gc must be told what to keep; " + keepHelp)
	}
	if runs, err := strconv.Atoi(text); err == nil && runs >= 0 {
		return store.Keep{Newest: runs}, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil {
		return store.Keep{Within: time.Duration(days) * 24 * time.Hour}, nil
	}
	age, err := time.ParseDuration(text)
	if err != nil || age < 0 {
		return store.Keep{}, fmt.Errorf("cannot keep %q; %s", text, keepHelp)
	}
	return store.Keep{Within: age}, nil
}

func (a *app) printGarbage(g store.Garbage, dryRun bool) error {
	if g.Postponed > 0 {
		a.stderr.line("a run is under way, so a later gc must remove %s", view.Count(g.Postponed, "stored item"))
	}
	if len(g.Killed) > 0 {
		a.stderr.line("kept %s that can be resumed, unless you give --killed: %s", view.Count(len(g.Killed), "killed run"), some(g.Killed))
	}
	if a.json {
		return report(a.stdout, g)
	}
	verb := "removed"
	if dryRun {
		verb = "would remove"
	}
	if g.Reports > 0 {
		a.stdout.line("%s the store's copy of %s", verb, view.Count(g.Reports, "report"))
	}
	a.stdout.line("%s %s, %s, %s, %s, %s and %s: %s", verb, view.Count(g.Runs, "run"), view.Count(g.Receipts, "receipt"), view.Count(g.Manifests, "manifest"),
		view.Count(g.Values, "value"), view.Count(g.Files, "file"), view.Count(g.Cached, "cached answer"), humanize.IBytes(uint64(g.Bytes)))
	return nil
}
