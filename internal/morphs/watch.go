package morphs

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Moment is one thing that a morph heard or did.
type Moment struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`
	Run  string    `json:"run,omitzero"` // if it is a stored event
}

func (m Moment) String() string {
	return strings.TrimSpace(m.At.Local().Format("15:04:05.000") + "  " + m.What + "  " + m.Run)
}

// Watch keeps a morph going until ctx ends, and calls heard, one call at a time,
// with each event on the bus that it can hear, each of its stored events from any
// process, and what it asks of the app.
func (r *Runtime) Watch(ctx context.Context, id string, heard func(Moment)) error {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return err
	} else if !m.IsLive() && ctx.Value(buildingKey{}) == nil {
		return m.Unusable()
	}
	var mu sync.Mutex
	tell := func(moment Moment) {
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() == nil {
			heard(moment)
		}
	}
	defer tell(Moment{}) // waits for a call that has begun
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	defer r.Subscribe(func(u Update) {
		for _, effect := range u.Effects {
			if u.Morph.ID == id {
				tell(Moment{At: r.Catalog.now(), What: Describe(effect)})
			}
		}
	})()
	if r.Bus != nil {
		defer r.Bus.Subscribe(func(event bus.Event) {
			if event.Kind.IsTrigger() && (event.Morph == "" || event.Morph == id) {
				facts, _ := value.From(event.Facts)
				tell(Moment{At: r.Catalog.now(), What: strings.TrimSuffix(string(event.Kind)+" "+facts.String(), " {}")})
			}
		})()
	}
	last, err := r.session(m).lastEvent(context.WithoutCancel(ctx)) // its end is no failure
	if m.IsLive() && !r.running.Load() {
		running.Go(func() { r.run(ctx, id) })
	}
	for seen := last.ID; err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lookEvery / 4):
		}
		var events []store.Run
		events, err = r.Events(context.WithoutCancel(ctx), id, store.MaxEvents)
		if i := slices.IndexFunc(events, func(event store.Run) bool { return event.ID == seen }); i >= 0 {
			events = events[:i]
		}
		for _, event := range slices.Backward(events) {
			seen = event.ID
			tell(Moment{event.Started, strings.TrimPrefix(event.Title, m.Name+": "), event.ID})
		}
	}
	return err
}
