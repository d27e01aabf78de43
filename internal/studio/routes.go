package studio

import (
	"net/http"

	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/studio/reportpage"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

func (s *Server) routes() {
	s.Handle("GET /assets/", http.HandlerFunc(s.serveAsset))
	s.Handle("GET /events", http.HandlerFunc(s.serveEvents))
	s.Page("/{$}", func(*http.Request) (ui.Page, error) { return ui.Page{}, Redirect(s.sections[0].Path) })
	s.Page("/", func(*http.Request) (ui.Page, error) { return ui.Page{}, NotFound("there is no such page") })

	s.addSection(ui.Section{Title: "Runs", Path: "/runs", Icon: "activity"})
	s.Page("/runs", s.runsPage)
	s.Page("/runs/{id}", s.runPage)
	s.Handle("GET /runs/{id}/part", serveText(s.runPart))
	s.Handle("GET /runs/{id}/page.html", http.HandlerFunc(s.serveRunFile))
	s.Page("/compare", s.comparePage)
	s.Handle("GET /compare/part", serveText(s.comparePart))
	s.Action("/runs/{id}/redo", s.redo)
	s.Action("/runs/{id}/resume", s.resume)

	s.addSection(ui.Section{Title: "Gates", Path: "/gates", Icon: "inbox", CountURL: "/gates/count"})
	s.Page("/gates", s.gatesPage)
	s.Action("/gates", s.settle)
	s.Handle("GET /gates/count", http.HandlerFunc(s.countWaits))
	s.Handle("GET /files/{digest}", http.HandlerFunc(s.serveFile))

	s.addSection(ui.Section{Title: "Organisms", Path: "/organisms", Icon: "workflow"})
	s.Page("/organisms", s.organismsPage)
	s.Page("/organisms/{manifest...}", s.organismPage)
	s.Action("/organisms/{manifest...}", s.start)

	s.addSection(ui.Section{Title: "Reports", Path: reportpage.Path, Icon: "chart"})
	s.Page(reportpage.Path, s.reportsPage)
	s.Page(reportpage.Path+"/{id}", s.reportPage)
	s.Handle("GET "+reportpage.Path+"/{id}/receipts/{digest}", http.HandlerFunc(s.serveReportedRun))

	s.addSection(ui.Section{Title: "Pipeline", Path: pipelinepage.Path, Icon: "layers"})
	s.Page(pipelinepage.Path, s.pipelinePage)
	s.Page(pipelinepage.GatePath, s.pipelineGate)
	s.Page(pipelinepage.ReportsPath+"{file...}", s.pipelineReport)
}
