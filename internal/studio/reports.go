package studio

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/studio/reportpage"
	"github.com/morphogen-go/morphogen/internal/studio/runpage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/store"
)

// A shownReport is the last one that was asked for, since its page leads to others of it.
type shownReport struct {
	study  store.Study
	report *evidence.Report
}

func (s *Server) reportsPage(r *http.Request) (ui.Page, error) {
	studies, err := s.Store.Studies(r.Context())
	return reportpage.List(studies, func(study store.Study) bool { return s.Store.IsLocked(study.Subject) }), err
}

func (s *Server) reportOf(r *http.Request) (*shownReport, error) {
	id := r.PathValue("id")
	if shown := s.report.Load(); shown != nil && shown.study.ID == id {
		return shown, nil
	}
	studies, err := s.Store.Studies(r.Context())
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(studies, func(study store.Study) bool { return study.ID == id })
	if i < 0 {
		return nil, NotFound("there is no such report")
	}
	text, err := s.Store.StudyReport(r.Context(), id)
	if err != nil {
		return nil, err
	}
	shown := &shownReport{study: studies[i]}
	if shown.report, err = evidence.Parse(id, text); err == nil {
		err = shown.report.Verify(r.Context()) // a store may have come with a clone
	}
	if err == nil {
		s.report.Store(shown)
	}
	return shown, err
}

func (s *Server) reportPage(r *http.Request) (ui.Page, error) {
	shown, err := s.reportOf(r)
	if err != nil {
		return ui.Page{}, err
	}
	return reportpage.Page(shown.report, shown.study, r.URL.Query()), nil
}

// serveReportedRun needs no run in the store, so it outlasts gc.
func (s *Server) serveReportedRun(w http.ResponseWriter, r *http.Request) {
	shown, err := s.reportOf(r)
	if err != nil {
		refuseWith(w, err)
		return
	}
	run, err := shown.report.FindReceipt(r.PathValue("digest"))
	if err != nil {
		refuseWith(w, NotFound(err.Error()))
		return
	}
	var file bytes.Buffer
	if _, err := runpage.New(runpage.Source{Receipt: run}).WriteFile(&file); err != nil {
		refuseWith(w, err)
		return
	}
	// The file has a stricter policy of its own, which admits its inline script by its hash.
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = file.WriteTo(w) // the browser may be gone
}
