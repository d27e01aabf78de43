package morphs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Config is what a runtime draws on.
type Config struct {
	Catalog *Catalog
	Store   *store.Store
	Feeds   *feed.Client
	Secrets *secret.Keeper
	// Bus, if there is one, brings triggers the app's events, and is told of the
	// morphs' own: pulse.*, timer.done, idle, clock, cell.held and notices.
	Bus *bus.Bus
}

// Runtime delivers events to morphs. All that it knows of them is in the store,
// so several processes may each have one. It is safe for concurrent use.
type Runtime struct {
	Config
	life    context.Context // of work in the background
	end     context.CancelFunc
	busy    sync.WaitGroup
	wake    chan struct{} // has a token when the host has something to look at
	running atomic.Bool
	// firing holds a token while a trigger has its turn.
	firing chan struct{}

	mu            sync.Mutex
	sessions      map[string]*session
	subscribers   map[*func(Update)]bool
	queued        map[string]bool         // the triggers that wait for their turn
	confirmations map[string]Confirmation // by run
}

// NewRuntime returns a runtime that acts only when it is asked to, until [Runtime.Run].
func NewRuntime(config Config) *Runtime {
	r := &Runtime{
		Config: config, wake: make(chan struct{}, 1), firing: make(chan struct{}, 1), sessions: map[string]*session{},
		subscribers: map[*func(Update)]bool{}, queued: map[string]bool{}, confirmations: map[string]Confirmation{},
	}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// Close ends what goes on in the background, and waits for a call that is in
// flight. Any [Runtime.Run] must have returned.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.busy.Wait()
}

// background does work that nobody waits for. A failure becomes a notice.
func (r *Runtime) background(m *Morph, work func(context.Context) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() == nil {
		r.busy.Go(func() { r.complain(r.life, m, work(r.life)) })
	}
}

func (r *Runtime) complain(ctx context.Context, m *Morph, err error) {
	if err != nil && ctx.Err() == nil {
		r.publish(Update{Morph: m, Effects: []viewtree.Effect{{Notice: &viewtree.Notice{Text: err.Error(), Tone: "error"}}}})
	}
}

// Update says that the screen is to be drawn again, and what else the app is to do.
type Update struct {
	// Morph is nil if the catalog has changed.
	Morph *Morph
	// Effects come of what nobody pressed just now: a trigger, the end of a call, or
	// an agent. None of them sends a prompt or starts a run.
	Effects []viewtree.Effect
	Tab     string // the id of the tab in which their cause was, if any
}

// Subscribe calls hear, from any goroutine, after each change. It must not block.
func (r *Runtime) Subscribe(hear func(Update)) (cancel func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers[&hear] = true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.subscribers, &hear)
	}
}

func (r *Runtime) publish(u Update) {
	r.mu.Lock()
	subscribers := slices.Collect(maps.Keys(r.subscribers))
	r.mu.Unlock()
	for _, hear := range subscribers {
		(*hear)(u)
	}
	for _, effect := range u.Effects {
		if effect.Notice != nil {
			r.Bus.Publish(bus.Event{Kind: bus.Notice, Morph: u.Morph.ID, TabID: u.Tab, Facts: bus.Facts{Text: effect.Notice.Text}})
		}
	}
}

// Screen is what a morph shows at one moment. It is not to be changed.
type Screen struct {
	Morph *Morph         `json:"-"`
	Tree  *viewtree.Tree `json:"tree"`
	// Digest is that of the tree, to tell whether it has changed.
	Digest value.Digest `json:"digest"`
	// Run is the morph's last stored event, which explains the tree.
	Run    string        `json:"run,omitzero"`
	Helper *HelperStatus `json:"helper,omitzero"`

	sources []viewtree.Source
	wakeAt  int64
}

// View returns what a morph shows, and fetches nothing. For one that is not live
// that is a preview, of which nothing is stored.
func (r *Runtime) View(ctx context.Context, id string) (*Screen, error) {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return nil, err
	}
	return r.view(ctx, m)
}

func (r *Runtime) view(ctx context.Context, m *Morph) (*Screen, error) {
	shown, err := r.session(m).current(ctx, m)
	if err != nil {
		return nil, err
	}
	screen := *shown
	screen.Morph = m
	screen.Helper, err = r.helperStatus(ctx, m)
	return &screen, err
}

