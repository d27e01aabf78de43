// Package studio serves the pages in which people watch runs and answer gates.
//
// Go renders each page from its URL alone. A browser hears of changes through
// server-sent events, and then fetches the page again.
package studio

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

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
	visited  atomic.Bool
	assets   sync.Map // of ui.Asset, by URL
	changes  *broadcast
	waits    waitCache
	replays  replays
	pipeline pipelineCache
	project  project

	listener net.Listener
	guard    *guard
}

// New returns a studio with its own pages.
func New(c Config) *Server {
	s := &Server{Config: c, mux: http.NewServeMux(), changes: newBroadcast(), project: project{folder: c.Folder}}
	s.waits.byRun = map[string]replayed{}
	s.routes()
	return s
}

// AddSection adds an entry to the navigation.
func (s *Server) AddSection(section ui.Section) { s.sections = append(s.sections, section) }

// WasVisited reports whether a browser has been sent a page.
func (s *Server) WasVisited() bool { return s.visited.Load() }

// Listen takes a loopback address. The port 0 picks a free one.
func (s *Server) Listen(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return errors.New("write it as HOST:PORT, such as 127.0.0.1:7777")
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return fmt.Errorf("the studio runs commands, so it listens on loopback only; from another machine, use ssh -L %s:127.0.0.1:%[1]s", port)
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port)); err != nil {
		return err
	}
	s.guard = newGuard(s.listener.Addr())
	return nil
}

// URL returns the address that admits a browser and takes it to a page.
func (s *Server) URL(page string) string { return s.guard.url(page, s.guard.token) }

// OneTimeURL is like [Server.URL], but works once. It is for the command line of
// a browser, which other users of the machine can read.
func (s *Server) OneTimeURL(page string) string { return s.guard.url(page, s.guard.newTicket()) }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	server := &http.Server{
		Handler:           s.guard.protect(s.mux),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
	var tasks sync.WaitGroup
	var fault error
	tasks.Go(func() {
		if err := s.Store.Watch(ctx, func() { s.changes.announce(ui.StoreChanges) }); ctx.Err() == nil {
			fault = err
			stop(err)
		}
	})
	tasks.Go(func() { s.watchFiles(ctx) })
	tasks.Go(func() {
		<-ctx.Done()
		// A browser keeps spare connections, for which Shutdown would wait.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
	})
	err := server.Serve(s.listener)
	stop(err)
	if tasks.Wait(); errors.Is(err, http.ErrServerClosed) {
		return fault
	}
	return err
}
