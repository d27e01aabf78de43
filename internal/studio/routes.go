package studio

import (
	"net/http"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

func (s *Server) routes() {
	s.Handle("GET /assets/", http.HandlerFunc(s.serveAsset))
	s.Handle("GET /events", http.HandlerFunc(s.serveEvents))
	s.Page("/{$}", func(*http.Request) (ui.Page, error) { return ui.Page{}, Redirect("/runs") })
	s.Page("/", func(*http.Request) (ui.Page, error) { return ui.Page{}, NotFound("there is no such page") })

	s.AddSection(ui.Section{Title: "Runs", Path: "/runs", Icon: "activity"})
	s.Page("/runs", s.runsPage)
	s.Action("/runs/{id}/redo", s.redo)
	s.Action("/runs/{id}/resume", s.resume)
}
