package studio

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// Wait is a request that only a person can settle: a gate, the confirmation of
// a tool's call, or a write whose outcome is unknown.
type Wait struct {
	Run     store.Run
	Request *scheduler.Request
}

// A waitCache spares a replay of each unfinished run at each change of any.
type waitCache struct {
	mu    sync.Mutex
	byRun map[string]replayed
}

type replayed struct {
	revision int64
	requests []*scheduler.Request
}

// Waits lists what one run waits for.
func (s *Server) Waits(ctx context.Context, run string) ([]Wait, error) {
	return s.waitsWhere(ctx, func(r store.Run) bool { return r.ID == run })
}

func (s *Server) allWaits(ctx context.Context) ([]Wait, error) {
	return s.waitsWhere(ctx, func(store.Run) bool { return true })
}

// waitsWhere lists the oldest run first, and goes on past one that it cannot read.
func (s *Server) waitsWhere(ctx context.Context, wanted func(store.Run) bool) (waits []Wait, unread error) {
	runs, err := s.Store.Unfinished(ctx)
	if err != nil {
		return nil, err
	}
	revisions, err := s.Store.Revisions(ctx)
	if err != nil {
		return nil, err
	}
	s.waits.keepOnly(revisions)
	for _, run := range slices.Backward(runs) {
		if !wanted(run) || s.pipelineAtWork(run.ID) != nil {
			continue
		}
		requests, err := s.waits.of(ctx, s.Reader, run.ID, revisions[run.ID])
		if !errors.Is(err, store.ErrFinished) {
			unread = errors.Join(unread, err)
		}
		for _, r := range snapshot.ForPerson(s.Store, run.ID, requests) {
			waits = append(waits, Wait{run, r})
		}
	}
	return waits, unread
}

func (c *waitCache) keepOnly(revisions map[string]int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.byRun, func(id string, r replayed) bool { return r.revision < revisions[id] || revisions[id] == 0 })
}

func (c *waitCache) of(ctx context.Context, reader Reader, run string, revision int64) ([]*scheduler.Request, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.byRun[run]; ok && known.revision >= revision {
		return known.requests, nil
	}
	requests, err := reader.Waits(ctx, run)
	if err == nil {
		c.byRun[run] = replayed{revision, requests}
	}
	return requests, err
}
