package reuse

import (
	"cmp"
	"context"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Shelf keeps answers between runs. One that it lacks is absent.
type Shelf interface {
	CachedAnswer(ctx context.Context, key value.Digest) (value.Value, error)
	CacheAnswer(ctx context.Context, key value.Digest, answer value.Value) error
}

// A Cache shares the answers of models between runs. It serves one run.
type Cache struct {
	Shelf Shelf
	// Model says who would answer a request, or nothing if that must not be cached.
	Model func(*scheduler.Request) value.Value
	// Bypass reports whether a cell is to be asked whatever the shelf holds.
	Bypass func(path string) bool

	mu      sync.Mutex
	pending map[string]map[int]shelved // by path and turn, until the cell settles
	hits    int
	fault   error
}

type shelved struct {
	key    value.Digest
	answer cached
}

type cached struct {
	Output   value.Value    `json:"output,omitzero"`
	Calls    value.Value    `json:"calls,omitzero"`
	Raw      value.Value    `json:"raw,omitzero"`
	Executor string         `json:"executor"`
	Usage    *receipt.Usage `json:"usage,omitzero"`
}

// Wrap puts the cache before a host's model. It learns from the host's Trace
// which answers were accepted, so that must not be replaced afterwards.
func (c *Cache) Wrap(host *scheduler.Host) {
	live, trace := host.Model, host.Trace
	if live == nil {
		return
	}
	c.pending = map[string]map[int]shelved{}
	host.Model = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		return c.answer(ctx, r, live)
	}
	host.Trace = func(e scheduler.Event) {
		if e.Status != "" {
			c.settle(e)
		}
		if trace != nil {
			trace(e)
		}
	}
}

// Result returns how many answers came from the shelf, and its first error.
// A shelf that fails only costs calls.
func (c *Cache) Result() (hits int, fault error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hits, c.fault
}

func (c *Cache) answer(ctx context.Context, r *scheduler.Request, live scheduler.Executor) (answer scheduler.Answer, err error) {
	model := c.Model(r)
	if model.IsZero() {
		return live(ctx, r)
	}
	// All attempts of a turn share a key, so that the one accepted replaces the rest.
	key := value.List(model, question(r.Body).With("feedback", value.Null())).Digest()
	hit := false
	if r.Attempt == 0 && !c.Bypass(r.Path) {
		answer, hit = c.find(ctx, key)
	}
	if !hit {
		answer, err = live(ctx, r)
	}
	if err == nil && answer.Error == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pending[r.Path] == nil {
			c.pending[r.Path] = map[int]shelved{}
		}
		c.pending[r.Path][r.Turn] = shelved{key, cached{answer.Output, answer.Calls, answer.Raw, answer.Executor, answer.Usage}}
	}
	return answer, err
}

func (c *Cache) find(ctx context.Context, key value.Digest) (_ scheduler.Answer, hit bool) {
	v, err := c.Shelf.CachedAnswer(context.WithoutCancel(ctx), key)
	var a cached
	if !v.IsZero() {
		a, err = value.To[cached](v)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fault = cmp.Or(c.fault, err); err != nil || v.IsZero() {
		return scheduler.Answer{}, false
	}
	c.hits++
	return scheduler.Answer{Output: a.Output, Calls: a.Calls, Raw: a.Raw, Executor: a.Executor, Usage: a.Usage}, true
}

// settle shelves a cell's answers if it has committed, and so has accepted them.
func (c *Cache) settle(e scheduler.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	turns := c.pending[e.Path]
	if delete(c.pending, e.Path); e.Status != receipt.StatusCommitted {
		return
	}
	for _, s := range turns {
		v, err := value.From(s.answer)
		if err == nil {
			err = c.Shelf.CacheAnswer(context.Background(), s.key, v) // paid for, even if the run is interrupted
		}
		c.fault = cmp.Or(c.fault, err)
	}
}
