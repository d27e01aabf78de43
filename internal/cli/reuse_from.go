package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// openRecording verifies the run of --from. If that is in the store, it makes
// the flag name its id, which means the same when a run is resumed.
func (a *app) openRecording(ctx context.Context, f *reuseFlags) (_ *reuse.Recording, id string, err error) {
	var r *receipt.Receipt
	name := f.from
	if name == "-" || isFile(name) {
		if r, err = a.findReceipt(ctx, name); err != nil {
			return nil, "", err
		}
		name = r.Digest.String()
	}
	run, _ := readStore(a, func(s *store.Store) (store.Run, error) { return s.FindRun(ctx, name) }) // it need not be there
	if run.Outcome == receipt.Waiting || run.Outcome == store.Running {
		if run, err = a.findRun(ctx, name); err != nil { // which refuses twins, since this one is to be retired
			return nil, "", err
		}
		s, err := a.snapshotOf(ctx, run.ID) // with what has been resolved since it stopped
		if err != nil {
			return nil, "", err
		}
		r = s.Receipt
	} else if r == nil {
		if r, err = a.findReceipt(ctx, name); err != nil {
			return nil, "", err
		}
	}
	f.from = cmp.Or(run.ID, f.from)
	from, err := reuse.Open(r, cells.Builtins())
	return from, run.ID, err
}

// retireParent ends the run of --from, if it could still go on.
func (r *reusing) retireParent(ctx context.Context) error {
	if r.parentID == "" {
		return nil
	}
	journal, err := r.app.store.Adopt(ctx, r.parentID)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--from %s: %w", r.parentID, err)
	}
	defer journal.Close()
	s, err := r.app.snapshotOf(ctx, r.parentID)
	if err != nil {
		return err
	}
	if s.Receipt.Digest != r.from.Digest {
		return fmt.Errorf("--from %s: the run has just gone on; try again", r.parentID)
	}
	if err = journal.Retire(ctx, s.Organism.Manifest, s.Receipt); err == nil {
		r.app.stderr.line("the run %s had not ended; this one takes its place", r.parentID)
	}
	return err
}

// ancestorsOf opens the runs that a stored one was redone from, as far as gc has
// left them. Only their writes matter.
func (a *app) ancestorsOf(ctx context.Context, id string, j *job) (ancestors []*reuse.Recording, err error) {
	for seen := map[string]bool{"": true}; !seen[id] && len(j.host.Tools) > 0; {
		run, err := a.store.FindRun(ctx, id)
		if errors.Is(err, store.ErrNoRun) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(seen) > 1 {
			r, err := a.findReceipt(ctx, id)
			if err != nil {
				return nil, err
			}
			ancestor, err := reuse.Open(r, cells.Builtins())
			if err != nil {
				return nil, fmt.Errorf("the run %s: %w", id, err)
			}
			ancestors = append(ancestors, ancestor)
		}
		seen[id], id = true, run.Parent
	}
	return ancestors, nil
}
