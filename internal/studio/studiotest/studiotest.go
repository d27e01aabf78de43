// Package studiotest serves a studio inside a test, without the command line.
package studiotest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// New returns a studio for an empty project. It cannot start, read or decide runs.
func New(t testing.TB) *studio.Server {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "orchard")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(filepath.Join(folder, ".morphogen"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return studio.New(studio.Config{Store: s, Folder: folder, Reader: NoWaits{}})
}

// NoWaits is a reader to which nothing waits.
type NoWaits struct{ studio.Reader }

// Waits implements [studio.Reader].
func (NoWaits) Waits(context.Context, string) ([]*scheduler.Request, error) { return nil, nil }

// Browse serves a studio until the test ends, and returns a browser at one of its pages.
func Browse(t testing.TB, s *studio.Server, page string, expectedErrors ...string) *browsertest.Browser {
	t.Helper()
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context())) // the browser goes first
	served := make(chan error, 1)
	if err := s.Listen(ctx, "127.0.0.1:0"); err != nil {
		stop()
		t.Fatal(err)
	}
	go func() { served <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	b := browsertest.Open(t)
	for _, part := range expectedErrors {
		b.ExpectError(part)
	}
	b.Go(s.URL(page))
	return b
}
