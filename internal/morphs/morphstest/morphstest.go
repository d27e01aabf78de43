// Package morphstest gives a test a project of its own, with a real catalog, store
// and runtime.
package morphstest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/store"
)

// Project is one process's hold on a project, which is not trusted at first.
type Project struct {
	*morphs.Runtime
	Folders morphs.Folders
	Keys    feed.Keys
	tb      testing.TB
}

// New makes the folders, which go when the test ends.
func New(tb testing.TB) *Project {
	tb.Helper()
	return Open(tb, morphs.Folders{Project: tb.TempDir(), Config: tb.TempDir(), Home: tb.TempDir()}, time.Now)
}

// Open stands for one more process in the same folders, or one with another clock.
func Open(tb testing.TB, folders morphs.Folders, now func() time.Time) *Project {
	tb.Helper()
	p := &Project{Folders: folders, Keys: feed.Keys(filepath.Join(folders.Config, "secrets")), tb: tb}
	s, err := store.Open(filepath.Join(folders.Project, store.DefaultFolder))
	p.Must(err)
	secrets := secret.NewKeeper(nil)
	p.Runtime = morphs.NewRuntime(morphs.Config{
		Catalog: morphs.NewCatalog(folders, now), Store: s, Secrets: secrets, Bus: new(bus.Bus),
		Feeds: feed.New(feed.Config{Project: folders.Project, Secrets: secrets, Keys: p.Keys}),
	})
	tb.Cleanup(func() {
		p.Close()
		p.Must(s.Close())
	})
	return p
}

// Must ends the test at an error.
func (p *Project) Must(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

// WriteFile saves a file whole. A relative path is within the project.
func (p *Project) WriteFile(path, text string) {
	p.tb.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Folders.Project, path)
	}
	draft := filepath.Join(filepath.Dir(path), ".draft")
	p.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.Must(os.WriteFile(draft, []byte(text), 0o600))
	p.Must(os.Rename(draft, path))
}

// Age makes all that is in the folders an hour old, as it mostly is outside tests.
func Age(tb testing.TB, folders morphs.Folders) {
	tb.Helper()
	then := time.Now().Add(-time.Hour)
	for _, root := range []string{folders.Project, folders.Config} {
		if err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, then, then) }); err != nil {
			tb.Fatal(err)
		}
	}
}

// Write saves one of the team's morphs, and returns it.
func (p *Project) Write(id, text string) *morphs.Morph {
	p.tb.Helper()
	p.WriteFile(filepath.Join(p.Folders.Of(morphs.Team), id+".json"), text)
	return p.Morph(id)
}

// Install is Write for a morph with no problems, in a trusted project, and approves it.
func (p *Project) Install(id, text string) *morphs.Morph {
	p.tb.Helper()
	m := p.Write(id, text)
	p.Must(m.Problems.Err())
	p.Must(p.Catalog.Trust(true))
	p.Must(p.Catalog.Approve(id, m.Approval.Fingerprint))
	return p.Morph(id)
}

// Morph returns a morph as it now stands.
func (p *Project) Morph(id string) *morphs.Morph {
	p.tb.Helper()
	m, err := p.Catalog.Get(id)
	p.Must(err)
	return m
}

// Serve runs the runtime until stop, or the end of the test.
func (p *Project) Serve() (stop func()) {
	ctx, cancel := context.WithCancel(p.tb.Context())
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	p.tb.Cleanup(stop)
	return stop
}
