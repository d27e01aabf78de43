package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A wait is a line of morphogen gates.
type wait struct {
	Run           string       `json:"run"`
	Title         string       `json:"title"`
	Path          string       `json:"path"`
	Kind          receipt.Kind `json:"kind"` // tool for a write whose outcome is unknown
	Request       value.Value  `json:"request"`
	RequestDigest value.Digest `json:"requestDigest"`

	request *scheduler.Request
}

func (a *app) gatesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "gates [RUN]",
		Short:             "List what waits for a person",
		Long:              "List the gates and tool calls that wait for a decision, and the writes whose outcome\nis unknown, each with the command that settles it.",
		Args:              operands(0, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			waits, unread := a.listWaits(cmd.Context(), args)
			if a.json {
				return errors.Join(report(a.stdout, waits), unread)
			}
			if len(waits) == 0 && unread == nil {
				a.stderr.line("nothing waits for a person")
			}
			for _, w := range waits {
				a.stdout.line("%s  %s  %s", w.Run, w.Path, view.Flat(w.Title))
				printQuestion(a.stdout, w.request)
				a.stdout.line("  %s\n", howToSettle(a.inHint(cmd.Context(), w.Run), w.request))
			}
			return unread
		},
	}
}

// listWaits goes on past a run that it cannot read.
func (a *app) listWaits(ctx context.Context, named []string) (waits []wait, unread error) {
	runs, err := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Unfinished(ctx) })
	if len(named) > 0 && err == nil {
		var only store.Run
		only, err = a.findRun(ctx, named[0])
		runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.ID != only.ID })
	}
	if err != nil {
		return nil, err
	}
	a.warnOfCopies(ctx, runs...)
	for _, run := range slices.Backward(runs) {
		s, err := a.snapshotOf(ctx, run.ID)
		if !errors.Is(err, store.ErrFinished) {
			unread = errors.Join(unread, err)
		}
		for _, r := range snapshot.ForPerson(a.store, run.ID, s.Waits) {
			waits = append(waits, wait{run.ID, run.Title, r.String(), r.Kind, r.Body, r.Body.Digest(), r})
		}
	}
	return waits, unread
}

// waitNamed returns the one wait that a name stands for: its id, or its cell's path.
func waitNamed(s snapshot.Snapshot, name string, isDecision bool) (*scheduler.Request, error) {
	var ids []string
	var found *scheduler.Request
	for _, r := range s.Waits {
		if r.Kind.IsDecision() != isDecision && r.String() == name {
			return nil, fmt.Errorf("%s is settled another way: %s", name, howToSettle("RUN", r))
		}
		if r.Kind.IsDecision() == isDecision {
			if ids = append(ids, r.String()); r.String() == name || r.Path == name {
				found = r // a cell has only one request out at a time
			}
		}
	}
	switch {
	case found != nil:
		return found, nil
	case len(ids) == 0:
		return nil, fmt.Errorf("nothing of this kind waits at %q, or anywhere in the run; it may have been settled already", name)
	}
	return nil, fmt.Errorf("nothing waits at %q, which may have been settled already; the run waits at %s", name, some(ids))
}
