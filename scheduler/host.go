package scheduler

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// DefaultConcurrency is how many effects go out at once unless a host says otherwise.
const DefaultConcurrency = 16

// An Executor answers requests, many at once. It must return soon after its
// context ends. An error is an answer too, and is recorded; an
// [*organism.Failure] keeps its code.
type Executor func(context.Context, *Request) (Answer, error)

// ErrWaiting is what an executor of gates returns when nobody has decided yet.
var ErrWaiting = errors.New("waiting for a person")

// Host is the world of a live run. Any part of it may be left out.
type Host struct {
	Model Executor            // answers agents and classifiers, and never a gate
	Gate  Executor            // answers gates and confirms tool calls; without it, they wait
	Tools map[string]Executor // by name; the output is an object by port

	Store Store           // without one, nothing outlives the run
	Find  organism.Finder // for what a spawned manifest embeds, after the store

	// Answered is told of each new answer as it is recorded, before the run goes on from it.
	Answered func(*Request, Answer)

	// Journal, if there is one, lets the run be resumed, and brings it decisions.
	Journal Journal
	// Recalled is told of each answer that comes from the journal.
	Recalled func(*Request, Answer)
	// Waiting is told of each request that is left without an answer for now.
	Waiting func(*Request)
	// Hold reports whether a request is to be left waiting, for a later process to send.
	// It is asked in declared order, on the goroutine that called Run.
	Hold func(*Request) bool
	// Linger reports whether a run that has only decisions left to wait for
	// should stay for them. Without it, the run ends as waiting.
	Linger func() bool

	// Budgets, like a manifest's, replace those of the root that they name.
	Budgets value.Value
	// Prices, by the executor's name, are needed for a budget of money.
	Prices receipt.Prices
	// Quote says who would answer a model's request. Without it, that is an
	// executor with no name.
	Quote func(*Request) Quote

	Stream      func(path, text string) // a model's text as it comes, from any goroutine
	Concurrency int                     // at 1, effects go out in declared order
	RunID       string                  // for idempotency keys; made up if empty
	Trace       func(Event)             // called on the goroutine that called Run
}

// Quote is what a budget needs to know of an executor before a call.
type Quote struct {
	Executor string
	// MaxOutputTokens is what a call may use if its cell sets no limit.
	// It is DefaultMaxOutputTokens if zero.
	MaxOutputTokens int64
}

// DefaultMaxOutputTokens is what a budget sets aside for an answer whose length nothing limits.
const DefaultMaxOutputTokens = 8192

// Store keeps what outlives a run. Its methods may be called at once. Where
// a value, slot or manifest is not there, they return an absent value and no error.
type Store interface {
	Blobs
	Value(ctx context.Context, ref string) (value.Value, error)
	PutValue(ctx context.Context, v value.Value) error
	Slot(ctx context.Context, name, key string) (value.Value, error)
	SetSlot(ctx context.Context, name, key string, v value.Value) error
	Manifest(ctx context.Context, ref string) (value.Value, error)
	PutManifest(ctx context.Context, m *organism.Manifest) error
}

// InStore returns a Finder over the manifests of a store.
func InStore(ctx context.Context, store Store) organism.Finder {
	return func(ref, _ string) (*organism.Bundle, error) {
		manifest, err := store.Manifest(ctx, ref)
		if manifest.IsZero() {
			return nil, err
		}
		return organism.BundleOf(ref, manifest), nil
	}
}

// A world performs the effects of one run.
type world struct {
	Host
	root     *organism.Organism
	spawning sync.Mutex // a Finder need not be safe for concurrent use
}

// perform gets one answer, within the cell's time limit. Its only error is
// [ErrWaiting].
func (w *world) perform(ctx context.Context, r *Request) (answer Answer, waiting error) {
	limited := ctx
	if r.Cell.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.Cell.Timeout)
		defer cancel()
	}
	executor, code := w.executorOf(r)
	defer func() {
		if cause := recover(); cause != nil { // or the run would lose every answer so far
			answer = Answer{Error: organism.Failf(code, "the executor panicked: %v", cause)}
		}
	}()
	answer, err := executor(limited, r)
	switch answer.Status, answer.Sent = "", false; {
	case err == nil:
	case r.Kind.IsDecision() && errors.Is(err, ErrWaiting):
		return Answer{}, ErrWaiting
	case limited.Err() != nil && ctx.Err() == nil:
		answer.Error = organism.Failf(organism.BudgetExhausted,
			"no answer came in %d ms; raise the cell's budget.maxEffectMs", r.Cell.Timeout.Milliseconds())
		if r.Writes() {
			answer.Error.Message += "; the write may be partly done"
		}
	default:
		answer.Error = asFailure(err, code)
	}
	return answer, nil
}

// executorOf also returns the code of its errors.
func (w *world) executorOf(r *Request) (Executor, organism.Code) {
	var executor Executor
	code := organism.EffectFailed
	switch r.Kind {
	case receipt.KindModel:
		executor = w.Model
	case receipt.KindGate, receipt.KindConfirm:
		executor = w.Gate
	case receipt.KindTool:
		executor, code = w.Tools[r.Tool.Name], organism.ToolFailed
	default:
		executor, code = w.useStore, organism.IOFailed
	}
	if executor == nil {
		executor = unbound
	}
	return executor, code
}

func unbound(_ context.Context, r *Request) (Answer, error) {
	switch r.Kind {
	case receipt.KindGate, receipt.KindConfirm:
		return Answer{}, ErrWaiting
	case receipt.KindTool:
		return Answer{}, organism.Failf(organism.EffectUnbound, "the host does not provide the tool %s", r.Tool.Name)
	}
	return Answer{}, organism.Failf(organism.EffectUnbound, "nothing answers model calls; give the run a model, an executor or scripted responses")
}

func (w *world) useStore(ctx context.Context, r *Request) (answer Answer, err error) {
	switch r.Kind {
	case receipt.KindStore:
		err = w.Store.PutValue(ctx, r.Data)
	case receipt.KindLoad:
		answer.Output, err = w.Store.Value(ctx, r.ref())
	case receipt.KindHas:
		answer.Output, err = w.Store.Value(ctx, r.ref())
		answer.Output = value.Bool(!answer.Output.IsZero())
	case receipt.KindSlotRead:
		answer.Output, err = w.readSlot(ctx, r)
	case receipt.KindSlotWrite:
		err = w.writeSlot(ctx, r)
	case receipt.KindSpawn:
		answer.Output, err = w.admit(ctx, r)
	default:
		err = fmt.Errorf("unknown effect %q", r.Kind)
	}
	return answer, err
}

// admit checks and keeps a spawned manifest, and returns those that it embeds.
func (w *world) admit(ctx context.Context, r *Request) (value.Value, error) {
	w.spawning.Lock()
	defer w.spawning.Unlock()
	child, found, refusal := w.root.Spawn(r.Data, r.Cell.Allow, organism.FirstOf(InStore(ctx, w.Store), w.Find))
	if refusal != nil {
		return value.Value{}, refusal
	}
	return found, w.Store.PutManifest(ctx, child.Manifest)
}
