package studio

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// A pipelineCache spares replays, each of which takes as long as the run is.
type pipelineCache struct {
	atWork func() *board.State // nil unless this process drives the run

	mu    sync.Mutex
	state *board.State
	asOf  pipelineVersion
}

type pipelineVersion struct {
	stored   store.Run
	revision int64
	isLive   bool
}

// FollowPipeline is for the process that drives the pipeline, before it serves.
// atWork gives the run's state while it waits for nobody, and otherwise nil.
func (s *Server) FollowPipeline(atWork func() *board.State) { s.pipeline.atWork = atWork }

// pipelineAtWork is nil unless this process is busy with that run.
func (s *Server) pipelineAtWork(run string) *board.State {
	if s.pipeline.atWork == nil {
		return nil
	}
	if state := s.pipeline.atWork(); state != nil && state.Run == run && s.Store.IsOwned(run) {
		return state
	}
	return nil
}

// pipelineState is that of the project's current run of the pipeline.
func (s *Server) pipelineState(ctx context.Context) (*board.State, error) {
	current, err := s.Store.Slot(ctx, board.Slot, "")
	run := current.TextOrEmpty()
	if err != nil || run == "" {
		return board.NoRun(), err
	}
	if state := s.pipelineAtWork(run); state != nil {
		return state, nil
	}
	state, err := s.replayPipeline(ctx, run)
	if errors.Is(err, store.ErrNoRun) { // collected, or not yet begun
		return board.NoRun(), nil
	}
	return state, err
}

func (s *Server) replayPipeline(ctx context.Context, run string) (*board.State, error) {
	cache := &s.pipeline
	cache.mu.Lock()
	defer cache.mu.Unlock()
	isLive := s.Store.IsOwned(run) // before the receipt, so that a run that ends meanwhile is not taken for paused
	stored, err := s.Store.FindRun(ctx, run)
	if err != nil {
		return nil, err
	}
	revisions, err := s.Store.Revisions(ctx)
	if err != nil {
		return nil, err
	}
	now := pipelineVersion{stored, revisions[run], isLive}
	if cache.asOf == now {
		return cache.state, nil
	}
	r, err := s.Reader.Receipt(ctx, run)
	if err != nil {
		return nil, err
	}
	state, err := board.Replay(r, board.Run{ID: run, IsLive: isLive})
	if err == nil {
		cache.state, cache.asOf = state, now
	}
	return state, err
}

// isPipelines reports whether a wait is a choice at a gate of that run.
func (s *Server) isPipelines(ctx context.Context, w Wait) bool {
	current, _ := s.Store.Slot(ctx, board.Slot, "") // without it, the gate is shown like any other
	return current.TextOrEmpty() == w.Run.ID && w.Request.Kind == receipt.KindGate && len(w.Request.Question.Output.Labels) > 0
}

func (s *Server) pipelinePage(r *http.Request) (ui.Page, error) {
	state, err := s.pipelineState(r.Context())
	if err != nil {
		return ui.Page{}, err
	}
	return pipelinepage.Page(state), nil
}

// pipelineGate is an address that holds for every gate, and fits on a terminal's line.
func (s *Server) pipelineGate(r *http.Request) (ui.Page, error) {
	state, err := s.pipelineState(r.Context())
	switch {
	case err != nil:
		return ui.Page{}, err
	case state.Gate == nil:
		return ui.Page{}, Redirect(pipelinepage.Path)
	}
	return ui.Page{}, Redirect(ui.GateURL(state.Run, state.Gate.Path))
}

func (s *Server) pipelineReport(r *http.Request) (ui.Page, error) {
	state, err := s.pipelineState(r.Context())
	if err != nil {
		return ui.Page{}, err
	}
	page, found := pipelinepage.Report(state, r.PathValue("file"))
	if !found {
		return page, NotFound("the pipeline's current run has no such report")
	}
	return page, nil
}
