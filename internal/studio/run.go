package studio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/studio/runpage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/store"
)

// replays keeps the runs that were shown last, since a page goes on to ask for its parts.
type replays struct {
	mu         sync.Mutex
	runs       []keptRun // the last to be used first
	comparison *runpage.Comparison
}

type keptRun struct {
	*runpage.Run
	revision int64
	at       time.Time
}

func (c *replays) find(id string) (kept keptRun) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.runs, func(k keptRun) bool { return k.Stored.ID == id }); i >= 0 {
		kept = c.runs[i]
	}
	return kept
}

func (c *replays) keep(run keptRun) {
	const most = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(c.runs, func(k keptRun) bool { return k.Stored.ID == run.Stored.ID })
	c.runs = append([]keptRun{run}, others[:min(len(others), most-1)]...)
}

func (c *replays) compare(a, b *runpage.Run) *runpage.Comparison {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.comparison == nil || c.comparison.Runs != [2]*runpage.Run{a, b} {
		c.comparison = runpage.Compare(a, b)
	}
	return c.comparison
}

// currentRun returns a run as it now stands.
func (s *Server) currentRun(ctx context.Context, name string) (*runpage.Run, error) {
	stored, err := s.Store.FindRun(ctx, name)
	if err != nil {
		return nil, err
	}
	revisions, err := s.Store.Revisions(ctx)
	if err != nil {
		return nil, err
	}
	kept, isLive := s.replays.find(stored.ID), stored.Outcome == store.Running && s.Store.IsOwned(stored.ID)
	isCurrent := kept.Run != nil && kept.Stored == stored && kept.revision == revisions[stored.ID] && kept.IsLive == isLive
	if !isCurrent || isLive && time.Since(kept.at) > time.Second/2 { // the calls of a live run grow longer
		source := runpage.Source{Stored: stored, IsLive: isLive}
		if err := s.read(ctx, &source); err != nil {
			return nil, err
		}
		kept = keptRun{runpage.New(source), revisions[stored.ID], time.Now()}
	}
	s.replays.keep(kept)
	return kept.Run, nil
}

// read takes the times last, so that they cover all that the receipt has.
func (s *Server) read(ctx context.Context, source *runpage.Source) (err error) {
	id := source.Stored.ID
	if source.Receipt, err = s.Reader.Receipt(ctx, id); err != nil {
		return err
	}
	waits, err := s.Waits(ctx, id)
	if err != nil {
		return err
	}
	for _, w := range waits {
		source.Waits = append(source.Waits, w.Request.EffectID)
	}
	source.Times, err = s.Store.Times(ctx, id)
	return err
}

// shownRun returns a run as its page last had it.
func (s *Server) shownRun(ctx context.Context, id string) (*runpage.Run, error) {
	if kept := s.replays.find(id); kept.Run != nil {
		return kept.Run, nil
	}
	return s.currentRun(ctx, id)
}

func (s *Server) runPage(r *http.Request) (ui.Page, error) {
	run, err := s.currentRun(r.Context(), r.PathValue("id"))
	if err != nil {
		return ui.Page{}, err
	}
	if run.Stored.ID != r.PathValue("id") { // "last" would soon be another
		return ui.Page{}, Redirect(ui.RunURL(run.Stored.ID))
	}
	return run.Page()
}

func (s *Server) runPart(r *http.Request) (string, error) {
	run, err := s.shownRun(r.Context(), r.PathValue("id"))
	if err != nil {
		return "", err
	}
	return run.Part(r.FormValue("key"))
}

// serveText answers a script with plain text, which no browser takes for a page.
func serveText(text func(*http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := text(r)
		if err != nil {
			refuseWith(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, body) // the browser may be gone
	}
}

func refuseWith(w http.ResponseWriter, err error) {
	_, status := ErrorPage(err)
	if errors.Is(err, runpage.ErrNoPart) {
		status = http.StatusNotFound
	}
	http.Error(w, err.Error(), status)
}

func (s *Server) serveRunFile(w http.ResponseWriter, r *http.Request) {
	var file bytes.Buffer
	run, err := s.currentRun(r.Context(), r.PathValue("id"))
	if err == nil {
		_, err = run.WriteFile(&file)
	}
	if err != nil {
		refuseWith(w, err)
		return
	}
	w.Header().Set("Content-Disposition", `attachment; filename="`+run.Stored.ID+`.html"`)
	_, _ = file.WriteTo(w) // the browser may be gone
}

func (s *Server) comparison(r *http.Request, find func(context.Context, string) (*runpage.Run, error)) (*runpage.Comparison, error) {
	a, err := find(r.Context(), r.FormValue("a"))
	if err != nil {
		return nil, err
	}
	b, err := find(r.Context(), r.FormValue("b"))
	if err != nil {
		return nil, err
	}
	return s.replays.compare(a, b), nil
}

func (s *Server) comparePage(r *http.Request) (ui.Page, error) {
	switch {
	case r.FormValue("a") == "":
		return ui.Page{}, Redirect("/runs")
	case r.FormValue("b") == "":
		return s.pickerPage(r.Context(), r.FormValue("a"))
	}
	c, err := s.comparison(r, s.currentRun)
	if err != nil {
		return ui.Page{}, err
	}
	return c.Page()
}

func (s *Server) comparePart(r *http.Request) (string, error) {
	c, err := s.comparison(r, s.shownRun)
	if err != nil {
		return "", err
	}
	return c.Part(r.FormValue("side"), r.FormValue("key"))
}

// pickerPage offers the newest runs of the same name, or of any if there are none.
func (s *Server) pickerPage(ctx context.Context, name string) (ui.Page, error) {
	run, err := s.Store.FindRun(ctx, name)
	if err != nil {
		return ui.Page{}, err
	}
	others, err := s.search(ctx, store.Search{Text: run.Title, Limit: runsPerPage})
	if err == nil && len(others) < 2 {
		others, err = s.search(ctx, store.Search{Limit: runsPerPage})
	}
	return runpage.Picker(run, slices.DeleteFunc(others, func(other store.Run) bool { return other.ID == run.ID })), err
}
