package morphs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// feeding is a morph's followers, while this process is the host.
type feeding struct {
	mu        sync.Mutex
	followers map[string]*follower // by pulse
}

type follower struct {
	*feed.Follower // nil while the pulse waits
	source         viewtree.Source
	terms          terms
	// overtaken says that another reading has taken the place of its last, so that
	// it no longer knows what would be a change.
	overtaken bool
}

// terms are all but its source that a pulse's rows depend on.
type terms struct {
	build                *build
	trusted, credentials bool
}

func (m *Morph) terms() terms { return terms{m.build, m.Trusted, m.mayUse(grantCredential)} }

func (f *feeding) each(visit func(*follower)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, follower := range f.followers {
		visit(follower)
	}
}

func (f *feeding) overtake(pulse string) {
	f.each(func(follower *follower) { follower.overtaken = follower.overtaken || follower.source.Pulse == pulse })
}

func (f *feeding) refresh() {
	f.each(func(follower *follower) {
		if follower.Follower != nil {
			follower.Refresh()
		}
	})
}

// follow leaves the morph with one follower for each of the sources.
func (s *session) follow(ctx context.Context, m *Morph, sources []viewtree.Source) {
	f := &s.feed
	var outdated []*follower
	f.mu.Lock()
	for pulse, follower := range f.followers {
		isWanted := slices.ContainsFunc(sources, func(source viewtree.Source) bool { return sameSource(source, follower.source) })
		if !isWanted || follower.terms != m.terms() || follower.overtaken && !feedSource(follower.source).IsSocket() {
			outdated = append(outdated, follower)
			delete(f.followers, pulse)
		}
	}
	sources = slices.DeleteFunc(slices.Clone(sources), func(source viewtree.Source) bool { return f.followers[source.Pulse] != nil })
	f.mu.Unlock()

	for _, follower := range outdated {
		if follower.Follower != nil {
			follower.Stop()
		}
	}
	for _, source := range sources {
		changed := func(reading feed.Reading) { s.complain(ctx, m, s.takeReading(ctx, m.terms(), source, reading)) }
		next := &follower{source: source, terms: m.terms()}
		if waiting, waits := m.waits(ctx, source); waits {
			changed(waiting)
		} else {
			next.Follower = s.Feeds.Follow(ctx, m.permit(), feedSource(source), changed)
		}
		f.mu.Lock()
		f.followers = with(f.followers, source.Pulse, next)
		f.mu.Unlock()
	}
}

// takeReading drops one that was made on other terms than the morph now has.
func (s *session) takeReading(ctx context.Context, made terms, source viewtree.Source, reading feed.Reading) error {
	m, err := s.live(s.id)
	if err != nil || m.terms() != made {
		return nil //nolint:nilerr // its follower is about to be stopped
	}
	in, err := m.fetched(source, reading)
	if err != nil {
		return err
	}
	in.followed = true
	d, err := s.take(ctx, m, in)
	(&errand{Runtime: s.Runtime, morph: m}).later(d)
	return err
}

func (m *Morph) fetched(source viewtree.Source, reading feed.Reading) (input, error) {
	p, err := m.Program()
	if err != nil {
		return input{}, err
	}
	if !reading.Body.IsZero() {
		reading.Body = p.Trim(source.Pulse, reading.Body)
	}
	return input{
		event: viewtree.Event{Type: viewtree.Fetched, Name: source.Pulse}, source: source,
		reading: viewtree.Reading{Status: string(reading.Status), Body: reading.Body, Error: reading.Error},
	}, nil
}

// waits returns the reading of a pulse that is not to be fetched yet.
func (m *Morph) waits(ctx context.Context, source viewtree.Source) (_ feed.Reading, waits bool) {
	const idle = "idle"
	for _, v := range m.Vars {
		if v.Scope == "" {
			return feed.Reading{Status: idle, Error: fmt.Sprintf("the var %s has no value", v.Name)}, true
		}
	}
	if !m.IsLive() && ctx.Value(buildingKey{}) == nil && !feedSource(source).IsFiles() && !feedSource(source).IsEngine() {
		return feed.Reading{Status: idle, Error: "the morph is not on, so it reaches no network"}, true
	}
	return feed.Reading{}, false
}

func feedSource(source viewtree.Source) feed.Source {
	s := feed.Source{URL: source.URL, Headers: source.Headers, Every: time.Duration(source.Every) * time.Second}
	var isText bool
	if s.Subscribe, isText = source.Subscribe.Text(); !isText {
		s.Subscribe = source.Subscribe.String()
	}
	if source.Mode == "append" {
		s.Keep = source.Limit
	}
	return s
}

func (e *errand) fetchAll(ctx context.Context) error {
	screen, err := e.session(e.morph).current(ctx, e.morph)
	if err != nil {
		return err
	}
	return e.fetch(ctx, slices.Clone(screen.sources))
}

// fetch reads sources, all at once, and delivers their readings. It leaves a host
// the sockets and the engine's feeds, of which that knows more than a new reader could.
func (e *errand) fetch(ctx context.Context, sources []viewtree.Source) (failed error) {
	m, s := e.morph, e.session(e.morph)
	if len(sources) > 0 && m.IsLive() && s.hasHost() {
		sources = slices.DeleteFunc(sources, func(source viewtree.Source) bool {
			return feedSource(source).IsSocket() || !s.hosted.Load() && feedSource(source).IsEngine()
		})
	}
	readings := make([]feed.Reading, len(sources))
	var reading sync.WaitGroup
	for i, source := range sources {
		var waits bool
		if readings[i], waits = m.waits(ctx, source); !waits {
			reading.Go(func() { readings[i] = e.Feeds.Read(ctx, m.permit(), feedSource(source)) })
		}
	}
	if reading.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	for i, source := range sources {
		in, err := m.fetched(source, readings[i])
		if err == nil {
			err = e.deliver(ctx, in)
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

type buildingKey struct{}

// Building returns a context in which a morph that is not on still reads its pulses,
// so that whoever builds it sees real rows. That takes trust, and sends no credential.
func Building(ctx context.Context) context.Context {
	return context.WithValue(ctx, buildingKey{}, true)
}
