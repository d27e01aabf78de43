package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Runs and slots are locked through files, because the system frees those when
// their owner dies, however it dies.

// ErrOwned is the error for a run that another process is driving.
var ErrOwned = errors.New("another process is driving this run")

const (
	locksFolder = "locks"
	lockRetry   = 2 * time.Millisecond
)

func (s *Store) lockFolder() string { return filepath.Join(s.dir, locksFolder) }

// lockName hashes the name, which may have come from a store that is not ours.
func lockName(kind, name string) string {
	return kind + "-" + value.Sum([]byte(name)).String()[len(digestScheme):][:32]
}

func (s *Store) lockFor(kind, name string) (*flock.Flock, error) {
	return flock.New(filepath.Join(s.lockFolder(), lockName(kind, name)), flock.SetPermissions(0o600)), os.MkdirAll(s.lockFolder(), 0o700)
}

// own takes a run's lock. It tries for a moment, since IsOwned holds it for one.
func (s *Store) own(ctx context.Context, id string) (*flock.Flock, error) {
	lock, err := s.lockFor("run", id)
	if err != nil {
		return nil, err
	}
	moment, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if _, err = lock.TryLockContext(moment, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		err = ErrOwned
	}
	return lock, err
}

// IsOwned reports whether a run is being driven, by some process or elsewhere.
func (s *Store) IsOwned(id string) bool {
	if s.IsOwnedHere(id) {
		return true
	}
	remote, _ := s.Remote(context.Background(), id) // a store that fails knows of no owner
	return remote.Place != ""
}

// IsOwnedHere reports whether some process is driving a run. Only then may an
// intent in its journal be a write in flight, and not one in doubt.
func (s *Store) IsOwnedHere(id string) bool { return s.isLocked("run", id) }

// IsLocked reports whether some process has the lock that [Store.Lock] takes.
func (s *Store) IsLocked(name string) bool { return s.isLocked("named", name) }

func (s *Store) isLocked(kind, name string) bool {
	lock, err := s.lockFor(kind, name)
	if err != nil {
		return false
	}
	if _, err := os.Stat(lock.Path()); err != nil {
		return false
	}
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Lock waits until no other caller, in any process, has the lock of that name.
// It tries again at each retry.
func (s *Store) Lock(ctx context.Context, name string, retry time.Duration) (unlock func(), err error) {
	lock, err := s.lockFor("named", name)
	if err == nil {
		_, err = lock.TryLockContext(ctx, retry)
	}
	return func() { _ = lock.Close() }, err // which frees it even if it reports an error
}

// TryLock is [Store.Lock] without the wait. It returns nil if it did not get the lock.
func (s *Store) TryLock(name string) (unlock func()) {
	lock, err := s.lockFor("named", name)
	if err != nil {
		return nil
	}
	if locked, _ := lock.TryLock(); !locked {
		return nil
	}
	return func() { _ = lock.Close() }
}

// LockSlots implements [scheduler.Journal]. The names must be in order.
func (j *Journal) LockSlots(ctx context.Context, names []string) error {
	select {
	case j.locking <- struct{}{}:
		defer func() { <-j.locking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, name := range names[len(j.slotLocks):] {
		lock, err := j.store.lockFor("slot", name)
		if err == nil {
			_, err = lock.TryLockContext(ctx, lockRetry)
		}
		if err != nil {
			return err
		}
		j.slotLocks = append(j.slotLocks, lock)
	}
	return nil
}

// UnlockSlots implements [scheduler.Journal].
func (j *Journal) UnlockSlots() {
	j.locking <- struct{}{}
	defer func() { <-j.locking }()
	for _, lock := range j.slotLocks {
		_ = lock.Close() // which frees it even if it reports an error
	}
	j.slotLocks = nil
}
