package agentlayer

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// A project is a trusted one, with a user of its own.
type project struct {
	testing.TB
	*Layer
	morphs.Folders
	catalog *morphs.Catalog
	store   func() *store.Store
}

func newProject(tb testing.TB) *project {
	root, err := filepath.EvalSymlinks(tb.TempDir())
	p := &project{TB: tb, Folders: morphs.Folders{Project: filepath.Join(root, "secrets-app"), Config: filepath.Join(root, ".config", "morphogen"), Home: root}}
	p.must(err)
	p.write("README.md", "An app.\n")
	p.catalog = morphs.NewCatalog(p.Folders, time.Now)
	p.must(p.catalog.Trust(true))
	var closers []func()
	tb.Cleanup(func() {
		for _, end := range closers {
			end()
		}
	})
	p.store = sync.OnceValue(func() *store.Store {
		s, err := store.Open(filepath.Join(p.Project, store.DefaultFolder))
		p.must(err)
		closers = append(closers, func() { _ = s.Close() })
		return s
	})
	runtime := sync.OnceValue(func() *morphs.Runtime {
		secrets := secret.NewKeeper(nil)
		feeds := feed.New(feed.Config{Project: p.Project, Secrets: secrets, Keys: feed.Keys(filepath.Join(p.Config, "keys"))})
		r := morphs.NewRuntime(morphs.Config{Catalog: p.catalog, Store: p.store(), Feeds: feeds, Secrets: secrets})
		closers = append([]func(){r.Close, feeds.Close}, closers...)
		return r
	})
	p.Layer = New(Config{Catalog: p.catalog, Runtime: func(context.Context) (*morphs.Runtime, error) { return runtime(), nil }})
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, text string) {
	p.Helper()
	path := filepath.Join(p.Project, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(text), 0o600))
}

func (p *project) link(name, target string) {
	p.Helper()
	if err := os.Symlink(target, filepath.Join(p.Project, name)); err != nil {
		p.Skip(err)
	}
}

// approve saves a morph for the team, and approves it.
func (p *project) approve(id, text string) {
	p.Helper()
	p.write(".cells/"+id+".json", text)
	m, err := p.catalog.Get(id)
	p.must(err)
	if !m.IsLive() {
		p.Fatalf("%s is %s: %s", id, m.Status, m.Reason)
	}
	p.must(p.catalog.Approve(id, m.Approval.Fingerprint))
}

// decide checks a call with one input, in which $ROOT stands for the project's folder.
func (p *project) decide(tool, input, text string) Verdict {
	return p.Check(Call{Tool: tool, Inputs: value.Object().With(input, value.Text(strings.ReplaceAll(text, "$ROOT", p.Project)))})
}

func (p *project) wantDecision(want, tool, input string, texts ...string) {
	p.Helper()
	for _, text := range texts {
		if got := p.decide(tool, input, text); got.Decision != want {
			p.Errorf("%s %q: got %+v, want %s", tool, text, got, want)
		}
	}
}

// wantText checks that a text holds each part, but none that starts with !.
func (p *project) wantText(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			p.Errorf("wanted %q: %t, in\n%s", part, !unwanted, text)
		}
	}
}

const careful = `{"name": "Careful", "guards": [
	{"tool": "shell", "match": "*rm -rf*", "decision": "deny", "reason": "Delete one file at a time."},
	{"tool": "shell", "match": "git push*", "decision": "ask"},
	{"tool": "edit_file", "match": "infra/**", "decision": "ask", "reason": "Two people look at infra."},
	{"tool": "read", "match": "*secret*", "decision": "deny"},
	{"tool": "read", "match": "~/.ssh/**", "decision": "deny"},
	{"tool": "edit_*", "match": "/\\.lock$/", "decision": "deny"},
	{"tool": "fetch_page", "match": "https://admin.example.com/*", "decision": "deny"},
	{"tool": "tracker.close_*", "decision": "ask"}
]}`
