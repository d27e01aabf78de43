package feed

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/morphogen-go/morphogen/cells/address"
)

const (
	defaultEvery   = time.Minute
	minLocalEvery  = 3 * time.Second
	minRemoteEvery = 15 * time.Second
	maxEvery       = time.Hour
	maxBackOff     = 10 * time.Minute
	// minGap is the least time between two readings that were pushed.
	minGap = 250 * time.Millisecond
)

// Interval returns the time between fetches, within what the source's URL allows.
func (s Source) Interval() time.Duration {
	least := minLocalEvery
	if u, err := address.Check(s.URL); err == nil && !address.IsLocal(u.Hostname()) {
		least = minRemoteEvery
	}
	return min(max(cmp.Or(s.Every, defaultEvery), least), maxEvery)
}

// backOff doubles the interval for each failure. It takes off up to a fifth, so
// that those who failed together do not return together.
func backOff(interval time.Duration, failures int) time.Duration {
	if failures == 0 {
		return interval
	}
	wait := min(interval<<min(failures, 10), maxBackOff)
	return max(wait-rand.N(wait/5), interval)
}

// A Follower keeps one source's reading up to date.
type Follower struct {
	refresh, pushed signal
	cancel          context.CancelFunc
	done            chan struct{}
}

// A signal remembers that it was raised, but not how often.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Follow reads a source now, and then on its schedule and whenever it pushes,
// until ctx ends or [Follower.Stop]. It calls changed, one call at a time, with the
// first reading and each that differs from the one before.
func (c *Client) Follow(ctx context.Context, permit Permit, s Source, changed func(Reading)) *Follower {
	ctx, cancel := context.WithCancel(ctx)
	f := &Follower{refresh: make(signal, 1), pushed: make(signal, 1), cancel: cancel, done: make(chan struct{})}
	var last Reading
	report := func(r Reading) {
		if ctx.Err() == nil && !r.Equal(last) {
			last = r
			changed(r)
		}
	}
	go func() {
		defer close(f.done)
		if s.IsSocket() {
			c.listen(ctx, permit, s, f.refresh, report)
		} else {
			c.poll(ctx, permit, s, f, report)
		}
	}()
	return f
}

// Refresh has the source read at once, or a dropped socket opened again. It does not wait for that.
func (f *Follower) Refresh() { f.refresh.raise() }

// Stop returns when the last call of changed has, so changed must not wait for it.
// To stop without waiting, end the context.
func (f *Follower) Stop() {
	f.cancel()
	<-f.done
}

func (c *Client) poll(ctx context.Context, permit Permit, s Source, f *Follower, report func(Reading)) {
	if name, ok := strings.CutPrefix(s.URL, engineScheme); ok && c.engine != nil {
		defer c.engine.Watch(name, f.pushed.raise)()
	}
	var last cached
	failures, pace := 0, rate.NewLimiter(rate.Every(minGap), 1)
	for ctx.Err() == nil {
		reading := c.fetch(ctx, permit, s, &last)
		if failures++; reading.Status != Failed {
			failures = 0
		}
		report(reading)
		select {
		case <-time.After(backOff(s.Interval(), failures)):
		case <-f.refresh:
		case <-f.pushed:
		case <-ctx.Done():
		}
		_ = pace.Wait(ctx) // it fails when ctx ends
	}
}