// Screens returns those of all live morphs. One that cannot be shown is left out,
// and has its part in the error.
func (r *Runtime) Screens(ctx context.Context) (screens []*Screen, failed error) {
	listing, err := r.Catalog.List()
	if err != nil {
		return nil, err
	}
	for _, m := range listing.Morphs {
		if !m.IsLive() {
			continue
		}
		if screen, err := r.view(ctx, m); err != nil {
			failed = errors.Join(failed, err)
		} else {
			screens = append(screens, screen)
		}
	}
	return screens, failed
}

// Result is what came of an event from the screen.
type Result struct {
	Run string // "" if the event changed nothing, and so was not stored
	// Effects are for the caller to carry out. The runtime has taken over the calls
	// and refreshes, whose ends come as updates.
	Effects []viewtree.Effect
}

// Deliver gives a live morph an event that a person has caused on the screen.
// When it returns, [Runtime.View] has the new tree.
func (r *Runtime) Deliver(ctx context.Context, id string, event viewtree.Event) (Result, error) {
	m, err := r.live(id)
	if err == nil {
		m, err = r.admit(m, event)
	}
	if err != nil {
		return Result{}, err
	}
	d, err := r.session(m).take(ctx, m, input{event: event})
	if err != nil {
		return Result{Run: d.run}, err
	}
	(&errand{Runtime: r, morph: m, tab: event.Lane.Tab}).later(d)
	return Result{d.run, forApp(d.Effects)}, nil
}

func (r *Runtime) live(id string) (*Morph, error) {
	m, err := r.Catalog.Get(id)
	if err == nil && !m.IsLive() {
		return nil, m.Unusable()
	}
	return m, err
}

// admit refuses an event that the screen may not send. It makes the marks on rows,
// which are settings, and returns the morph as it then stands.
func (r *Runtime) admit(m *Morph, event viewtree.Event) (_ *Morph, err error) {
	switch {
	case !event.Type.FromScreen():
		return nil, fmt.Errorf("the screen cannot send an event of the type %q", event.Type)
	case event.Type == viewtree.Ask && !m.MayRunViews():
		return nil, m.withheld("its views")
	case event.Type == viewtree.Intent && !m.mayUse(grantIntent):
		return nil, m.withheld("its intents")
	case event.Type == viewtree.Pin:
		err = r.Catalog.PinRow(m.ID, event.Row, !slices.Contains(m.PinnedRows, event.Row))
	case event.Type == viewtree.Hide:
		err = r.Catalog.hideRow(m.ID, event.Row, !slices.Contains(m.HiddenRows, event.Row))
	default:
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	return r.Catalog.Get(m.ID)
}

// forApp leaves out the effects that are the runtime's to carry out.
func forApp(effects []viewtree.Effect) []viewtree.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e viewtree.Effect) bool { return e.Call != nil || e.Refresh })
}

// Events lists the last stored events of a morph, newest first.
func (r *Runtime) Events(ctx context.Context, id string, limit int) ([]store.Run, error) {
	return r.Store.Events(ctx, eventsOf(id), limit)
}

// History lists all that is stored of a morph's events, calls and lookups, newest first.
func (r *Runtime) History(ctx context.Context, id string) ([]store.Run, error) {
	events, eventsErr := r.Events(ctx, id, store.MaxEvents)
	requests, requestsErr := r.Store.Events(ctx, requestsOf(id), store.MaxEvents)
	runs := slices.Concat(events, requests)
	slices.SortStableFunc(runs, func(a, b store.Run) int { return b.Started.Compare(a.Started) })
	return runs, errors.Join(eventsErr, requestsErr)
}

// The host keeps these in a morph's slot, beside what the graph does.
const (
	firingsKey = "host/firings" // when each trigger last fired, in Unix milliseconds
	helperKey  = "host/helper"  // its status, for processes other than the host
	viewKey    = "host/view/"   // and a block's id: how that view fared in the browser
)

// Each morph is two sources of stored events.
func eventsOf(id string) string   { return "morph/" + id }
func requestsOf(id string) string { return "morph/" + id + "/requests" }

// Delete is [Catalog.Delete]. With a morph's last file, its state and events go too.
func (r *Runtime) Delete(ctx context.Context, id string) error {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return err
	}
	if err := r.Catalog.Delete(id); err != nil || len(m.Shadowed) > 0 {
		return err
	}
	r.session(m).forgetRehearsal()
	return errors.Join(r.Store.Forget(ctx, eventsOf(id), compile.SlotOf(id)), r.Store.Forget(ctx, requestsOf(id)))
}
