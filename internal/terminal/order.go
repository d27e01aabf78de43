package terminal

import (
	"context"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/scheduler"
)

// AskInOrder has the decisions that become ready together reach a person in
// declared order. Each goes out on a goroutine of its own, so they would race.
func AskInOrder(host *scheduler.Host) {
	hold, gate, l := host.Hold, host.Gate, new(gateLine)
	host.Hold = func(r *scheduler.Request) bool { // the driver asks this in declared order
		if hold != nil && hold(r) {
			return true
		}
		l.join(r)
		return false
	}
	host.Gate = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if !l.awaitTurn(ctx, r) || gate == nil {
			return scheduler.Answer{}, scheduler.ErrWaiting
		}
		return gate(ctx, r)
	}
	Hook(host, scheduler.Host{Waiting: l.leave, Answered: func(r *scheduler.Request, _ scheduler.Answer) { l.leave(r) }})
}

// A gateLine holds the decisions that have gone out, until each is answered or left waiting.
type gateLine struct {
	mu    sync.Mutex
	turns []turn
}

type turn struct {
	request *scheduler.Request
	come    chan struct{} // closed once it is the first
}

func (l *gateLine) indexOf(r *scheduler.Request) int {
	return slices.IndexFunc(l.turns, func(t turn) bool { return t.request == r })
}

func (l *gateLine) join(r *scheduler.Request) {
	if !r.Kind.IsDecision() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.turns = append(l.turns, turn{r, make(chan struct{})}); len(l.turns) == 1 {
		close(l.turns[0].come)
	}
}

func (l *gateLine) leave(r *scheduler.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := l.indexOf(r); i >= 0 {
		if l.turns = slices.Delete(l.turns, i, i+1); i == 0 && len(l.turns) > 0 {
			close(l.turns[0].come)
		}
	}
}

// awaitTurn reports whether a request's turn came before ctx ended.
func (l *gateLine) awaitTurn(ctx context.Context, r *scheduler.Request) bool {
	l.mu.Lock()
	i := l.indexOf(r)
	if i < 0 {
		l.mu.Unlock()
		return true
	}
	come := l.turns[i].come
	l.mu.Unlock()
	select {
	case <-come:
		return true
	case <-ctx.Done():
		return false
	}
}
