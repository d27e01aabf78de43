package chat

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	maxTries    = 4
	firstPause  = 500 * time.Millisecond // doubles with each try
	longestWait = 2 * time.Minute
)

// A backoff is shared by all the calls of a client, since a provider's limits are too.
type backoff struct {
	mu        sync.Mutex
	notBefore time.Time
}

// retry sends until a response comes, or an error that a wait will not mend.
func (b *backoff) retry(ctx context.Context, send func() (*http.Response, error)) (*http.Response, error) {
	var pause time.Duration
	for try := 1; ; try++ {
		if err := b.wait(ctx, pause); err != nil {
			return nil, err
		}
		response, err := send()
		if err == nil {
			return response, nil
		}
		pause = firstPause << (try - 1)
		pause -= rand.N(pause / 4)
		if status, ok := errors.AsType[*statusError](err); ok {
			if !status.mayPass() || status.header.Get("X-Should-Retry") == "false" {
				return nil, err
			}
			switch asked, ok := askedWait(status.header); {
			case asked > longestWait:
				return nil, Rejectf("%v; it asks for a wait of %v, and the longest that is honoured is %v", err, asked.Round(time.Second), longestWait)
			case ok:
				b.holdFor(asked)
				pause = 0
			}
		}
		if try == maxTries {
			return nil, fmt.Errorf("%w (tried %d times)", err, try)
		}
	}
}

// wait pauses, and then for as long as any call has been told to.
func (b *backoff) wait(ctx context.Context, pause time.Duration) error {
	for pause = max(pause, b.held()); pause > 0; pause = b.held() {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (b *backoff) held() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Until(b.notBefore)
}

func (b *backoff) holdFor(wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if until := time.Now().Add(wait); until.After(b.notBefore) {
		b.notBefore = until
	}
}

func askedWait(header http.Header) (time.Duration, bool) {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date), time.Now().Before(date)
	}
	return parseWait(header.Get("Retry-After"), time.Second)
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	const noOverflow = 1 << 62
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 {
		return time.Duration(min(n*float64(unit), noOverflow)), true
	}
	return 0, false
}
