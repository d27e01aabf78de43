package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// This file is how a command gets to Temporal. From there on, it finds that
// cluster's runs in the store, and a.mirror to change them with.

const secondBinary = "morphogen-temporal"

// reachTemporal gives --temporal to the commands that have a use for it.
func (a *app) reachTemporal(root *cobra.Command) {
	for _, path := range []string{"run", "worker", "gc", "slot get", "slot set"} {
		a.addTemporalFlags(root, path, nil)
	}
	for _, path := range []string{"resume", "cancel", "runs", "show", "receipt", "verify", "diff", "gates", "approve", "resolve"} {
		a.addTemporalFlags(root, path, a.copyRuns)
	}
	a.addTemporalFlags(root, "serve", func(cmd *cobra.Command, _ []string) error {
		go a.mirror.KeepFresh(cmd.Context(), newestCopied, func(trouble string) { notice("warning: %s", trouble) })
		return nil
	})
}

func (a *app) addTemporalFlags(root *cobra.Command, path string, then func(*cobra.Command, []string) error) {
	cmd, _, _ := root.Find(strings.Fields(path))
	var at remote.Address
	flags := cmd.Flags()
	flags.StringVar(&at.Server, "temporal", "", "the `address` of a Temporal server, as HOST:PORT")
	flags.StringVar(&at.Namespace, "namespace", "", "Temporal's `namespace`, in place of $TEMPORAL_NAMESPACE")
	flags.StringVar(&at.TaskQueue, "task-queue", "", "the task `queue`, in place of $TEMPORAL_TASK_QUEUE or morphogen")
	flags.StringVar(&at.Blobs, "blobs", "", "the `folder` or s3://BUCKET that workers and clients share, in place of $MORPHOGEN_BLOBS")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if at.Server == "" {
			return needsNoTemporal(cmd)
		}
		if err := a.connect(cmd.Context(), at, path != "worker" && path != "gc"); err != nil || then == nil {
			return err
		}
		return then(cmd, args)
	}
}

func needsNoTemporal(cmd *cobra.Command) error {
	if cmd.Name() == "worker" || cmd.Flags().Changed("temporal") {
		return errors.New("give --temporal the address of a server, such as localhost:7233")
	}
	for _, name := range []string{"namespace", "task-queue", "blobs", "detach", "route", "worker-timeout"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for runs on Temporal; add --temporal ADDRESS", name)
		}
	}
	return nil
}

func (a *app) connect(ctx context.Context, at remote.Address, withStore bool) error {
	if a.dial == nil {
		return handOver()
	}
	cluster, err := a.dial(ctx, at)
	if err != nil {
		return err
	}
	a.cleanups = append(a.cleanups, cluster.Close)
	if a.mirror = (&remote.Mirror{Cluster: cluster, Compile: replay.Organism}); withStore {
		a.mirror.Local, err = a.openStore()
	}
	return err
}

// handOver gives the whole command line to the second binary, which is beside this one or on the PATH.
func handOver() error {
	self, _ := os.Executable() // without it, there is still the PATH
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), secondBinary))
	if err != nil || self == "" {
		if path, err = exec.LookPath(secondBinary); err != nil {
			return fmt.Errorf(`--temporal needs the program %s, beside this one or on the PATH; in a clone, "go install ./cmd/..." installs both`, secondBinary)
		}
	}
	return become(path)
}

// newestCopied is how many runs a command looks at when it is given no id.
const newestCopied = 50

// copyRuns brings up to date the runs that a command may be about.
func (a *app) copyRuns(cmd *cobra.Command, args []string) error {
	ctx, newest := cmd.Context(), newestCopied
	if limit, err := cmd.Flags().GetInt("limit"); err == nil {
		if newest = limit; limit <= 0 {
			newest = 1 << 30
		}
	}
	if name := cmd.Name(); name == "approve" || name == "resolve" || name == "show" {
		args = args[:min(len(args), 1)] // and then a path
	}
	named := 0
	for _, name := range args {
		if !store.IsRunID(name) {
			continue
		}
		switch err := a.mirror.Pull(ctx, name); {
		case err == nil, errors.Is(err, remote.ErrNoRun) && cmd.Name() == "cancel":
			named++
		case errors.Is(err, remote.ErrNoRun), a.hasCopy(ctx, name):
			a.stderr.line("warning: %s: %v", name, err)
			named++
		default:
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if named == 0 || named < len(args) {
		if err := a.mirror.Refresh(ctx, newest); errors.Is(err, remote.ErrUnlisted) {
			return err
		} else if err != nil {
			a.stderr.line("warning: some runs are missing, or shown as they were last seen: %v", err)
		}
	}
	return nil
}

func (a *app) hasCopy(ctx context.Context, run string) bool {
	copied, _ := a.store.Remote(ctx, run) // a store that fails will fail the command
	return copied.Place != ""
}

// mirrorOf returns nil for a run that is not on Temporal, and an error for one
// that is on a cluster which the command was not given.
func (a *app) mirrorOf(ctx context.Context, run string) (*remote.Mirror, error) {
	copied, err := a.store.Remote(ctx, run)
	switch {
	case err != nil || copied.Place == "":
		return nil, err
	case a.mirror == nil || !remote.SamePlace(a.mirror.Place(), copied.Place):
		return nil, &store.RemoteError{Place: copied.Place}
	}
	return a.mirror, nil
}

// inHint returns what a command in a hint needs to find a run.
func (a *app) inHint(ctx context.Context, run string) string {
	copied, _ := a.store.Remote(context.WithoutCancel(ctx), run) // the command will say what it lacks
	return strings.TrimSpace(run+" "+view.Flat(copied.Place)) + a.storeFlag
}

// warnOfCopies says so if any of some runs may have gone on since it was copied.
func (a *app) warnOfCopies(ctx context.Context, runs ...store.Run) {
	for _, run := range runs {
		if run.Outcome != store.Running && run.Outcome != receipt.Waiting {
			continue
		}
		if _, err := a.mirrorOf(ctx, run.ID); err != nil {
			a.stderr.line("warning: %s is shown as it was last seen: %v", run.ID, view.Flat(err.Error()))
			return
		}
	}
}
