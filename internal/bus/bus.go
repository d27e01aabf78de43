// Package bus carries what happens in the app to whoever listens: a morph's
// triggers, the engine feeds, views and the screen. It stays within one process.
package bus

import (
	"slices"
	"sync"
)

// A Bus is safe for concurrent use. The zero Bus is ready, and publishing to a
// nil one does nothing.
type Bus struct {
	mu        sync.Mutex
	listeners []*listener
	busy      int           // how many listeners have events to hear
	quiet     chan struct{} // closed when busy next falls to zero
}

type listener struct {
	hear    func(Event)
	queue   []Event
	hearing bool
}

// Subscribe calls hear with each later event, one at a time and in order, on a
// goroutine that is not the publisher's. So hear may publish, and may be slow.
// After cancel, only a call that has begun goes on.
func (b *Bus) Subscribe(hear func(Event)) (cancel func()) {
	l := &listener{hear: hear}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(b.listeners, l)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.listeners, l.queue = slices.DeleteFunc(b.listeners, func(other *listener) bool { return other == l }), nil
	}
}

// Publish never waits for a listener.
func (b *Bus) Publish(e Event) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.listeners {
		if l.queue = append(l.queue, e); l.hearing {
			continue
		}
		if l.hearing, b.busy = true, b.busy+1; b.busy == 1 {
			b.quiet = make(chan struct{})
		}
		go func() {
			for e, ok := b.next(l); ok; e, ok = b.next(l) {
				l.hear(e)
			}
		}()
	}
}

func (b *Bus) next(l *listener) (e Event, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(l.queue) > 0 {
		e, l.queue = l.queue[0], l.queue[1:]
		return e, true
	}
	if l.queue, l.hearing, b.busy = nil, false, b.busy-1; b.busy == 0 {
		close(b.quiet)
	}
	return e, false
}

// Drain returns once every event has been heard, those that listeners publish
// included. A listener must not call it.
func (b *Bus) Drain() {
	b.mu.Lock()
	quiet := b.quiet
	b.mu.Unlock()
	if quiet != nil {
		<-quiet
	}
}
