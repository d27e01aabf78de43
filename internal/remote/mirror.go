package remote

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A Mirror copies a cluster's runs into a store, where every command and the
// studio read them as they do local ones. The cluster alone decides anything.
type Mirror struct {
	Cluster
	Local   *store.Store
	Compile func(header *receipt.Receipt) (*organism.Organism, error)
}

// Refresh copies the newest runs, all that wait for a person, and what has
// become of those that were copied before. It goes on past one that it cannot read.
func (m *Mirror) Refresh(ctx context.Context, newest int) error {
	listed, err := m.List(ctx, newest)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnlisted, err)
	}
	var ended, open []string
	for _, run := range listed {
		if run.Ended {
			ended = append(ended, run.ID)
		} else if run.Waits || len(open) < newest {
			open = append(open, run.ID)
		}
	}
	unfinished, err := m.Local.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, run := range unfinished { // of which Pull skips the local ones
		open = append(open, run.ID)
	}
	slices.Sort(open)
	return errors.Join(m.pullAll(ctx, ended), m.pullAll(ctx, slices.Compact(open))) // only the open need a worker
}

func (m *Mirror) pullAll(ctx context.Context, runs []string) error {
	failures := make([]error, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, run := range runs {
		group.Go(func() error {
			err := m.Pull(ctx, run)
			if errors.Is(err, ErrSilent) {
				return err // as it would for each of the rest
			}
			if err != nil && ctx.Err() == nil {
				failures[i] = fmt.Errorf("%s: %w", run, err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(failures...))
}

// Pull brings the copy of a run up to date, or makes one. It leaves alone a run
// that has ended, or that is driven anywhere else.
func (m *Mirror) Pull(ctx context.Context, id string) error {
	run, copied, err := m.find(ctx, id)
	if err != nil || run.ID != "" && copied.Place != m.Place() {
		return err
	}
	status, err := m.Status(ctx, id, copied.Entries)
	if errors.Is(err, ErrNoRun) && run.ID != "" {
		return fmt.Errorf(`%w any more; "morphogen cancel %s %s" ends its copy`, err, id, m.Place())
	} else if err != nil {
		return err
	}
	return m.keep(ctx, id, copied.Entries, status)
}

// find returns a zero run if the store has none of that id.
func (m *Mirror) find(ctx context.Context, id string) (store.Run, store.Remote, error) {
	run, err := m.Local.FindRun(ctx, id)
	if errors.Is(err, store.ErrNoRun) || err == nil && run.ID != id {
		return store.Run{}, store.Remote{}, nil
	} else if err != nil {
		return run, store.Remote{}, err
	}
	copied, err := m.Local.Remote(ctx, id)
	return run, copied, err
}

// keep puts into the store a status whose entries begin at since.
func (m *Mirror) keep(ctx context.Context, id string, since int, status Status) error {
	run, copied, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	if run.ID == "" {
		header := status.Header
		if status.Receipt != nil {
			header = status.Receipt.Header(status.Receipt.Args)
		}
		if header == nil {
			return fmt.Errorf("the copy of the run has left the store: %w", store.ErrNoRun)
		}
		if err := m.fetchFiles(ctx, header.Args); err != nil {
			return err
		}
		run, copied = store.Run{ID: id, Started: status.Started}, store.Remote{Place: m.Place()}
		if err := m.Local.CopyRun(ctx, run, m.Place(), header); err != nil {
			return err
		}
	}
	if copied.Place != m.Place() { // another process has seen it end
		return nil
	}
	if skip := copied.Entries - since; skip >= 0 && skip < len(status.Entries) {
		fresh := status.Entries[skip:]
		if err := errors.Join(m.fetchKept(ctx, fresh), m.Local.CopyEntries(ctx, id, copied, fresh)); err != nil {
			return err
		}
		copied.Entries, run.Outcome = copied.Entries+len(fresh), store.Running
	}
	isCurrent := copied.Entries == since+len(status.Entries)
	if status.Ended || status.Idle && isCurrent && run.Outcome != receipt.Waiting {
		return m.keepReceipt(ctx, id, copied, status)
	}
	return nil
}

func (m *Mirror) keepReceipt(ctx context.Context, id string, copied store.Remote, status Status) (err error) {
	r := status.Receipt
	if r == nil {
		r, err = m.receiptSoFar(ctx, id)
	} else {
		err = m.fetchKept(ctx, r.Effects)
	}
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	o, err := m.Compile(r)
	if err != nil {
		return err
	}
	run := store.Run{ID: id, Outcome: r.Outcome, Elapsed: status.Elapsed}
	if status.Cancelled && r.Outcome == receipt.Waiting {
		run.Outcome = store.Cancelled
	}
	return m.Local.CopyReceipt(ctx, run, copied, o.Manifest, r)
}

func (m *Mirror) receiptSoFar(ctx context.Context, id string) (*receipt.Receipt, error) {
	journal, err := m.Local.Peek(ctx, id)
	if err != nil {
		return nil, err
	}
	o, err := m.Compile(journal.Header)
	if err != nil {
		return nil, err
	}
	entries, err := journal.Begin(ctx, journal.Header)
	if err != nil {
		return nil, err
	}
	return scheduler.Rebuild(o, journal.Header, entries)
}

// promptEnd is how long cancelling may take without a word.
const promptEnd = 2 * time.Second

// End cancels a run, and returns once it has ended. The copy of one that the
// server has deleted ends as it stands. say is told what holds it up.
func (m *Mirror) End(ctx context.Context, id string, say func(trouble string)) error {
	err := m.Cancel(ctx, id)
	if errors.Is(err, ErrNoRun) {
		return m.keep(ctx, id, 0, Status{Ended: true, Cancelled: true})
	} else if err != nil {
		return err
	}
	if err := m.Pull(ctx, id); err != nil {
		return fmt.Errorf("%w; the run has been told to stop, and will once a worker can go on with it", err)
	}
	journal, err := m.Local.Peek(ctx, id)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	o, err := m.Compile(journal.Header)
	if err != nil {
		return err
	}
	defer time.AfterFunc(promptEnd, func() { say("waiting for the run's calls in flight; a write is never abandoned") }).Stop()
	return m.Follow(ctx, id, o, journal.Header, scheduler.Host{Linger: func() bool { return true }}, say)
}

// Tell gives a run what a person says, and returns once its copy shows that.
func (m *Mirror) Tell(ctx context.Context, id string, entry receipt.Effect) error {
	err := m.Settle(ctx, id, entry)
	_ = m.Pull(ctx, id) // which the next command does again
	if errors.Is(err, scheduler.ErrSettled) || errors.Is(err, ErrEnded) {
		return store.ErrDecided
	}
	return err
}

// Begin submits a run, with all that it needs from the store.
func (m *Mirror) Begin(ctx context.Context, s Submission) error {
	if err := m.share(ctx, s.Header); err != nil {
		return err
	}
	if err := m.Submit(ctx, s); errors.Is(err, ErrSilent) {
		return fmt.Errorf(`%w; the run may have begun all the same, so see "morphogen show %s %s" before you submit it again`, err, s.ID, m.Place())
	} else if err != nil {
		return err
	}
	return m.Local.CopyRun(ctx, store.Run{ID: s.ID, Started: time.Now()}, m.Place(), s.Header)
}

// share gives the cluster the stored values and files that a run's manifests and arguments name.
func (m *Mirror) share(ctx context.Context, header *receipt.Receipt) error {
	for _, text := range []value.Value{header.Manifests, header.Args} {
		for ref := range value.Mentions(text.String()) {
			v, err := m.Local.Value(ctx, ref)
			if err == nil && !v.IsZero() {
				err = m.PutValue(ctx, v)
			}
			if err != nil {
				return err
			}
		}
		if err := copyFiles(ctx, m.Local, m.Cluster, text); err != nil {
			return err
		}
	}
	return nil
}

// fetchKept copies the values and files that some effects have left on the cluster.
func (m *Mirror) fetchKept(ctx context.Context, effects []receipt.Effect) error {
	for i := range effects {
		e := &effects[i]
		if err := m.fetchFiles(ctx, e.Output); err != nil {
			return err
		}
		if e.Kind != receipt.KindStore {
			continue
		}
		v, err := m.Value(ctx, e.Request.Get("ref").TextOrEmpty())
		if err == nil && !v.IsZero() {
			err = m.Local.PutValue(ctx, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) fetchFiles(ctx context.Context, v value.Value) error {
	return copyFiles(ctx, m.Cluster, m.Local, v)
}

// fileRef finds the start of what a file port carries, in canonical text.
var fileRef = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{"digest":"(blake3:[0-9a-f]{64})","mediaType":`) })

// copyFiles skips one that is not there, since any JSON may look like a file.
func copyFiles(ctx context.Context, from, to scheduler.Blobs, v value.Value) error {
	for _, match := range fileRef().FindAllStringSubmatch(v.String(), -1) {
		digest, _ := value.ParseDigest(match[1])
		data, err := from.Blob(ctx, digest)
		if err == nil {
			_, err = to.PutBlob(ctx, data)
		}
		if failure, _ := errors.AsType[*organism.Failure](err); err != nil && (failure == nil || failure.Code != organism.InputMissing) {
			return err
		}
	}
	return nil
}
