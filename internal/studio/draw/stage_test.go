package draw_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// A stage is the least page around a morph: the real runtime, and no workspace.
type stage struct {
	*browsertest.Browser
	t       testing.TB
	server  *studio.Server
	project *morphstest.Project

	mu      sync.Mutex
	work    []draw.Work
	effects []viewtree.Effect
	refuses bool
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fixture(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

// newStage has no browser yet.
func newStage(t testing.TB) *stage {
	t.Helper()
	s := &stage{t: t, server: studiotest.New(t), project: morphstest.New(t)}
	easel := draw.NewEasel(s.server, func(error) {})
	easel.StayOffline()
	assets := append(draw.Assets(), ui.Asset{Name: "stage/host.js", Text: fixture("host.txt")}, ui.Asset{Name: "stage/stage.css", Text: `
		#main { max-width: none; padding: 0 } #stage { display: flex; flex-direction: column; height: 100vh } #stage:not(:has(.m-fills)) { height: auto; width: min(340px, 100%); padding: 12px }
		.m-as-bar { flex: none; padding: 3px 20px; border-top: 1px solid var(--border) }`})
	s.server.Page("/stage/{id}", func(r *http.Request) (ui.Page, error) {
		screen, err := s.project.View(r.Context(), r.PathValue("id"))
		if err != nil {
			return ui.Page{}, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		m := easel.Morph(screen.Tree, draw.Setting{
			Mount: "m", Parts: ui.PartsOf(r), Lane: viewtree.Lane{Label: "Chat 1"}, Work: s.work, Hidden: screen.Morph.HiddenRows, Models: []string{"scripted/one"},
		})
		return ui.Page{App: true, Assets: assets, Live: []ui.Topic{ui.AppChanges}, Body: h.Div(h.ID("stage"), h.Div(h.ID("offline")), m.Panel(),
			g.Map(m.Tree.Extensions, func(e viewtree.Extension) g.Node { return m.Blocks(e.Blocks, draw.ShapeOf(e.Target)) }))}, nil
	})
	s.server.Handle("POST /event/{id}", http.HandlerFunc(s.deliver))
	return s
}

func (s *stage) deliver(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var event viewtree.Event
	if err := json.Unmarshal(must(io.ReadAll(r.Body)), &event); err != nil || s.refuses {
		return
	}
	result, err := s.project.Deliver(r.Context(), r.PathValue("id"), event)
	if err != nil && r.Context().Err() == nil {
		s.t.Errorf("%+v: %v", event, err)
	}
	s.effects = append(s.effects, result.Effects...)
}

func (s *stage) show(id, text string) {
	s.t.Helper()
	s.project.Install(id, text)
	if s.Browser == nil {
		s.Browser = studiotest.Browse(s.t, s.server, "/stage/"+id)
	} else {
		s.Go(s.server.URL("/stage/" + id))
	}
	s.WaitFor("window.settled")
}

func (s *stage) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.server.Announce(ui.AppChanges)
}

// wantEffects checks what the app has been asked for since it was last called.
func (s *stage) wantEffects(want ...string) {
	s.t.Helper()
	s.do("settled()")
	s.mu.Lock()
	defer s.mu.Unlock()
	var got []string
	for _, e := range s.effects {
		switch {
		case e.Stage != nil:
			got = append(got, "stage "+e.Stage.Text)
		case e.Notice != nil:
			got = append(got, "notice "+e.Notice.Text)
		case e.Run != nil:
			got = append(got, "run "+e.Run.Desk.Prompt)
		case e.Desk != nil:
			got = append(got, "desk "+e.Desk.ID)
		default:
			got = append(got, string(must(json.Marshal(e))))
		}
	}
	if s.effects = nil; !slices.Equal(got, want) {
		s.t.Errorf("effects are %q, want %q", got, want)
	}
}

func (s *stage) do(script string) {
	s.t.Helper()
	browsertest.Eval[bool](s.Browser, "Promise.resolve("+script+").then(() => true)")
}

func (s *stage) focus(selector string) {
	s.t.Helper()
	s.WaitFor(fmt.Sprintf("document.querySelector(%q)", selector))
	s.do(fmt.Sprintf("document.querySelector(%q).focus()", selector))
}

// waitAll waits until the elements that match hold just these texts or values.
func (s *stage) waitAll(selector string, texts ...string) {
	s.t.Helper()
	s.WaitFor(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.matches("textarea, input") ? e.value : e.textContent).join("|") === %q`, selector, strings.Join(texts, "|")))
}

// card selects the row whose key ends with an id.
func card(id string) string { return `[data-m-row$="` + id + `"]` }
