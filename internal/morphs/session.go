package morphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A session is one morph in one process. It runs the morph's events one at a time.
//
// A morph that is not live is rehearsed: its events run, but what they write
// stays in memory, and nothing of them is stored or reaches the world.
type session struct {
	*Runtime
	id     string
	feed   feeding
	helper supervision
	hosted atomic.Bool // by this process

	turn sync.Mutex // held for an event, and guards the rest
	// kept spares the parsing of slots that have not changed. It is by key.
	kept      map[string]value.Value
	rehearsed map[string]value.Value
	screen    *Screen
	failure   error  // of the last render, which then left no screen
	shownFor  *Morph // both hold for this morph
	shownAt   string // and until the store has a later event than this
}

func (r *Runtime) session(m *Morph) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions[m.ID] == nil {
		r.sessions[m.ID] = &session{Runtime: r, id: m.ID, kept: map[string]value.Value{}, rehearsed: map[string]value.Value{}}
	}
	return r.sessions[m.ID]
}

func (s *session) forgetRehearsal() {
	s.turn.Lock()
	defer s.turn.Unlock()
	clear(s.rehearsed)
}

// An input is an event, with what the host has got ready for it.
type input struct {
	event viewtree.Event
	// source gave reading, for an event of the type Fetched.
	source  viewtree.Source
	reading viewtree.Reading
	// followed says that the reading comes from the pulse's follower.
	followed bool
	// also is written with the event, if a trigger fires.
	also []store.Slot
}

// done is what came of an event.
type done struct {
	viewtree.Outcome
	run string // "" if it was not stored
	// moved are the sources that the event has changed.
	moved []viewtree.Source
}

// current returns the screen as it now is, and renders it only if it may have changed.
func (s *session) current(ctx context.Context, m *Morph) (*Screen, error) {
	s.turn.Lock()
	last, err := s.lastEvent(ctx)
	screen, failure := s.screen, s.failure
	isFresh := s.shownFor != nil && s.shownFor.showsAs(m) && s.shownAt == last.ID
	s.turn.Unlock()
	event := viewtree.Event{Type: viewtree.Render}
	switch {
	case err != nil:
		return nil, err
	case screen != nil && screen.wakeAt > 0 && s.Catalog.now().UnixMilli() >= screen.wakeAt:
		event.Type = viewtree.Tick
	case isFresh:
		return screen, failure
	}
	rendered, err := s.take(ctx, m, input{event: event})
	if err != nil {
		return nil, err
	}
	(&errand{Runtime: s.Runtime, morph: m}).later(rendered)
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.screen, s.failure
}

// showsAs reports whether two snapshots of a morph make the same tree of the same slots.
func (m *Morph) showsAs(other *Morph) bool {
	return m.build == other.build && m.IsLive() == other.IsLive() &&
		slices.Equal(m.PinnedRows, other.PinnedRows) && slices.Equal(m.HiddenRows, other.HiddenRows)
}

func (s *session) lastEvent(ctx context.Context) (last store.Run, err error) {
	events, err := s.Events(ctx, s.id, 1)
	if len(events) > 0 {
		last = events[0]
	}
	return last, err
}

const lockRetry = time.Millisecond

// take runs one event, stores it unless it changed nothing, and tells the subscribers.
func (s *session) take(ctx context.Context, m *Morph, in input) (done, error) {
	p, err := m.Program()
	if err != nil {
		return done{}, err
	}
	s.turn.Lock()
	before := s.screen
	d, err := s.runLocked(ctx, m, p, in)
	after := s.screen
	s.turn.Unlock()
	if !m.Trusted {
		keepAsking(d.Effects)
	}
	if before != nil && after != nil && !onlyRenders(in.event) {
		d.moved = slices.DeleteFunc(slices.Clone(after.sources), func(now viewtree.Source) bool {
			return slices.ContainsFunc(before.sources, func(then viewtree.Source) bool { return sameSource(then, now) })
		})
	}
	if before == nil || after == nil || before.Digest != after.Digest {
		s.publish(Update{Morph: m})
	}
	return d, err
}

// onlyRenders is true of an event that shows what others have changed.
func onlyRenders(event viewtree.Event) bool {
	return event.Type == viewtree.Render || event.Type == viewtree.Tick
}

