package engine

import (
	"context"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
)

// A cause is a set of things that happen.
type cause uint8

const (
	stored      cause = 1 << iota // any process has written to the store
	files                         // the project's files, or its repository, may have changed
	faults                        // something went wrong outside a run
	connections                   // an MCP server was started
)

type watcher struct {
	causes  cause
	changed func()
}

// Watch calls changed, which must not block, whenever a feed may have changed.
func (e *Engine) Watch(name string, changed func()) (stop func()) {
	w := &watcher{feeds()[bare(name)].causes, changed}
	e.setWatching(w, true)
	return func() { e.setWatching(w, false) }
}

func (e *Engine) setWatching(w *watcher, watching bool) {
	e.mu.Lock()
	if e.watchers[w] = true; !watching {
		delete(e.watchers, w)
	}
	var wanted cause
	for w := range e.watchers {
		wanted |= w.causes
	}
	unwatch := func() {}
	switch {
	case wanted&stored != 0 && e.unwatchStore == nil:
		e.unwatchStore = e.watchStore()
	case wanted&stored == 0 && e.unwatchStore != nil:
		unwatch, e.unwatchStore = e.unwatchStore, nil
	}
	e.mu.Unlock()
	unwatch()
}

func (e *Engine) watchStore() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = e.config.Store.Watch(ctx, func() { e.announce(stored) }) // a store that fails says so at the next reading
	}()
	return func() {
		cancel()
		<-done
	}
}

func (e *Engine) announce(c cause) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for w := range e.watchers {
		if w.causes&c != 0 {
			w.changed()
		}
	}
}

func (e *Engine) hear(event bus.Event) {
	const maxErrors = 50
	switch event.Kind {
	case bus.FilesChanged, bus.FileEdited, bus.ToolDone, bus.TurnDone: // a command may have made a commit
		e.announce(files)
	case bus.MCPState:
		e.mu.Lock()
		e.servers[event.Title] = event.Facts
		e.mu.Unlock()
		e.announce(connections)
	case bus.Error:
		if event.Morph != "" || event.Run != "" { // a run's is in the store
			return
		}
		e.mu.Lock()
		row := errorRow{Source: "app", Message: event.Error, TabID: event.TabID, At: stamp(time.Now())}
		e.errors = slices.Insert(e.errors[:min(len(e.errors), maxErrors-1)], 0, row)
		e.mu.Unlock()
		e.announce(faults)
	}
}
