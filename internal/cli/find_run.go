package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

const runHelp = `A RUN is a receipt file, a run's id, a unique prefix of an id or a digest, or "last".`

// findReceipt reads the receipt of a RUN.
func (a *app) findReceipt(ctx context.Context, name string) (*receipt.Receipt, error) {
	if name == "-" {
		text, err := readStdin(receipt.MaxSize)
		if err != nil {
			return nil, err
		}
		return receipt.Parse("stdin", text)
	}
	if isFile(name) {
		r, err := receipt.Read(name)
		if _, isManifest := organism.IsManifestName(name); err != nil && isManifest && !isMissing(name) {
			err = fmt.Errorf(`%s: this is not a receipt but a manifest; name a run of it, such as "last"`, name)
		}
		return r, err
	}
	run, err := a.storedRun(ctx, name)
	if err != nil {
		return nil, err
	}
	if a.warnOfCopies(ctx, run); run.Outcome == store.Running {
		s, err := a.snapshotOf(ctx, run.ID)
		return s.Receipt, err
	}
	return a.store.Receipt(ctx, run.Digest)
}

func (a *app) storedRun(ctx context.Context, name string) (store.Run, error) {
	run, err := readStore(a, func(s *store.Store) (store.Run, error) { return s.FindRun(ctx, name) })
	if run.ID == "" && (err == nil || errors.Is(err, store.ErrNoRun)) {
		err = fmt.Errorf(`%s: there is no such file, and no such run in %s; see "morphogen runs"`, name, a.dir)
	}
	return run, err
}

// findRun returns the one run that a RUN stands for, to act on it. Equal runs
// have equal receipts, so a receipt or its digest does not always name one.
func (a *app) findRun(ctx context.Context, name string) (store.Run, error) {
	key := name
	if isFile(name) {
		r, err := receipt.Read(name)
		if err != nil {
			return store.Run{}, err
		}
		key = r.Digest.String()
	}
	run, err := a.storedRun(ctx, key)
	if err != nil || key == "last" || strings.HasPrefix(run.ID, key) {
		return run, err
	}
	unfinished, err := a.store.Unfinished(ctx)
	var twins []string
	for _, other := range unfinished {
		if other.Digest == run.Digest {
			twins = append(twins, other.ID)
		}
	}
	if len(twins) > 1 {
		err = fmt.Errorf("%s is the receipt of several runs; name one of %s", name, some(twins))
	}
	return run, err
}

// isFile reports whether a name is meant as a file, even one that is missing.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return strings.ContainsAny(name, `./\`) || err == nil && !info.IsDir() || err != nil && errors.Is(err, fs.ErrPermission)
}

func (a *app) completeRuns(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	runs, _ := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Runs(cmd.Context(), 20) })
	var names []cobra.Completion
	if len(runs) > 0 {
		names = append(names, "last")
	}
	for _, run := range runs {
		names = append(names, cobra.CompletionWithDesc(run.ID, view.Flat(run.Title+", "+string(run.Outcome))))
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) snapshotOf(ctx context.Context, id string) (snapshot.Snapshot, error) {
	return snapshot.Take(ctx, a.store, id)
}

// receiptOf is for a run of the open store, whether or not it has ended.
func (a *app) receiptOf(ctx context.Context, id string) (*receipt.Receipt, error) {
	return snapshot.Receipt(ctx, a.store, id)
}