func sameSource(a, b viewtree.Source) bool {
	same := a.Subscribe.Equal(b.Subscribe) && maps.Equal(a.Headers, b.Headers)
	a.Subscribe, a.Headers, b.Subscribe, b.Headers = value.Value{}, nil, value.Value{}, nil
	return same && reflect.DeepEqual(a, b)
}

func (s *session) runLocked(ctx context.Context, m *Morph, p *compile.Program, in input) (d done, err error) {
	if m.IsLive() {
		clear(s.rehearsed)
		unlock, err := s.Store.Lock(ctx, eventsOf(s.id), lockRetry)
		if err != nil {
			return d, err
		}
		defer unlock()
	}
	last, err := s.lastEvent(ctx)
	if err != nil {
		return d, err
	}
	in.event.Pinned, in.event.Hidden = m.PinnedRows, m.HiddenRows
	args, err := compile.EventArgs(in.event)
	if err != nil {
		return d, err
	}
	// Once begun, an event ends and is stored: it may have changed a file.
	ctx = context.WithoutCancel(ctx)
	w := &eventWorld{session: s, morph: m, input: in}
	e := store.Event{ID: store.NewRunID(), Source: eventsOf(s.id), Title: m.Name + ": " + titleOf(in.event), Started: s.Catalog.now()}
	if e.Receipt, err = scheduler.Run(ctx, p.Events, args, scheduler.Host{Store: w, Tools: w.tools(), Concurrency: 1, RunID: e.ID}); err != nil || w.outdated {
		return d, err
	}
	var failure error
	if d.Outcome, failure = outcomeOf(e.Receipt); w.broken != nil {
		return d, w.broken
	}

	// Only a process to which the morph is new says so, or two that differ on it would never stop.
	isUnexplained := last.ID == "" || last.Manifest != e.Receipt.ManifestDigest && (s.shownFor == nil || !s.shownFor.showsAs(m))
	switch {
	case !m.IsLive():
		for _, slot := range w.writes {
			s.rehearsed[slot.Key] = slot.Value
		}
	case isUnexplained || failure != nil || w.changedWorld() || tells(in.event, d.Outcome):
		if e.Writes, e.Unsynced = w.writes, !w.changedState(); len(d.Fired) > 0 {
			e.Writes = append(e.Writes, in.also...)
		}
		if err := s.Store.Record(ctx, e); err != nil {
			return done{}, err
		}
		d.run, last.ID = e.ID, e.ID
		w.committed()
	}
	if failure != nil {
		return d, s.failed(m, in.event, d.run, last.ID, failure)
	}
	return d, s.show(m, w.tree, d.Outcome, last.ID)
}

// tells reports whether an event that wrote nothing is worth its receipt all the same.
func tells(event viewtree.Event, outcome viewtree.Outcome) bool {
	return len(outcome.Effects)+len(outcome.Raised)+len(outcome.Fired) > 0 || event.Type == viewtree.Pin || event.Type == viewtree.Hide
}

func outcomeOf(r *receipt.Receipt) (viewtree.Outcome, error) {
	if r.Failure != nil {
		return viewtree.Outcome{}, errors.New(r.Failure.Message)
	}
	return viewtree.ReadOutcome(r.Outputs)
}

// failed remembers a render that failed, since it would fail again until something changes.
func (s *session) failed(m *Morph, event viewtree.Event, run, last string, failure error) error {
	failure = fmt.Errorf("%s: %w", s.id, failure)
	if run != "" {
		failure = fmt.Errorf(`%w; see "morphogen show %s"`, failure, run)
	}
	if onlyRenders(event) {
		s.screen, s.failure, s.shownFor, s.shownAt = nil, failure, m, last
	}
	return failure
}

func (s *session) show(m *Morph, tree value.Value, outcome viewtree.Outcome, last string) (err error) {
	screen := &Screen{Digest: tree.Digest(), sources: outcome.Sources, wakeAt: outcome.WakeAt}
	if m.IsLive() {
		screen.Run = last
	}
	if s.screen != nil && s.screen.Digest == screen.Digest {
		screen.Tree = s.screen.Tree
	} else if screen.Tree, err = viewtree.Read(tree); err != nil {
		return err
	}
	s.screen, s.failure, s.shownFor, s.shownAt = screen, nil, m, last
	return nil
}

// titleOf names an event in a few words.
func titleOf(e viewtree.Event) string {
	return strings.Join(strings.Fields(fmt.Sprint(e.Type, " ", e.Verb, " ", cmp.Or(e.Name, e.Control), " ", e.Row)), " ")
}
