package studio

import (
	"context"
	"errors"
	"net/http"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// pipelineState is that of the project's current run of the pipeline.
func (s *Server) pipelineState(ctx context.Context) (*board.State, error) {
	current, err := s.Store.Slot(ctx, board.Slot, "")
	run := current.TextOrEmpty()
	if err != nil || run == "" {
		return board.NoRun(), err
	}
	isLive := s.Store.IsOwned(run) // before the receipt, so that a run that ends meanwhile is not taken for paused
	r, err := s.Reader.Receipt(ctx, run)
	if errors.Is(err, store.ErrNoRun) { // collected, or not yet begun
		return board.NoRun(), nil
	} else if err != nil {
		return nil, err
	}
	return board.Project(r, cells.Builtins(), board.Run{ID: run, IsLive: isLive})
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
