package morphs

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// lookEvery is how soon a saved file, a timer's end or another process's event is seen.
const lookEvery = 200 * time.Millisecond

// Run keeps the live morphs going until ctx ends: it reloads what is saved, and
// gives triggers the events of the bus. Of all the runtimes on one store, one at a
// time is also a morph's host, which follows its pulses, runs its helper and keeps its clock.
func (r *Runtime) Run(ctx context.Context) {
	r.running.Store(true)
	defer r.running.Store(false)
	r.run(ctx, "")
}

// run attends to one morph alone, unless only is "".
func (r *Runtime) run(ctx context.Context, only string) {
	h := &host{Runtime: r, only: only, hosting: map[*session]func(){}, held: map[string]string{}, minute: r.Catalog.now().Truncate(time.Minute)}
	h.turns.ended = r.Catalog.now()
	if r.Bus != nil {
		defer r.Bus.Subscribe(h.turns.note(r.Catalog.now))()
		defer r.Bus.Subscribe(r.hear)()
	}
	defer h.release(ctx, nil)
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		h.look(ctx)
		select {
		case <-tick.C:
		case <-r.wake:
		case <-r.Catalog.wake:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Runtime) stir() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (s *session) hostLock() string { return eventsOf(s.id) + "/host" }

// hasHost reports whether any process is the morph's host.
func (s *session) hasHost() bool { return s.hosted.Load() || s.Store.IsLocked(s.hostLock()) }

// A host is the state of one call of run.
type host struct {
	*Runtime
	only    string
	listing *Listing
	hosting map[*session]func() // each with what frees its lock
	held    map[string]string   // the fingerprint that each held morph was last told of
	minute  time.Time
	turns   turns
}

func (h *host) look(ctx context.Context) {
	// With its settings unreadable, no morph is known to be on. Whoever draws them reports why.
	listing, _ := h.Catalog.List()
	if listing != h.listing {
		h.listing = listing
		h.publish(Update{})
	}
	var live []*Morph
	if listing != nil {
		live = slices.DeleteFunc(slices.Clone(listing.Morphs), func(m *Morph) bool { return !m.IsLive() || h.only != "" && m.ID != h.only })
	}
	h.release(ctx, live)
	minute := h.Catalog.now().Truncate(time.Minute)
	for _, m := range live {
		s := h.session(m)
		var sources []viewtree.Source
		if screen, err := s.current(ctx, m); err == nil {
			sources = screen.sources
		}
		if h.tellIfHeld(m); !h.claim(s) {
			continue
		}
		if s.supervise(ctx, m); !s.helper.isAwaited() {
			s.follow(ctx, m, sources)
		}
		if !minute.Equal(h.minute) {
			h.strike(m)
		}
	}
	h.minute = minute
}

// claim reports whether this is, or has now become, a morph's host.
func (h *host) claim(s *session) bool {
	if h.hosting[s] == nil {
		unlock := h.Store.TryLock(s.hostLock())
		if unlock == nil {
			return false
		}
		h.hosting[s] = unlock
		s.hosted.Store(true)
	}
	return true
}

// release gives up all but the live morphs, and stops their pulses and helpers.
func (h *host) release(ctx context.Context, live []*Morph) {
	isGone := func(id string) bool { return !slices.ContainsFunc(live, func(m *Morph) bool { return m.ID == id }) }
	maps.DeleteFunc(h.held, func(id, _ string) bool { return isGone(id) })
	for s, unlock := range h.hosting {
		if gone := (&Morph{ID: s.id}); isGone(s.id) {
			s.follow(ctx, gone, nil)
			s.supervise(ctx, gone)
			s.hosted.Store(false)
			unlock()
			delete(h.hosting, s)
		}
	}
}

func (h *host) tellIfHeld(m *Morph) {
	switch {
	case !m.Approval.IsHeld():
		delete(h.held, m.ID)
	case h.held[m.ID] != m.Approval.Fingerprint:
		h.held[m.ID] = m.Approval.Fingerprint
		h.raise(m, bus.CellHeld, value.Object())
	}
}

// strike offers the new minute to the triggers that keep time.
func (h *host) strike(m *Morph) {
	now := h.Catalog.now()
	if m.listensFor(string(bus.Clock)) {
		h.raise(m, bus.Clock, clockValues(now))
	}
	if idle := int(h.turns.idle(now).Minutes()); idle > 0 && m.listensFor(string(bus.Idle)) {
		h.raise(m, bus.Idle, value.Object().With("minutes", value.Int(idle)))
	}
}

func clockValues(now time.Time) value.Value {
	return value.Object().With("at", value.Text(now.Format("15:04"))).With("day", value.Text(strings.ToLower(now.Format("Mon"))))
}

func (h *host) raise(m *Morph, kind bus.Kind, values value.Value) {
	signal := viewtree.Event{Type: viewtree.Signal, Name: string(kind), Values: values}
	h.announce(m, signal)
	h.offer(m, "", signal)
}

// turns knows for how long no agent has been at work.
type turns struct {
	mu    sync.Mutex
	busy  map[string]bool // by tab
	ended time.Time
}

func (t *turns) note(now func() time.Time) func(bus.Event) {
	return func(event bus.Event) {
		t.mu.Lock()
		defer t.mu.Unlock()
		switch event.Kind {
		case bus.TurnStart:
			t.busy = with(t.busy, event.TabID, true)
		case bus.TurnDone, bus.TurnStopped, bus.TurnFailed:
			delete(t.busy, event.TabID)
			t.ended = now()
		}
	}
}

func (t *turns) idle(now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.busy) > 0 {
		return 0
	}
	return now.Sub(t.ended)
}
