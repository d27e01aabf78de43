// Package studio serves the pages in which people watch runs and answer gates.
//
// Go renders each page from its URL alone. A browser hears of changes through
// server-sent events, and then fetches the page again.
package studio

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/store"
)

// Config is what a studio shows and acts through.
type Config struct {
	Store *store.Store
	// Folder is the project, whose manifests are listed. It is absolute.
	Folder   string
	Reader   Reader
	Decider  Decider
	Launcher Launcher
}

// Server is one studio. Add pages and sections before it serves.
type Server struct {
	Config

	mux      *http.ServeMux
	sections []ui.Section
	theme    func(context.Context) ui.Theme
	visited  atomic.Bool
	assets   sync.Map // of ui.Asset, by URL
	changes  *broadcast
	waits    waitCache
	replays  replays
	pipeline pipelineCache
	report   atomic.Pointer[shownReport]
	project  project

	listeners    []net.Listener
	guard        *guard
	handoverFile string
}

// New returns a studio with its own pages.
func New(c Config) *Server {
	s := &Server{Config: c, mux: http.NewServeMux(), changes: newBroadcast(), project: project{folder: c.Folder}}
	s.waits.byRun = map[string]replayed{}
	s.routes()
	return s
}

// addSection adds an entry to the navigation.
func (s *Server) addSection(section ui.Section) { s.sections = append(s.sections, section) }

// SetHome puts a section first, where the printed address leads.
func (s *Server) SetHome(section ui.Section) { s.sections = slices.Insert(s.sections, 0, section) }

// Sections lists the entries of the navigation.
func (s *Server) Sections() []ui.Section { return s.sections }

// SetTheme has every page ask for its colours.
func (s *Server) SetTheme(theme func(context.Context) ui.Theme) { s.theme = theme }

// Announce has the pages that follow a topic load again, in place. It never waits.
func (s *Server) Announce(topic ui.Topic) { s.changes.announce(topic) }

// WasVisited reports whether a browser has been sent a page.
func (s *Server) WasVisited() bool { return s.visited.Load() }

// URL returns the address that admits a browser and takes it to a page.
func (s *Server) URL(page string) string { return tokenURL(s.guard.address, page, s.guard.token) }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	defer s.guard.invitations.withdraw()
	tasks, ctx := errgroup.WithContext(ctx)
	server := &http.Server{
		Handler:           s.guard.protect(s.mux),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
	tasks.Go(func() error {
		if err := s.Store.Watch(ctx, func() { s.changes.announce(ui.StoreChanges) }); ctx.Err() == nil {
			return err
		}
		return nil
	})
	tasks.Go(func() error { s.watchFiles(ctx); return nil })
	for _, listener := range s.listeners {
		tasks.Go(func() error {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	<-ctx.Done()
	// A browser keeps spare connections, for which Shutdown would wait.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	return tasks.Wait()
}
