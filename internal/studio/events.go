package studio

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// A broadcast numbers changes, and keeps only the last of each topic, so a slow
// listener holds nothing up and hears of many changes as one.
type broadcast struct {
	mu        sync.Mutex
	total     uint64
	last      map[ui.Topic]uint64
	listeners map[ui.Topic]int
	wake      chan struct{} // closed at the next change, of a topic or of its listeners
}

func (b *broadcast) announce(topic ui.Topic) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total++
	b.last[topic] = b.total
	b.stir()
}

func (b *broadcast) stir() {
	close(b.wake)
	b.wake = make(chan struct{})
}

func newBroadcast() *broadcast {
	return &broadcast{last: map[ui.Topic]uint64{}, listeners: map[ui.Topic]int{}, wake: make(chan struct{})}
}

func (b *broadcast) count() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// since returns those of some topics that have changed after a count.
func (b *broadcast) since(seen uint64, topics []ui.Topic) (changed []ui.Topic, now uint64, next <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		if b.last[topic] > seen {
			changed = append(changed, topic)
		}
	}
	return changed, b.total, b.wake
}

func (b *broadcast) addListeners(topics []ui.Topic, n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		b.listeners[topic] += n
	}
	b.stir()
}

// awaitListener returns once a topic has one, or ctx ends.
func (b *broadcast) awaitListener(ctx context.Context, topic ui.Topic) error {
	for {
		b.mu.Lock()
		isHeard, next := b.listeners[topic] > 0, b.wake
		b.mu.Unlock()
		if isHeard {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// serveEvents streams the name of a topic each time that it changes.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	var topics []ui.Topic
	for _, name := range r.URL.Query()["topic"] {
		topics = append(topics, ui.Topic(name))
	}
	s.changes.addListeners(topics, 1)
	defer s.changes.addListeners(topics, -1)
	seen, _ := strconv.ParseUint(cmp.Or(r.Header.Get("Last-Event-ID"), r.FormValue("seen")), 10, 64) // or else 0, which misses nothing
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "retry: 500\n\n") // milliseconds
	for {
		changed, now, next := s.changes.since(seen, topics)
		for _, topic := range changed {
			fmt.Fprintf(w, "id: %d\ndata: %s\n\n", now, topic)
		}
		if seen = now; http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-next:
		case <-r.Context().Done():
			return
		}
	}
}
